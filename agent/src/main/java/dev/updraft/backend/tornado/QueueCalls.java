package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The calls with which kernels are launched and waited for. Unlike {@link TornadoDriver#call} they
 * box nothing, so they work while the heap is full.
 */
final class QueueCalls {
  private static final int EXECUTION_STATUS = 0x11D3;

  private final MethodHandle setArgument;
  private final MethodHandle launch;
  private final @Nullable MethodHandle marker;
  private final MethodHandle finish;
  private final MethodHandle eventInfo;
  private final MethodHandle releaseEvent;
  private final byte[] answer = new byte[Integer.BYTES];

  /** Finds the handle of a static method, with the method's own type, in an initialised class. */
  interface Finder {
    MethodHandle find(DriverMethod call) throws ReflectiveOperationException;
  }

  QueueCalls(TornadoBackend backend, Finder finder) throws ReflectiveOperationException {
    setArgument = customized(finder.find(DriverMethod.SET_ARGUMENT));
    launch = customized(finder.find(DriverMethod.LAUNCH));
    marker =
        DriverMethod.CUDA_MARKER.existsIn(backend)
            ? customized(finder.find(DriverMethod.CUDA_MARKER))
            : null;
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

  /** Returns an event for all commands so far, on the CUDA back end. */
  long marker(long queue) {
    long[] after = null;
    try {
      return (long) Objects.requireNonNull(marker).invokeExact(queue, after);
    } catch (Throwable e) {
      throw TornadoDriver.failure(DriverMethod.CUDA_MARKER, e);
    }
  }

  void finish(long queue) {
    run(DriverMethod.FINISH, finish, queue);
  }

  void releaseEvent(long event) {
    run(DriverMethod.RELEASE_EVENT, releaseEvent, event);
  }

  /** 0 once complete. After work that failed, no event of the CUDA back end ever is. */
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

  static DeviceException refused(Grid grid) {
    return new DeviceException(
        "TornadoVM could not launch a kernel in "
            + grid.groupsX()
            + " x "
            + grid.groupsY()
            + " x "
            + grid.groupsZ()
            + " groups of "
            + grid.width()
            + " x "
            + grid.height()
            + " threads");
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
