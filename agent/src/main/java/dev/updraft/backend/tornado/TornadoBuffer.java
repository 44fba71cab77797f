package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;

/** CUDA memory. TornadoVM would not report a stale handle or a bad range, so this class does. */
final class TornadoBuffer implements Device.Buffer {
  private final long handle;
  private final long bytes;
  private volatile boolean freed;

  TornadoBuffer(long handle, long bytes) {
    this.handle = handle;
    this.bytes = bytes;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  long handle() {
    if (freed) {
      throw new DeviceException("a device buffer was used after it was freed");
    }
    return handle;
  }

  TornadoBuffer requireRange(long offset, long length) {
    if (offset < 0 || length < 0 || length > bytes - offset) {
      throw new DeviceException(
          length + " bytes at " + offset + " are outside a device buffer of " + bytes);
    }
    return this;
  }

  void release(TornadoContext context) {
    freed = true;
    context.free(handle);
  }
}
