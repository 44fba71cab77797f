package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.Grid;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * TornadoVM's in-order queue, with the failures that it keeps to itself found out: a refused OpenCL
 * launch has no event, a refused CUDA launch leaves no receipt, and after work that failed on the
 * device no event completes.
 */
final class Queue {
  /** A point in the queue: an event, and the number of receipts issued before it. */
  record Mark(long event, long receipts) {}

  private static final int EXECUTION_STATUS = 0x11D3;
  private static final int MOST_CUDA_GROUPS_Y_OR_Z = 65_535;

  /** A wait longer than this is for a kernel and not for the bus, so polling would be a waste. */
  private static final long POLL_NANOS = 2_000_000;

  private final Driver driver;
  private final long handle;
  private final @Nullable Receipts receipts;

  /** The event of the last launch, if nobody has waited for that. */
  private long lastLaunch;

  Queue(Context context) {
    driver = context.driver();
    handle = context.createQueue();
    receipts = driver.isCuda() ? new Receipts(context.host(Receipts.BYTES)) : null;
  }

  /** Throws if the launch is refused, which leaves the device as it was. */
  void launch(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    locked(
        () -> {
          long event = enqueue(kernel, arguments, grid);
          release(lastLaunch);
          lastLaunch = event;
          return this;
        });
  }

  /** Launches, and leaves the event to the caller, who must {@link #await} it. */
  Mark launchAndMark(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    return locked(() -> new Mark(enqueue(kernel, arguments, grid), issued()));
  }

  /** On the OpenCL back end the event is garbage if the driver refused the copy. */
  Mark copy(Call direction, Context.Host host, long buffer, long offset, long bytes) {
    return locked(
        () ->
            new Mark(
                driver.number(
                    direction, handle, host.address(), 0L, false, offset, bytes, buffer, null),
                issued()));
  }

  /** Polls, because TornadoVM's wait for an event holds up the garbage collector. */
  void await(Mark mark) {
    long start = System.nanoTime();
    int status = status(mark.event());
    while (status > 0 && System.nanoTime() - start < POLL_NANOS) {
      Thread.yield();
      status = status(mark.event());
    }
    conclude(mark, status == 0);
  }

  void finish() {
    conclude(
        locked(
            () -> {
              Mark last = new Mark(lastLaunch, issued());
              lastLaunch = 0;
              return last;
            }),
        false);
  }

  void release(long event) {
    if (event != 0) {
      driver.call(Call.RELEASE_EVENT, event);
    }
  }

  void close() {
    driver.call(Call.FINISH, handle);
    release(lastLaunch);
    driver.call(Call.RELEASE_QUEUE, handle);
  }

  private void conclude(Mark mark, boolean complete) {
    if (!complete) {
      driver.call(Call.FINISH, handle);
    }
    boolean failed = !complete && mark.event() != 0 && status(mark.event()) != 0;
    release(mark.event());
    if (failed) {
      throw new DeviceException("TornadoVM could not finish its work: the device has failed");
    }
    Receipts ledger = receipts;
    if (ledger != null && !locked(() -> ledger.confirm(mark.receipts()))) {
      throw new DeviceException("TornadoVM queued a kernel that did not run");
    }
  }

  private long enqueue(TornadoKernel kernel, List<Object> arguments, Grid grid) {
    kernel.setArguments(arguments);
    if (receipts != null) {
      return enqueueOnCuda(kernel, grid, receipts);
    }
    long event = start(kernel, grid);
    if (event == 0) {
      throw refused(grid);
    }
    driver.call(Call.FLUSH, handle);
    return event;
  }

  /**
   * Whether the driver takes a launch depends on the kernel and the shape of its groups. So the
   * first of each shape is waited for, while its failure can still be undone.
   */
  private long enqueueOnCuda(TornadoKernel kernel, Grid grid, Receipts ledger) {
    if (Math.max(grid.groupsY(), grid.groupsZ()) > MOST_CUDA_GROUPS_Y_OR_Z) {
      throw refused(grid);
    }
    if (ledger.isFull()) {
      conclude(new Mark(0, ledger.issued()), false);
    }
    kernel.setReceipt(ledger.issue());
    long event = start(kernel, grid);
    if (!kernel.hasRunAs(grid)) {
      driver.call(Call.FINISH, handle);
      if (status(event) == 0 && ledger.withdrawLastIfUnused()) {
        release(event);
        throw refused(grid);
      }
      kernel.ranAs(grid);
    }
    return event;
  }

  private long start(TornadoKernel kernel, Grid grid) {
    return driver.number(
        Call.LAUNCH, handle, kernel.handle(), 3, null, grid.threads(), grid.group(), null);
  }

  /** 0 once complete, positive before that, and on OpenCL negative after a failure. */
  private int status(long event) {
    return Answer.status(answer -> driver.call(Call.EVENT_INFO, event, EXECUTION_STATUS, answer));
  }

  private long issued() {
    return receipts == null ? 0 : receipts.issued();
  }

  private synchronized <T> T locked(Supplier<T> action) {
    return action.get();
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
