package dev.updraft.tools.tune;

import dev.updraft.config.ConfigReader;
import dev.updraft.ir.Refusal;
import dev.updraft.tools.report.RunFindings;
import dev.updraft.tools.report.Tip;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * A program that takes 10 s without the agent. Its {@code main} calls the public {@code
 * Solver#solve}, whose loop calls {@code sweep} and {@code norm}; it also calls {@code
 * Parser#parse}. A test says what happens under each config.
 */
final class SimulatedProgram implements TunedProgram {
  static final String SOLVE = "p.Solver#solve()";
  static final String SWEEP = "p.Solver#sweep(double[])";
  static final String NORM = "p.Solver#norm(double[])";
  static final String PARSE = "p.Parser#parse()";

  /** What a run under a config does. */
  static final class Outcome {
    double seconds = 10;
    TrialResult.Ending ending = TrialResult.Ending.FINISHED;
    boolean onDevice;
    double error;
    final Map<String, Long> launches = new LinkedHashMap<>();
    final Map<String, Refusal> reasons = new LinkedHashMap<>();
    final Map<String, String> wrong = new LinkedHashMap<>();
    final List<Tip> tips = new ArrayList<>();
  }

  final List<Trial> trials = new ArrayList<>();
  boolean live;
  boolean fails;
  private final BiConsumer<String, Outcome> behaviour;

  /** {@code behaviour} gets the text of a config, and fills in the outcome. */
  SimulatedProgram(BiConsumer<String, Outcome> behaviour) {
    this.behaviour = behaviour;
  }

  @Override
  public boolean isLive() {
    return live;
  }

  @Override
  public TrialResult run(Trial trial) {
    trials.add(trial);
    Outcome outcome = new Outcome();
    outcome.ending = fails ? TrialResult.Ending.FAILED : TrialResult.Ending.FINISHED;
    if (trial.config() != null) {
      ConfigReader.parse(trial.config().text());
      behaviour.accept(trial.config().text(), outcome);
    }
    long nanos = (long) (outcome.seconds * 1e9);
    boolean verifies = trial.purpose() == Trial.Purpose.VERIFY;
    RunFindings findings =
        new RunFindings(
            outcome.launches,
            outcome.onDevice
                ? outcome.launches.values().stream().mapToLong(Long::longValue).sum()
                : 0,
            0,
            0,
            outcome.reasons,
            outcome.tips,
            verifies ? outcome.launches.keySet() : Set.of(),
            verifies ? outcome.wrong : Map.of(),
            outcome.error);
    return new TrialResult(
        nanos > trial.limitNanos() ? TrialResult.Ending.STOPPED : outcome.ending,
        Math.min(nanos, trial.limitNanos()),
        "its exit status is 3",
        findings,
        trial.purpose() == Trial.Purpose.PROFILE ? profile() : Hotspots.NONE);
  }

  private static Hotspots profile() {
    Hotspots.Call main = new Hotspots.Call("p.App#main(String[])", true, true, List.of());
    Hotspots.Call solve = call(SOLVE, true, 10);
    return new Hotspots(
        List.of(
            new Hotspots.Sample(List.of(call(SWEEP, false, 20), solve, main), 600),
            new Hotspots.Sample(List.of(call(NORM, false, 30), solve, main), 300),
            new Hotspots.Sample(List.of(call(PARSE, true, 40), main), 98),
            new Hotspots.Sample(List.of(call("p.Cold#f()", true, 50), main), 2)));
  }

  private static Hotspots.Call call(String pattern, boolean isPublic, int line) {
    return new Hotspots.Call(
        pattern, isPublic, false, List.of(SiteNames.ofPattern(pattern) + ":" + line));
  }
}
