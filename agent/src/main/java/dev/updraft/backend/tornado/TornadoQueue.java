package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * TornadoVM's in-order queue, with the failures that it keeps to itself found out: a refused OpenCL
 * launch has no event, a refused CUDA launch sets no completion flag, and after work that failed on
 * the device no event completes.
 */
final class TornadoQueue {
  private static final int MOST_CUDA_GROUPS_Y_OR_Z = 65_535;

  /** A wait longer than this is for a kernel and not for the bus, so polling would be a waste. */
  private static final long POLL_NANOS = 2_000_000;

  private final TornadoDriver driver;
  private final QueueCalls calls;
  private final long handle;
  private final long[] threads = new long[3];
  private final long[] group = new long[3];
  private final @Nullable CompletionFlags completionFlags;

  /** The event of the last launch, if nobody has waited for that. */
  private long lastLaunch;

  TornadoQueue(TornadoContext context) {
    driver = context.driver();
    calls = driver.queueCalls();
    handle = context.createQueue();
    completionFlags =
        driver.isCuda() ? new CompletionFlags(context.host(CompletionFlags.BYTES)) : null;
  }

  /** Throws if the launch is refused, which leaves the device as it was. */
  synchronized void launch(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    long event = enqueue(kernel, arguments, grid);
    release(lastLaunch);
    lastLaunch = event;
  }

  /** Launches, and leaves the event to the caller, who must {@link #await} it. */
  synchronized long launchForEvent(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    return enqueue(kernel, arguments, grid);
  }

  /** Returns the event, which on the OpenCL back end is garbage if the driver refused the copy. */
  synchronized long copy(
      DriverMethod direction, TornadoContext.Host host, long buffer, long offset, long bytes) {
    return calls.copy(direction, handle, host.address(), offset, bytes, buffer);
  }

  /**
   * The number of completion flags so far. A caller that holds this monitor gets that of its own
   * event.
   */
  synchronized long issued() {
    return completionFlags == null ? 0 : completionFlags.issued();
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

  void release(long event) {
    if (event != 0) {
      calls.releaseEvent(event);
    }
  }

  void close() {
    calls.finish(handle);
    release(lastLaunch);
    driver.call(DriverMethod.RELEASE_QUEUE, handle);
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
    return completionFlags == null || completionFlags.confirm(issued);
  }

  private long enqueue(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    kernel.setArguments(arguments);
    if (completionFlags != null) {
      return enqueueOnCuda(kernel, grid, completionFlags);
    }
    long event = start(kernel, grid);
    if (event == 0) {
      throw refused(grid);
    }
    calls.flush(handle);
    return event;
  }

  /**
   * Whether the driver takes a launch depends on the kernel and the shape of its groups. So the
   * first of each shape is waited for, while its failure can still be undone.
   */
  private long enqueueOnCuda(TornadoKernel kernel, Grid grid, CompletionFlags flags) {
    if (Math.max(grid.groupsY(), grid.groupsZ()) > MOST_CUDA_GROUPS_Y_OR_Z) {
      throw refused(grid);
    }
    if (flags.isFull()) {
      finish(0, flags.issued());
    }
    kernel.setCompletionFlag(flags.issue());
    long event = start(kernel, grid);
    if (!kernel.hasRunAs(grid)) {
      calls.finish(handle);
      if (calls.status(event) == 0 && flags.withdrawLastIfUnused()) {
        release(event);
        throw refused(grid);
      }
      kernel.ranAs(grid);
    }
    return event;
  }

  private long start(TornadoKernel kernel, Grid grid) {
    grid.sizes(threads, group);
    return calls.launch(handle, kernel.handle(), threads, group);
  }

  private static DeviceException refused(Grid grid) {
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
}
