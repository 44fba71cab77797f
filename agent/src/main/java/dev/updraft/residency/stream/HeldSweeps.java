package dev.updraft.residency.stream;

import dev.updraft.backend.DeviceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The end of a stream that has not reached the device yet: a chain of stencil sweeps and of the
 * copies between them, held back so that several can run as one kernel (temporal blocking). The
 * stream flushes it before any other command and before any wait, so the delay cannot be observed.
 * The stream's monitor guards it.
 */
final class HeldSweeps {
  /** The first sweeps of a chain run at once, since most chains end there. */
  private static final int NEVER_HELD = 2;

  private final Submitter submitter;
  private final Consumer<DeviceException> refusals;

  /** Sweeps, or sweeps and copies by turns. */
  private final Deque<Command> held = new ArrayDeque<>();

  private Command.@Nullable Sweep last;

  /** The command that follows each sweep of the chain, or null if the grids swap instead. */
  private @Nullable Command copy;

  private boolean endsWithCopy;
  private long length;

  HeldSweeps(Submitter submitter, Consumer<DeviceException> refusals) {
    this.submitter = submitter;
    this.refusals = refusals;
  }

  /** Takes a command if it can be part of a chain, and says whether it did. */
  boolean add(Command command) {
    if (copiesBack(command)) {
      holdOrQueue(command, !held.isEmpty());
      copy = command;
      endsWithCopy = true;
      return true;
    } else if (command instanceof Command.Sweep sweep) {
      add(sweep);
      return true;
    }
    return false;
  }

  /**
   * Ends the chain and queues its commands, without allocating. One that the device refuses stays
   * held, so that every later command fails until it has been queued.
   */
  void flush() {
    last = null;
    copy = null;
    endsWithCopy = false;
    length = 0;
    queueSingly();
  }

  private boolean copiesBack(Command command) {
    if (last == null || endsWithCopy) {
      return false;
    } else if (copy == null) {
      return length == 1 && last.isCopiedBackBy(command);
    }
    return command instanceof Command.Sweep sweep && copy instanceof Command.Sweep earlier
        ? sweep.repeats(earlier)
        : command.equals(copy);
  }

  /** A fused kernel leaves one grid stale, so it is queued only when another sweep follows it. */
  private void add(Command.Sweep sweep) {
    if (last == null
        || !(copy == null ? sweep.follows(last) : endsWithCopy && sweep.repeats(last))) {
      flush();
    }
    int together = sweep.stencil().together();
    boolean holds =
        held.size() >= together * (copy == null ? 1 : 2)
            ? queueFused()
            : !held.isEmpty() || (sweep.fused() != null && length >= NEVER_HELD);
    holdOrQueue(sweep, holds);
    if (!holds && length >= together) {
      sweep.stencil().missed();
    }
    last = sweep;
    endsWithCopy = false;
    length++;
  }

  private void holdOrQueue(Command command, boolean holds) {
    if (holds) {
      held.add(command);
    } else {
      submitter.add(single(command));
    }
  }

  /** Queues all that is held, and says whether its sweeps went as one kernel. */
  private boolean queueFused() {
    Command.Sweep first = (Command.Sweep) held.element();
    Command.Fused fused = first.fused();
    boolean wentAsOne = false;
    if (fused != null && held.size() == first.stencil().together() * (copy == null ? 1 : 2)) {
      try {
        queue(copy == null ? fused.swapped() : fused.copiedBack());
        wentAsOne = true;
      } catch (DeviceException e) {
        first.stencil().giveUp();
        refusals.accept(e);
      }
    }
    if (wentAsOne) {
      // Of the copies, only the last is needed.
      while (held.size() > (copy == null ? 0 : 1)) {
        held.remove();
      }
      first.stencil().ranTogether();
    }
    queueSingly();
    return wentAsOne;
  }

  private void queueSingly() {
    while (!held.isEmpty()) {
      queue(held.element());
      held.remove();
    }
  }

  private void queue(Command command) {
    submitter.addAtOnce(single(command));
  }

  private static Command single(Command command) {
    return command instanceof Command.Sweep sweep ? sweep.alone() : command;
  }
}
