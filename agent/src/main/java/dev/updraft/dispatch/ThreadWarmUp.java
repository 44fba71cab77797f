package dev.updraft.dispatch;

import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.threads.DryRun;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.support.Daemons;
import dev.updraft.support.HeapBudget;
import dev.updraft.support.MonitorFuture;

/**
 * Has the JIT compile new code for threads in a {@link DryRun}, while the original loop goes on.
 */
final class ThreadWarmUp {
  /** With fewer cores, a dry run would take its time from the program or from the JIT. */
  private static final int FEWEST_CORES = 4;

  /** Code that is at most so many times as slow as the original loop has probably been compiled. */
  private static final double COMPILED_SLOWDOWN = 1.5;

  private static final double SHORTEST_LIMIT_NANOS = 250_000_000;
  private static final double LIMIT_NANOS_PER_STATEMENT = 4_000_000;
  private static final double LONGEST_LIMIT_NANOS = 2_500_000_000.0;

  private ThreadWarmUp() {}

  /**
   * Starts it where it is possible and worthwhile.
   *
   * @param launch has values that no other thread uses
   * @param originalNanos what the original loop would take for the launch
   */
  static void start(
      Dispatcher dispatch, CompiledVariant code, ProvedEntry launch, double originalNanos) {
    boolean isReal = dispatch.clock.isReal();
    if ((isReal && dispatch.tuning.cores() < FEWEST_CORES) || !mayHold(launch)) {
      return;
    }
    ThreadProgram program = code.onThreads();
    long bytes = program.heapBytesOfDryRun(launch);
    if (!dispatch.heap.reserve(bytes)) {
      return;
    }
    double limit =
        Math.min(
            LONGEST_LIMIT_NANOS,
            SHORTEST_LIMIT_NANOS + LIMIT_NANOS_PER_STATEMENT * code.statements());
    DryRun dry =
        new DryRun(
            COMPILED_SLOWDOWN * originalNanos / launch.binding().work(), isReal ? (long) limit : 0);
    MonitorFuture<Boolean> done = new MonitorFuture<>();
    Runnable work =
        () -> {
          try {
            program.runDry(launch, dry, dispatch.workers.count());
          } catch (RuntimeException | OutOfMemoryError e) {
            // The program has changed the data meanwhile, or needs the heap. Only speed depends on
            // this.
          } finally {
            dispatch.heap.release(bytes);
            done.complete(true);
          }
        };
    Daemons.of("updraft-warm-up", work).start();
    code.warmsUp(done);
    // Under a simulated clock the loop would be over long before.
    if (!isReal) {
      done.join();
    }
  }

  /** A dry run keeps the arrays alive, so the program must have room to replace them all. */
  private static boolean mayHold(ProvedEntry launch) {
    long bytes = 0;
    for (HostData data : launch.data()) {
      if (!data.isInArrays()) {
        return false;
      }
      bytes += data.host().length() * data.memory().element().bytes();
    }
    return HeapBudget.heapHasRoomFor(bytes);
  }
}
