package dev.updraft.backend;

import org.jspecify.annotations.Nullable;

/** A driver or runtime failed. The message is one line that a user can act on. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean ofOneKernel;

  public DeviceException(String message) {
    this(message, null, false);
  }

  public DeviceException(String message, @Nullable Throwable cause) {
    this(message, cause, false);
  }

  private DeviceException(String message, @Nullable Throwable cause, boolean ofOneKernel) {
    super(message, cause);
    this.ofOneKernel = ofOneKernel;
  }

  /** The same for every loop that meets one failure of the device, so that it is shown once. */
  public String warning(String site) {
    return ofOneKernel
        ? site + " runs on threads: " + getMessage()
        : getMessage() + "; loops that the device fails run on the JVM";
  }

  /** A kernel that the device cannot run, although it can run others. */
  public static DeviceException ofKernel(String message) {
    return new DeviceException(message, null, true);
  }

  /** Tells a failed compile by the first error of the compiler's output. */
  public static DeviceException ofCompiler(String runtime, String entry, String output) {
    String first =
        output
            .lines()
            .filter(line -> line.contains("error"))
            .findFirst()
            .orElseGet(() -> output.lines().findFirst().orElse("no reason given"));
    return ofKernel(runtime + " could not compile " + entry + ": " + first.strip());
  }
}
