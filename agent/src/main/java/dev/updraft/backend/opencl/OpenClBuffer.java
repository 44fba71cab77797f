package dev.updraft.backend.opencl;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_mem;

/** Device memory. Its handle is withheld once freed, as a stale one would crash the JVM. */
final class OpenClBuffer implements Device.Buffer {
  private final cl_mem memory;
  private final Pointer argument;
  private final long bytes;
  private volatile boolean freed;

  OpenClBuffer(cl_mem memory, long bytes) {
    this.memory = memory;
    this.bytes = bytes;
    argument = Pointer.to(memory);
  }

  @Override
  public long bytes() {
    return bytes;
  }

  cl_mem memory() {
    requireLive();
    return memory;
  }

  /** The handle as the argument of a kernel. */
  Pointer argument() {
    requireLive();
    return argument;
  }

  void requireLive() {
    if (freed) {
      throw new DeviceException("a device buffer was used after it was freed");
    }
  }

  void release() {
    freed = true;
    CL.clReleaseMemObject(memory);
  }
}
