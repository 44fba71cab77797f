package dev.updraft.tools.tune;

import dev.updraft.log.Units;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the program for the tuner, under time limits, and tells the user of each run. */
final class Trials {
  /** Beyond a multiple of the plain time, a run gets this long to start a driver and compile. */
  private static final long ALLOWANCE_NANOS = 20_000_000_000L;

  private final TunedProgram program;
  private final Consumer<String> progress;
  private final Map<DraftConfig, TrialResult> explored = new HashMap<>();
  private final Map<DraftConfig, TrialResult> checked = new HashMap<>();
  private int runs;
  private long plainNanos;
  private boolean lastChangedResults;

  Trials(TunedProgram program, Consumer<String> progress) {
    this.program = program;
    this.progress = progress;
  }

  boolean isLive() {
    return program.isLive();
  }

  /** The shortest time without the agent so far. */
  long plainNanos() {
    return plainNanos;
  }

  /** Whether the files that the program writes are those of a run under an optional key. */
  boolean lastChangedResults() {
    return lastChangedResults;
  }

  /** Runs without the agent. Throws if the program fails, since no time means anything then. */
  TrialResult plain(Trial.Purpose purpose) throws IOException {
    String label = purpose == Trial.Purpose.PROFILE ? "profiling" : "without the agent";
    TrialResult result = run(label, new Trial(null, purpose, Long.MAX_VALUE));
    if (result.ending() != TrialResult.Ending.FINISHED) {
      throw new IOException("the program fails without the agent: " + result.problem());
    }
    plainNanos = plainNanos == 0 ? result.nanos() : Math.min(plainNanos, result.nanos());
    return result;
  }

  TrialResult run(String label, DraftConfig config, Trial.Purpose purpose) throws IOException {
    return run(label, new Trial(config, purpose, limitFor(plainNanos)));
  }

  /**
   * Runs twice with a log, and returns the better run. The first compiles the kernels and leaves a
   * stored profile, from which all later runs of the user's will profit too.
   *
   * @param rivalNanos the time that it has to beat. A first run is stopped if it is far slower, and
   *     a second if it is slower at all
   */
  TriedConfig explore(String label, DraftConfig config, long rivalNanos) throws IOException {
    TrialResult result = explored.get(config);
    if (result == null) {
      long limit = limitFor(Math.min(plainNanos, rivalNanos));
      result = runTwice(label, config, limit, rivalNanos);
      explored.put(config, result);
    }
    return new TriedConfig(config, result);
  }

  /** Compares a config's offloaded loops with the JVM, unless that has been done. */
  TrialResult check(String label, DraftConfig config) throws IOException {
    TrialResult result = checked.get(config);
    if (result == null) {
      result = run(label, config, Trial.Purpose.VERIFY);
      checked.put(config, result);
    }
    return result;
  }

  private static long limitFor(long nanos) {
    return nanos * 3 / 2 + ALLOWANCE_NANOS;
  }

  private TrialResult runTwice(String label, DraftConfig config, long limit, long rivalNanos)
      throws IOException {
    TrialResult first = run(label, new Trial(config, Trial.Purpose.LOG, limit));
    if (first.ending() != TrialResult.Ending.FINISHED) {
      return first;
    }
    TrialResult second =
        run(label + ", again", new Trial(config, Trial.Purpose.LOG, Math.min(limit, rivalNanos)));
    return second.ending() == TrialResult.Ending.FAILED || second.score() <= first.score()
        ? second
        : first;
  }

  /** Compares a config with another, or with null against the plain JVM. */
  SpeedTest.Result compare(@Nullable DraftConfig baseline, String label, DraftConfig candidate)
      throws IOException {
    return SpeedTest.compare(
        () ->
            baseline == null
                ? plain(Trial.Purpose.TIME).nanos()
                : run("without it", baseline, Trial.Purpose.TIME).nanos(),
        () -> run(label, candidate, Trial.Purpose.TIME).score());
  }

  private TrialResult run(String label, Trial trial) throws IOException {
    TrialResult result = program.run(trial);
    DraftConfig config = trial.config();
    lastChangedResults =
        result.ending() != TrialResult.Ending.FINISHED
            || (config != null && !config.keys().isEmpty());
    String ending =
        switch (result.ending()) {
          case FINISHED -> "";
          case STOPPED -> ", and then it was stopped";
          case FAILED -> ", and then it failed";
        };
    if (!program.isLive() || config != null || trial.purpose() != Trial.Purpose.TIME) {
      progress.accept("run " + ++runs + ", " + label + ": " + Units.time(result.nanos()) + ending);
    }
    return result;
  }
}
