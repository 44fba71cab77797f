package dev.updraft.backend;

import java.util.Optional;

/** A driver's compiler for one device. Any threads may call it at once. */
public interface KernelCompiler {
  /** The driver's handles for a kernel, and for the program that holds it. */
  record Compiled(long program, long kernel) {}

  /** Names the device, the driver and the options: all but the source that a binary depends on. */
  String fingerprint();

  /** The source as the driver is to get it. */
  String complete(String source, String entry);

  /** Compiles a source that has been {@link #complete completed}. */
  Compiled fromSource(String source, String entry);

  /** Empty if the driver no longer takes the binary. */
  Optional<Compiled> fromBinary(byte[] binary, String entry);

  Optional<byte[]> binary(Compiled compiled);

  /** Whether a program may hold several kernels, which {@link #sibling} then finds. */
  default boolean takesSeveralKernels() {
    return false;
  }

  /** Another kernel of the same program. Each is released on its own. */
  default Compiled sibling(Compiled compiled, String entry) {
    throw new DeviceException("a program of this compiler has one kernel");
  }

  void release(Compiled compiled);
}
