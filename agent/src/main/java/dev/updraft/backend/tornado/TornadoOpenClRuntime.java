package dev.updraft.backend.tornado;

import dev.updraft.backend.Grid;
import dev.updraft.backend.KernelCompiler;
import dev.updraft.backend.opencl.OpenClRuntime;

/**
 * TornadoVM's OpenCL back end as the owner of a device's context, queues, buffers and kernels.
 * Copies do not go through it, because it can neither pin host memory nor report a refused copy.
 */
final class TornadoOpenClRuntime implements OpenClRuntime {
  private final TornadoDeviceQuery target;
  private final TornadoContext context;
  private final QueueCalls calls;
  private final long[] threads = new long[3];
  private final long[] group = new long[3];

  TornadoOpenClRuntime(TornadoDeviceQuery target) {
    this.target = target;
    calls = target.driver().queueCalls();
    context = new TornadoContext(target);
  }

  @Override
  public long context() {
    return context.driverContext();
  }

  @Override
  public long createQueue() {
    return context.createQueue();
  }

  @Override
  public long createBuffer(long bytes) {
    return context.allocate(bytes);
  }

  @Override
  public KernelCompiler compiler() {
    return new TornadoCompiler(context, target);
  }

  /** TornadoVM does not say that the driver refused a launch, but then it has no event. */
  @Override
  public long launch(long queue, long kernel, Grid grid, boolean needsEvent) {
    grid.sizes(threads, group);
    long event = calls.launch(queue, kernel, threads, group);
    if (event == 0) {
      throw QueueCalls.refused(grid);
    }
    if (!needsEvent) {
      calls.releaseEvent(event);
    }
    return event;
  }

  @Override
  public void close() {
    context.release();
  }
}
