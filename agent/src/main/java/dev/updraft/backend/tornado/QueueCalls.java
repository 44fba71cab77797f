package dev.updraft.backend.tornado;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;

/**
 * The calls with which kernels are launched and data is downloaded. Unlike {@link
 * TornadoDriver#call} they box nothing, so they work while the heap is full.
 */
final class QueueCalls {
  private static final int EXECUTION_STATUS = 0x11D3;

  private final MethodHandle setArgument;
  private final MethodHandle launch;
  private final MethodHandle write;
  private final MethodHandle read;
  private final MethodHandle flush;
  private final MethodHandle finish;
  private final MethodHandle eventInfo;
  private final MethodHandle releaseEvent;
  private final byte[] answer = new byte[Integer.BYTES];

  /** Finds the handle of a static method, with the method's own type, in an initialised class. */
  interface Finder {
    MethodHandle find(DriverMethod call) throws ReflectiveOperationException;
  }

  QueueCalls(Finder finder) throws ReflectiveOperationException {
    setArgument = customized(finder.find(DriverMethod.SET_ARGUMENT));
    launch = customized(finder.find(DriverMethod.LAUNCH));
    write = finder.find(DriverMethod.WRITE);
    read = customized(finder.find(DriverMethod.READ));
    flush = customized(finder.find(DriverMethod.FLUSH));
    finish = customized(finder.find(DriverMethod.FINISH));
    eventInfo = customized(finder.find(DriverMethod.EVENT_INFO));
    releaseEvent = customized(finder.find(DriverMethod.RELEASE_EVENT));
  }

  void setArgument(long kernel, int index, long bytes, byte[] value) {
    try {
      setArgument.invokeExact(kernel, index, bytes, value);
    } catch (Throwable e) {
      throw TornadoDriver.failure(DriverMethod.SET_ARGUMENT, e);
    }
  }

  /** Returns the event. */
  long launch(long queue, long kernel, long[] threads, long[] group) {
    long[] none = null;
    try {
      return (long) launch.invokeExact(queue, kernel, 3, none, threads, group, none);
    } catch (Throwable e) {
      throw TornadoDriver.failure(DriverMethod.LAUNCH, e);
    }
  }

  /** Queues a {@link DriverMethod#READ} or a {@link DriverMethod#WRITE}, and returns the event. */
  long copy(DriverMethod direction, long queue, long host, long offset, long bytes, long buffer) {
    MethodHandle copy = direction == DriverMethod.READ ? read : write;
    long[] after = null;
    try {
      return (long) copy.invokeExact(queue, host, 0L, false, offset, bytes, buffer, after);
    } catch (Throwable e) {
      throw TornadoDriver.failure(direction, e);
    }
  }

  void flush(long queue) {
    run(DriverMethod.FLUSH, flush, queue);
  }

  void finish(long queue) {
    run(DriverMethod.FINISH, finish, queue);
  }

  void releaseEvent(long event) {
    run(DriverMethod.RELEASE_EVENT, releaseEvent, event);
  }

  /**
   * 0 once complete, positive before that, and on OpenCL negative after a failure. A failed query
   * leaves its array as it was, and so gives -1.
   */
  synchronized int status(long event) {
    for (int i = 0; i < answer.length; i++) {
      answer[i] = -1;
    }
    try {
      eventInfo.invokeExact(event, EXECUTION_STATUS, answer);
    } catch (Throwable e) {
      throw TornadoDriver.failure(DriverMethod.EVENT_INFO, e);
    }
    return answer[3] << 24 | (answer[2] & 0xFF) << 16 | (answer[1] & 0xFF) << 8 | answer[0] & 0xFF;
  }

  private static void run(DriverMethod call, MethodHandle method, long handle) {
    try {
      method.invokeExact(handle);
    } catch (Throwable e) {
      throw TornadoDriver.failure(call, e);
    }
  }

  /** The JDK would otherwise define a class for the handle at its 128th call, which takes heap. */
  private static MethodHandle customized(MethodHandle handle) throws ReflectiveOperationException {
    Method customize = MethodHandle.class.getDeclaredMethod("customize");
    if (customize.trySetAccessible()) {
      customize.invoke(handle);
    }
    return handle;
  }
}
