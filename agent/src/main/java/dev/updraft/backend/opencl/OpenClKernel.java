package dev.updraft.backend.opencl;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.ScalarArgument;
import java.util.List;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/** A kernel with the arguments that the driver holds for it, so that a relaunch sets few. */
final class OpenClKernel implements Device.Kernel {
  private final cl_kernel handle;
  private final boolean cached;
  private final @Nullable Object[] held;
  private final int largestGroup;
  private final long[] scalar = new long[1];
  private final Pointer toScalar = Pointer.to(scalar);

  OpenClKernel(long kernel, boolean cached, cl_device_id device, DeviceInfo info) {
    handle = Handles.set(new cl_kernel(), kernel);
    this.cached = cached;
    boolean fits = need(device, CL.CL_KERNEL_LOCAL_MEM_SIZE) <= info.localBytes();
    long most = Math.min(need(device, CL.CL_KERNEL_WORK_GROUP_SIZE), info.largestGroup());
    largestGroup = fits ? (int) most : 0;
    long count =
        OpenClCalls.number(
            (size, to, length) ->
                CL.clGetKernelInfo(handle, CL.CL_KERNEL_NUM_ARGS, size, to, length));
    held = new Object[(int) count];
  }

  private OpenClKernel(cl_kernel handle, OpenClKernel original) {
    this.handle = handle;
    cached = original.cached;
    largestGroup = original.largestGroup;
    held = new Object[original.held.length];
  }

  /** Another kernel object for the same function. The caller must {@link #release} it. */
  OpenClKernel copy() {
    cl_program program = new cl_program();
    OpenClCalls.check(
        CL.clGetKernelInfo(
            handle, CL.CL_KERNEL_PROGRAM, Sizeof.cl_program, Pointer.to(program), null),
        "find a kernel's program");
    String name =
        OpenClCalls.text(
            (size, to, length) ->
                CL.clGetKernelInfo(handle, CL.CL_KERNEL_FUNCTION_NAME, size, to, length));
    int[] status = new int[1];
    cl_kernel copy = CL.clCreateKernel(program, name, status);
    OpenClCalls.check(status[0], "copy a kernel");
    return new OpenClKernel(copy, this);
  }

  void release() {
    CL.clReleaseKernel(handle);
  }

  @Override
  public boolean cached() {
    return cached;
  }

  @Override
  public int largestGroup() {
    return largestGroup;
  }

  long handle() {
    return handle.getNativePointer();
  }

  /** One thread at a time calls this, and launches the kernel before the next does. */
  void setArguments(List<Object> arguments) {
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
  }

  private long need(cl_device_id device, int parameter) {
    return OpenClCalls.number(
        (size, to, length) ->
            CL.clGetKernelWorkGroupInfo(handle, device, parameter, size, to, length));
  }

  private int set(int index, Object argument) {
    if (argument instanceof OpenClBuffer buffer) {
      return CL.clSetKernelArg(handle, index, Sizeof.cl_mem, buffer.argument());
    }
    scalar[0] = ScalarArgument.bits(argument);
    return CL.clSetKernelArg(handle, index, ScalarArgument.bytes(argument), toScalar);
  }
}
