package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * A TornadoVM context on one device, and the memory that is taken in it.
 *
 * <p>CUDA's calls act on the thread's current context. Some of TornadoVM's rely on that, and the
 * others set it and leave it so, which would break a program that uses CUDA itself. Each call
 * therefore lies between {@link #enter} and {@link #leave}.
 */
final class TornadoContext {
  /** Host memory that the CUDA back end has pinned. */
  record Host(long address, ByteBuffer bytes) implements Device.Pinned {}

  private static final long READ_WRITE = 1;

  private final TornadoDriver driver;
  private final long device;
  private final long handle;
  private final long driverContext;
  private final Object receiver;
  private final Queue<Host> hosts = new ConcurrentLinkedQueue<>();

  TornadoContext(TornadoDeviceQuery target) {
    driver = target.driver();
    device = target.handle();
    if (driver.isCuda()) {
      CudaDriver.bind();
    }
    handle = driver.createContext(target.platform(), device);
    if (handle == 0) {
      throw new DeviceException("TornadoVM could not open " + target.name());
    }
    driverContext = driver.isCuda() ? CudaDriver.popNew() : handle;
    receiver = within(() -> driver.wrapContext(target.platform(), handle, target.device()));
    if (driver.isCuda()) {
      driver.call(DriverMethod.CUDA_TIMING, false);
    }
  }

  TornadoDriver driver() {
    return driver;
  }

  /** The OpenCL or CUDA driver's own handle. */
  long driverContext() {
    return driverContext;
  }

  /** Nothing may block before {@link #leave}, as {@link CudaDriver#push} explains. */
  void enter() {
    if (driver.isCuda()) {
      CudaDriver.push(driverContext);
    }
  }

  void leave() {
    if (driver.isCuda()) {
      CudaDriver.pop();
    }
  }

  <T> T within(Supplier<T> calls) {
    enter();
    try {
      return calls.get();
    } finally {
      leave();
    }
  }

  /** As {@link TornadoDriver#number}, within this context. */
  long number(DriverMethod call, Object... arguments) {
    return within(() -> driver.number(call, arguments));
  }

  /** As {@link TornadoDriver#call}, within this context. */
  void call(DriverMethod call, Object... arguments) {
    enter();
    try {
      driver.call(call, arguments);
    } finally {
      leave();
    }
  }

  long createQueue() {
    long queue = number(DriverMethod.CREATE_QUEUE, receiver, handle, device, 0L);
    if (queue == 0) {
      throw new DeviceException("TornadoVM could not make a queue");
    }
    return queue;
  }

  long allocate(long bytes) {
    Object result =
        within(
            () ->
                driver.object(DriverMethod.CREATE_BUFFER, receiver, handle, READ_WRITE, bytes, 0L));
    long status = driver.number(DriverMethod.BUFFER_STATUS, result);
    if (status != 0) {
      throw new DeviceException(
          "TornadoVM could not allocate " + bytes + " bytes: driver error " + status);
    }
    return driver.number(DriverMethod.BUFFER_HANDLE, result);
  }

  /** Queued work keeps the memory until it is done. */
  void free(long buffer) {
    call(DriverMethod.RELEASE_BUFFER, receiver, buffer);
  }

  /** Pins memory on the CUDA back end. */
  Host host(int bytes) {
    long address = number(DriverMethod.CUDA_PIN, Math.max(1L, bytes));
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
    return number(DriverMethod.FROM_SOURCE, receiver, handle, source, new long[] {source.length});
  }

  /** A program's handle, or 0. */
  long programOfBinary(byte[] binary) {
    long[] length = {binary.length};
    return number(DriverMethod.FROM_BINARY, receiver, handle, device, binary, length);
  }

  /** No work may be queued. */
  void release() {
    hosts.forEach(host -> call(DriverMethod.CUDA_UNPIN, host.address()));
    driver.call(DriverMethod.RELEASE_CONTEXT, receiver, handle);
  }
}
