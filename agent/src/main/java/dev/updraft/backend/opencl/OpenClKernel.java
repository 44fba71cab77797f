package dev.updraft.backend.opencl;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import dev.updraft.backend.ScalarArgument;
import java.util.List;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** A kernel with the arguments that the driver holds for it, so that a relaunch sets few. */
final class OpenClKernel implements Device.Kernel {
  private final cl_kernel handle;
  private final boolean cached;
  private final @Nullable Object[] held;
  private final long[] threads = new long[3];
  private final long[] group = new long[3];
  private final long[] scalar = new long[1];
  private final Pointer toScalar = Pointer.to(scalar);

  OpenClKernel(cl_kernel handle, boolean cached) {
    this.handle = handle;
    this.cached = cached;
    long count =
        OpenClCalls.number(
            (size, to, length) ->
                CL.clGetKernelInfo(handle, CL.CL_KERNEL_NUM_ARGS, size, to, length));
    held = new Object[(int) count];
  }

  @Override
  public boolean cached() {
    return cached;
  }

  /** Returns the status with which the driver took or refused the launch. */
  synchronized int launch(
      cl_command_queue queue, List<Object> arguments, Grid grid, @Nullable cl_event event) {
    if (arguments.size() != held.length) {
      throw new DeviceException(
          "a kernel of " + held.length + " parameters was given " + arguments.size());
    }
    for (int i = 0; i < held.length; i++) {
      Object argument = arguments.get(i);
      if (argument instanceof OpenClBuffer buffer) {
        buffer.requireLive();
      }
      if (!argument.equals(held[i])) {
        held[i] = null;
        OpenClCalls.check(set(i, argument), "pass an argument to a kernel");
        held[i] = argument;
      }
    }
    grid.sizes(threads, group);
    return CL.clEnqueueNDRangeKernel(queue, handle, 3, null, threads, group, 0, null, event);
  }

  void release() {
    CL.clReleaseKernel(handle);
  }

  private int set(int index, Object argument) {
    if (argument instanceof OpenClBuffer buffer) {
      return CL.clSetKernelArg(handle, index, Sizeof.cl_mem, buffer.argument());
    }
    scalar[0] = ScalarArgument.bits(argument);
    return CL.clSetKernelArg(handle, index, ScalarArgument.bytes(argument), toScalar);
  }
}
