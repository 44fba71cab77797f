package dev.updraft.backend.tornado;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.NativeLibraries;
import java.util.HexFormat;
import java.util.Map;

/**
 * The calls of NVIDIA's driver that TornadoVM makes without reporting their failure, or does not
 * make. They are bound directly by JNA, and allocate nothing on the Java heap.
 */
final class CudaDriver {
  private static final int KERNEL_TIMEOUT = 17;
  private static final int UUID_BYTES = 16;

  /** Receives the handles that nothing looks at. */
  private static final long[] IGNORED = new long[1];

  private static boolean bound;

  private CudaDriver() {}

  static synchronized void bind() {
    try {
      if (!bound) {
        boolean windows = System.getProperty("os.name", "").startsWith("Windows");
        FunctionMapper symbols = (library, method) -> method.getName().replace("V2", "_v2");
        NativeLibrary library =
            NativeLibraries.open(
                windows ? "nvcuda" : "libcuda.so.1",
                Map.of(Library.OPTION_FUNCTION_MAPPER, symbols));
        Native.register(CudaDriver.class, library);
        bound = true;
      }
    } catch (LinkageError e) {
      throw new DeviceException("NVIDIA's CUDA driver could not be loaded: " + e, e);
    }
  }

  /**
   * Makes a context the thread's current one until {@link #pop}, which brings back the program's
   * own. Nothing may block in between, since a virtual thread could then change its carrier.
   */
  static void push(long context) {
    check(cuCtxPushCurrentV2(context), "enter its context");
  }

  static void pop() {
    cuCtxPopCurrentV2(IGNORED);
  }

  /** Takes a context that has just been made off the thread, and returns it. */
  static long popNew() {
    long[] context = new long[1];
    check(cuCtxPopCurrentV2(context), "leave its context");
    return context[0];
  }

  /**
   * The stream of one of TornadoVM's queues. Its native record of a queue starts with the stream
   * and the context, and finding the context there shows that this release is no exception.
   */
  static long streamOf(long queue, long context) {
    Pointer record = new Pointer(queue);
    if (record.getLong(Long.BYTES) != context) {
      throw new DeviceException("the queues of this TornadoVM's CUDA back end are not supported");
    }
    return record.getLong(0);
  }

  static void queueCopy(boolean up, long host, long device, long bytes, long stream) {
    if (up) {
      check(cuMemcpyHtoDAsyncV2(device, host, bytes, stream), "copy to the device");
    } else {
      check(cuMemcpyDtoHAsyncV2(host, device, bytes, stream), "copy from the device");
    }
  }

  /** Whether kernels have a time limit on the device of the current context. */
  static boolean isTimeLimited() {
    int[] limited = new int[1];
    check(cuDeviceGetAttribute(limited, KERNEL_TIMEOUT, device()), "answer a query");
    return limited[0] != 0;
  }

  /** The UUID of the device of the current context. */
  static String uuid() {
    byte[] uuid = new byte[UUID_BYTES];
    check(cuDeviceGetUuid(uuid, device()), "answer a query");
    return HexFormat.of().formatHex(uuid);
  }

  private static int device() {
    int[] device = new int[1];
    check(cuCtxGetDevice(device), "answer a query");
    return device[0];
  }

  private static void check(int status, String action) {
    if (status != 0) {
      throw new DeviceException("CUDA could not " + action + ": driver error " + status);
    }
  }

  private static native int cuCtxPushCurrentV2(long context);

  private static native int cuCtxPopCurrentV2(long[] context);

  private static native int cuCtxGetDevice(int[] device);

  private static native int cuDeviceGetAttribute(int[] value, int attribute, int device);

  private static native int cuDeviceGetUuid(byte[] uuid, int device);

  private static native int cuMemcpyHtoDAsyncV2(long device, long host, long bytes, long stream);

  private static native int cuMemcpyDtoHAsyncV2(long host, long device, long bytes, long stream);
}
