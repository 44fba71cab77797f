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
}
