package dev.updraft.backend.opencl;

import dev.updraft.backend.DeviceException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** OpenCL's calling conventions: status codes, queries of unknown length, and queued copies. */
final class OpenClCalls {
  /** One of the {@code clGet..Info} functions, bound to an object and a parameter. */
  interface Query {
    int ask(long capacity, @Nullable Pointer answer, long @Nullable [] length);
  }

  /**
   * JOCL's public methods hand each queued copy to a thread that waits for it, only to keep its
   * buffer reachable. That costs more than a small copy does, and pinned memory never moves.
   */
  private static final MethodHandle WRITE = copier("clEnqueueWriteBufferNative");

  private static final MethodHandle READ = copier("clEnqueueReadBufferNative");

  private OpenClCalls() {}

  static void check(int status, String action) {
    if (status != CL.CL_SUCCESS) {
      throw new DeviceException("OpenCL could not " + action + ": " + name(status));
    }
  }

  static String name(int status) {
    return CL.stringFor_errorCode(status);
  }

  static String text(Query query) {
    long[] length = new long[1];
    check(query.ask(0, null, length), "answer a query");
    byte[] text = new byte[(int) length[0] + 1];
    check(query.ask(text.length, Pointer.to(text), null), "answer a query");
    return new String(text, StandardCharsets.UTF_8).trim();
  }

  /** Reads an unsigned answer of up to 64 bits. Every platform of JOCL is little-endian. */
  static long number(Query query) {
    long[] answer = new long[1];
    check(query.ask(Long.BYTES, Pointer.to(answer), null), "answer a query");
    return answer[0];
  }

  static cl_event queueCopy(
      boolean up, cl_command_queue queue, cl_mem memory, long offset, long bytes, Pointer host) {
    cl_event event = new cl_event();
    String action = up ? "copy to the device" : "copy from the device";
    cl_event[] after = null;
    int status;
    try {
      status =
          up
              ? (int) WRITE.invokeExact(queue, memory, false, offset, bytes, host, 0, after, event)
              : (int) READ.invokeExact(queue, memory, false, offset, bytes, host, 0, after, event);
    } catch (VirtualMachineError e) {
      // A full heap or stack is no failure of the device.
      throw e;
    } catch (Throwable e) {
      throw new DeviceException("OpenCL could not " + action + ": " + e, e);
    }
    check(status, action);
    return event;
  }

  private static MethodHandle copier(String name) {
    MethodType type =
        MethodType.methodType(
            int.class,
            cl_command_queue.class,
            cl_mem.class,
            boolean.class,
            long.class,
            long.class,
            Pointer.class,
            int.class,
            cl_event[].class,
            cl_event.class);
    try {
      return MethodHandles.privateLookupIn(CL.class, MethodHandles.lookup())
          .findStatic(CL.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("JOCL lacks " + name, e);
    }
  }
}
