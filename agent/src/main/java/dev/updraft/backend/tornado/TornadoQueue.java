package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import java.util.List;

/**
 * An in-order queue of TornadoVM's CUDA back end, with the failures that it keeps to itself found
 * out: a refused launch sets no completion flag, and after work that failed on the device no event
 * completes. A refused copy would leave no trace, so copies go straight to the queue's stream.
 */
final class TornadoQueue {
  private static final int MOST_CUDA_GROUPS_Y_OR_Z = 65_535;

  /** A wait longer than this is for a kernel and not for the bus, so polling would be a waste. */
  private static final long POLL_NANOS = 2_000_000;

  private final TornadoContext context;
  private final QueueCalls calls;
  private final long handle;
  private final long stream;
  private final long[] threads = new long[3];
  private final long[] group = new long[3];
  private final CompletionFlags completionFlags;

  /** The event of the last launch, if nobody has waited for that. */
  private long lastLaunch;

  TornadoQueue(TornadoContext context) {
    this.context = context;
    calls = context.driver().queueCalls();
    handle = context.createQueue();
    stream = CudaDriver.streamOf(handle, context.driverContext());
    completionFlags = new CompletionFlags(context.host(CompletionFlags.BYTES));
  }

  /** Throws if the launch is refused, which leaves the device as it was. */
  synchronized void launch(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    long event = enqueue(kernel, arguments, grid);
    release(lastLaunch);
    lastLaunch = event;
  }

  /** Queues an upload or a download, and returns its event. */
  synchronized long copy(boolean up, TornadoContext.Host host, long address, long bytes) {
    context.enter();
    try {
      CudaDriver.queueCopy(up, host.address(), address, bytes, stream);
      return calls.marker(handle);
    } finally {
      context.leave();
    }
  }

  /**
   * The number of completion flags so far. A caller that holds this monitor gets that of its own
   * event.
   */
  synchronized long issued() {
    return completionFlags.issued();
  }

  /**
   * Polls, because TornadoVM's wait for an event holds up the garbage collector.
   *
   * @param issued the number of completion flags before the event
   */
  void await(long event, long issued) {
    long start = System.nanoTime();
    int status = calls.status(event);
    while (status > 0 && System.nanoTime() - start < POLL_NANOS) {
      Thread.yield();
      status = calls.status(event);
    }
    conclude(event, issued, status == 0);
  }

  /** As {@link #await}, but waits for all queued work. A virtual thread needs heap to yield. */
  void finish(long event, long issued) {
    conclude(event, issued, false);
  }

  void finish() {
    long event;
    long issued;
    synchronized (this) {
      event = lastLaunch;
      issued = issued();
      lastLaunch = 0;
    }
    finish(event, issued);
  }

  private void release(long event) {
    if (event != 0) {
      calls.releaseEvent(event);
    }
  }

  void close() {
    calls.finish(handle);
    release(lastLaunch);
    context.call(DriverMethod.RELEASE_QUEUE, handle);
  }

  private void conclude(long event, long issued, boolean complete) {
    if (!complete) {
      calls.finish(handle);
    }
    boolean failed = !complete && event != 0 && calls.status(event) != 0;
    release(event);
    if (failed) {
      throw new DeviceException("TornadoVM could not finish its work: the device has failed");
    }
    if (!haveRun(issued)) {
      throw new DeviceException("TornadoVM queued a kernel that did not run");
    }
  }

  private synchronized boolean haveRun(long issued) {
    return completionFlags.confirm(issued);
  }

  /**
   * Whether the driver takes a launch depends on the kernel and the shape of its groups. So the
   * first of each shape is waited for, while its failure can still be undone.
   */
  private long enqueue(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    kernel.setArguments(arguments);
    if (Math.max(grid.groupsY(), grid.groupsZ()) > MOST_CUDA_GROUPS_Y_OR_Z) {
      throw QueueCalls.refused(grid);
    }
    if (completionFlags.isFull()) {
      finish(0, completionFlags.issued());
    }
    kernel.setCompletionFlag(completionFlags.issue());
    long event = start(kernel, grid);
    if (!kernel.hasRunAs(grid)) {
      calls.finish(handle);
      if (calls.status(event) == 0 && completionFlags.withdrawLastIfUnused()) {
        release(event);
        throw QueueCalls.refused(grid);
      }
      kernel.ranAs(grid);
    }
    return event;
  }

  private long start(TornadoKernel kernel, Grid grid) {
    grid.sizes(threads, group);
    context.enter();
    try {
      return calls.launch(handle, kernel.handle(), threads, group);
    } finally {
      context.leave();
    }
  }
}
