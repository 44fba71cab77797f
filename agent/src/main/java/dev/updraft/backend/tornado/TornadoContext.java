package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** A TornadoVM context on one device, and the memory that is taken in it. */
final class TornadoContext {
  /** Host memory for copies. Only the CUDA back end can pin it. */
  record Host(long address, ByteBuffer bytes) implements Device.Pinned {}

  private static final long READ_WRITE = 1;

  private final TornadoDriver driver;
  private final long device;
  private final long handle;
  private final Object receiver;
  private final List<Host> hosts = new ArrayList<>();

  TornadoContext(TornadoDeviceQuery target) {
    driver = target.driver();
    device = target.handle();
    handle = driver.createContext(target.platform(), device);
    if (handle == 0) {
      throw new DeviceException("TornadoVM could not open " + target.info().name());
    }
    receiver = driver.wrapContext(target.platform(), handle, target.device());
    if (driver.isCuda()) {
      driver.call(DriverMethod.CUDA_TIMING, false);
    }
  }

  TornadoDriver driver() {
    return driver;
  }

  long createQueue() {
    long queue = driver.number(DriverMethod.CREATE_QUEUE, receiver, handle, device, 0L);
    if (queue == 0) {
      throw new DeviceException("TornadoVM could not make a queue");
    }
    return queue;
  }

  /**
   * Makes this the thread's current CUDA context. TornadoVM's calls that free or pin memory rely on
   * that without seeing to it, and making a queue is the cheapest call that does.
   */
  void enter() {
    if (driver.isCuda()) {
      driver.call(
          DriverMethod.RELEASE_QUEUE,
          driver.number(DriverMethod.CREATE_QUEUE, receiver, handle, device, 0L));
    }
  }

  long allocate(long bytes) {
    Object result =
        driver.object(DriverMethod.CREATE_BUFFER, receiver, handle, READ_WRITE, bytes, 0L);
    long status = driver.number(DriverMethod.BUFFER_STATUS, result);
    if (status != 0) {
      throw new DeviceException(
          "TornadoVM could not allocate " + bytes + " bytes: driver error " + status);
    }
    return driver.number(DriverMethod.BUFFER_HANDLE, result);
  }

  /** Queued work keeps the memory until it is done. */
  void free(long buffer) {
    enter();
    driver.call(DriverMethod.RELEASE_BUFFER, receiver, buffer);
  }

  synchronized Host host(int bytes) {
    enter();
    // The OpenCL back end swaps size and alignment on Windows, so both are the same power of two.
    long rounded = Long.highestOneBit(Math.max(4096L, bytes) * 2 - 1);
    long address =
        driver.isCuda()
            ? driver.number(DriverMethod.CUDA_PIN, rounded)
            : driver.number(DriverMethod.ALLOCATE_HOST, receiver, rounded, rounded);
    if (address == 0) {
      throw new DeviceException("TornadoVM could not pin " + bytes + " bytes of host memory");
    }
    ByteBuffer view =
        (ByteBuffer) driver.object(DriverMethod.VIEW_HOST, receiver, address, (long) bytes);
    Host host = new Host(address, view.order(ByteOrder.nativeOrder()));
    hosts.add(host);
    return host;
  }

  /** A program's handle, or 0. */
  long programOfSource(byte[] source) {
    return driver.number(
        DriverMethod.FROM_SOURCE, receiver, handle, source, new long[] {source.length});
  }

  /** A program's handle, or 0. */
  long programOfBinary(byte[] binary) {
    long[] length = {binary.length};
    return driver.number(DriverMethod.FROM_BINARY, receiver, handle, device, binary, length);
  }

  /** No work may be queued. */
  synchronized void release() {
    enter();
    for (Host host : hosts) {
      if (driver.isCuda()) {
        driver.call(DriverMethod.CUDA_UNPIN, host.address());
      } else {
        driver.call(DriverMethod.FREE_HOST, receiver, host.address());
      }
    }
    driver.call(DriverMethod.RELEASE_CONTEXT, receiver, handle);
  }
}
