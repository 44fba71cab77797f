package dev.updraft.dispatch;

import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.threads.DryRun;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.support.Daemons;
import dev.updraft.support.HeapBudget;
import dev.updraft.support.MonitorFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has the JIT compile one program for threads in a {@link DryRun}, while the original loop goes on.
 * HotSpot drops compiled code that takes a branch for the first time, so a launch that loses leads
 * to another dry run. Times are nanoseconds.
 */
final class ThreadWarmUp {
  /** A longer entry gains on threads even if their code is still to be compiled. */
  static final double OUTLASTS_COLD_CODE = 400_000_000;

  private static final int MOST_RUNS = 4;

  /** Code that is at most so many times as slow as the original loop has probably been compiled. */
  private static final double COMPILED_SLOWDOWN = 1.5;

  /** A launch that takes so many times as long as the original loop has probably run cold code. */
  private static final double COLD_SLOWDOWN = 1.5;

  /**
   * A long launch must promise to take at most this share of the original loop's time, which is
   * measured beside the JIT's work and so tends to be too high.
   */
  private static final double LONGEST_SHARE = 0.8;

  /** A launch may lose this much to starting threads and to the agent's own cold code. */
  private static final double FIRST_LAUNCH = 20_000_000;

  private static final double SHORTEST_LIMIT = 250_000_000;
  private static final double LIMIT_PER_STATEMENT = 4_000_000;
  private static final double LONGEST_LIMIT = 2_500_000_000.0;

  /** With fewer cores than this, a dry run leaves most of its core to the JIT, and takes longer. */
  private static final int AMPLE_CORES = 4;

  private final Supplier<ThreadProgram> program;
  private final int statements;

  // Threads race on these, which at worst costs one dry run more or less.
  private volatile MonitorFuture<Boolean> latest = MonitorFuture.completedFuture(true);

  private volatile boolean isCold = true;

  /** The time of a unit of work on one thread at the best moment of the latest dry run, or NaN. */
  private volatile double dryRate = Double.NaN;

  private int runs;

  ThreadWarmUp(Supplier<ThreadProgram> program, int statements) {
    this.program = program;
    this.statements = statements;
  }

  /** The dry run, while it lasts. */
  @Nullable MonitorFuture<Boolean> running() {
    MonitorFuture<Boolean> dryRun = latest;
    return dryRun.isDone() ? null : dryRun;
  }

  boolean hasStarted() {
    return runs > 0;
  }

  /** Whether the next launch would probably run code that the JIT has not compiled. */
  boolean isDue() {
    return isCold && runs < MOST_RUNS && latest.isDone();
  }

  /**
   * Whether the latest dry run was so slow that threads would hardly gain. The code may still have
   * been cold, so another is then due.
   *
   * @param originalRate the original loop's time for a unit of work
   */
  boolean foretellsLoss(double originalRate, int threads) {
    boolean loses = dryRate > LONGEST_SHARE * threads * originalRate;
    isCold |= loses;
    return loses;
  }

  /**
   * Takes the time of a real launch. Returns false if that says nothing of later launches, because
   * another dry run is now due.
   */
  boolean acceptsLaunch(double nanos, double original) {
    isCold = hasStarted() && runs < MOST_RUNS && nanos > COLD_SLOWDOWN * original + FIRST_LAUNCH;
    return !isCold;
  }

  /**
   * Starts a dry run, and returns whether that was possible.
   *
   * @param original what the original loop would take for the launch
   */
  boolean start(Dispatcher dispatch, ProvedEntry launch, double original) {
    if (!mayHold(launch)) {
      return false;
    }
    ProvedEntry detached = launch.detached();
    MonitorFuture<Boolean> done = new MonitorFuture<>();
    Runnable work =
        () -> {
          try {
            run(dispatch, detached, original);
          } catch (RuntimeException | OutOfMemoryError e) {
            // The program has changed the data meanwhile, or needs the heap. Only speed depends on
            // this.
          } finally {
            done.complete(true);
          }
        };
    runs++;
    isCold = false;
    try {
      Daemons.of("updraft-warm-up", work, AnalysisThreads.STACK_BYTES).start();
    } catch (OutOfMemoryError e) {
      // No more threads can be started.
      return false;
    }
    latest = done;
    // Under a simulated clock the loop would be over long before.
    if (!dispatch.clock.isReal()) {
      done.join();
    }
    return true;
  }

  private void run(Dispatcher dispatch, ProvedEntry launch, double original) {
    ThreadProgram code = program.get();
    long bytes = code.heapBytesOfDryRun(launch);
    if (!dispatch.heap.reserve(bytes)) {
      return;
    }
    try {
      int pause = dispatch.tuning.cores() < AMPLE_CORES ? 3 : 1;
      // A long entry would lose more by waiting for a slow JIT than by running cold code.
      int patience = original > OUTLASTS_COLD_CODE ? 1 : pause;
      double limit =
          Math.min(LONGEST_LIMIT, patience * (SHORTEST_LIMIT + LIMIT_PER_STATEMENT * statements));
      DryRun dry =
          new DryRun(
              COMPILED_SLOWDOWN * original / launch.binding().work(),
              dispatch.clock.isReal() ? (long) limit : 0,
              pause);
      code.runDry(launch, dry, dispatch.workers.count());
      dryRate = dry.fastestRate();
    } finally {
      dispatch.heap.release(bytes);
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
