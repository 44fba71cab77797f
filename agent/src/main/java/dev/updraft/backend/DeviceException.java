package dev.updraft.backend;

import org.jspecify.annotations.Nullable;

/** A driver or runtime failed. The message is one line that a user can act on. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DeviceException(String message) {
    super(message);
  }

  public DeviceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Tells a failed compile by the first error of the compiler's output. */
  public static DeviceException ofCompiler(String runtime, String entry, String output) {
    String first =
        output
            .lines()
            .filter(line -> line.contains("error"))
            .findFirst()
            .orElseGet(() -> output.lines().findFirst().orElse("no reason given"));
    return new DeviceException(runtime + " could not compile " + entry + ": " + first.strip());
  }
}
