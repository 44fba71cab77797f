package dev.updraft.residency.memory;

/** The limit leaves no room for a buffer that a launch needs. */
public final class OutOfDeviceMemory extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public OutOfDeviceMemory() {
    super(null, null, false, false);
  }
}
