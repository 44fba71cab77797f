package dev.updraft.backend.opencl;

import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCompiler;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** A context that the agent makes itself, through JOCL. */
final class DirectRuntime implements OpenClRuntime {
  private final OpenClDeviceQuery hardware;
  private final cl_context context;
  private final cl_command_queue launchQueue = new cl_command_queue();
  private final cl_kernel launchKernel = new cl_kernel();
  private final cl_event launchEvent = new cl_event();
  private final long[] threads = new long[3];
  private final long[] group = new long[3];

  DirectRuntime(OpenClDeviceQuery hardware) {
    this.hardware = hardware;
    int[] status = new int[1];
    cl_context_properties properties = new cl_context_properties();
    properties.addProperty(CL.CL_CONTEXT_PLATFORM, hardware.platform());
    context =
        CL.clCreateContext(properties, 1, new cl_device_id[] {hardware.id()}, null, null, status);
    OpenClCalls.check(status[0], "open " + hardware.name());
  }

  @Override
  public long context() {
    return context.getNativePointer();
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2.
  public long createQueue() {
    int[] status = new int[1];
    cl_command_queue queue = CL.clCreateCommandQueue(context, hardware.id(), 0, status);
    OpenClCalls.check(status[0], "make a queue on " + hardware.name());
    return queue.getNativePointer();
  }

  @Override
  public long createBuffer(long bytes) {
    int[] status = new int[1];
    cl_mem memory = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, status);
    OpenClCalls.check(status[0], "allocate " + bytes + " bytes");
    return memory.getNativePointer();
  }

  @Override
  public KernelCompiler compiler() {
    return new OpenClCompiler(context, hardware);
  }

  @Override
  public long launch(long queue, long kernel, Grid grid, boolean needsEvent) {
    grid.sizes(threads, group);
    Handles.set(launchQueue, queue);
    Handles.set(launchKernel, kernel);
    cl_event event = needsEvent ? launchEvent : null;
    OpenClCalls.check(
        CL.clEnqueueNDRangeKernel(
            launchQueue, launchKernel, 3, null, threads, group, 0, null, event),
        "launch a kernel");
    return launchEvent.getNativePointer();
  }

  @Override
  public void close() {
    CL.clReleaseContext(context);
  }
}
