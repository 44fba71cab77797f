package dev.updraft.residency.stream;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The end of a stream that has not reached the device yet: a chain of stencil sweeps, held back so
 * that several can run as one kernel (temporal blocking). The stream flushes it before any other
 * command and before any wait, so the delay cannot be observed. The stream's monitor guards it.
 */
final class HeldSweeps {
  /** The first sweeps of a chain run at once, since most chains end there. */
  private static final int NEVER_HELD = 2;

  private final Device device;
  private final Consumer<DeviceException> refusals;
  private final Deque<Command.Sweep> held = new ArrayDeque<>();
  private Command.@Nullable Sweep last;
  private long length;

  HeldSweeps(Device device, Consumer<DeviceException> refusals) {
    this.device = device;
    this.refusals = refusals;
  }

  /** A fused kernel leaves one grid stale, so it is queued only when another sweep follows it. */
  void add(Command.Sweep sweep) {
    if (last == null || !sweep.follows(last)) {
      flush();
    }
    boolean holds =
        held.size() >= sweep.stencil().together()
            ? queueFused()
            : !held.isEmpty() || (sweep.fused() != null && length >= NEVER_HELD);
    if (holds) {
      held.add(sweep);
    } else {
      queue(sweep.alone());
      if (length >= sweep.stencil().together()) {
        sweep.stencil().missed();
      }
    }
    last = sweep;
    length++;
  }

  /**
   * Ends the chain and queues its sweeps, without allocating. A sweep that the device refuses stays
   * held, so that every later command fails until it has been queued.
   */
  void flush() {
    last = null;
    length = 0;
    queueSingly();
  }

  /** Queues all that is held, and says whether it went as one kernel. */
  private boolean queueFused() {
    Command.Sweep first = held.element();
    Command.Launch fused = first.fused();
    if (fused != null && held.size() == first.stencil().together()) {
      try {
        queue(fused);
        held.clear();
        first.stencil().ranTogether();
        return true;
      } catch (DeviceException e) {
        first.stencil().giveUp();
        refusals.accept(e);
      }
    }
    queueSingly();
    return false;
  }

  private void queueSingly() {
    while (!held.isEmpty()) {
      queue(held.element().alone());
      held.remove();
    }
  }

  private void queue(Command.Launch launch) {
    device.launch(launch.kernel(), launch.arguments(), launch.grid());
  }
}
