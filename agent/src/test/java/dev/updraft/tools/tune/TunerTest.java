package dev.updraft.tools.tune;

import static dev.updraft.tools.tune.SimulatedProgram.NORM;
import static dev.updraft.tools.tune.SimulatedProgram.PARSE;
import static dev.updraft.tools.tune.SimulatedProgram.SOLVE;
import static dev.updraft.tools.tune.SimulatedProgram.SWEEP;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.Rule;
import dev.updraft.ir.Refusal;
import dev.updraft.tools.report.Tip;
import dev.updraft.tools.tune.SimulatedProgram.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TunerTest {
  private static final Tuner.Request ON_THREADS = new Tuner.Request(List.of(), false, Set.of());
  private static final Tuner.Request WITH_DEVICE = new Tuner.Request(List.of(), true, Set.of());
  private static final String SWEEP_SITE = "p.Solver#sweep:20";
  private static final String NORM_SITE = "p.Solver#norm:30";

  private final List<String> progress = new ArrayList<>();
  private String summary = "";
  private String text = "";

  /** The sweep saves 5 s, and the parser stays. */
  private static void sweeps(String config, Outcome outcome) {
    outcome.launches.put(SWEEP_SITE, 1_000_000_000L);
    outcome.seconds -= 5;
    if (config.contains(PARSE)) {
      outcome.reasons.put("p.Parser#parse:40", new Refusal(Refusal.CALL, "it builds a string"));
    }
  }

  /** The norm saves 2.5 s, but only under {@code reassociate}. */
  private static void sums(String config, Outcome outcome) {
    if (config.contains("reassociate: true") && config.contains(NORM)) {
      outcome.launches.put(NORM_SITE, 500_000_000L);
      outcome.seconds -= 2.5;
      outcome.error = 3e-15;
    } else {
      outcome.reasons.put(NORM_SITE, new Refusal(Refusal.FLOAT_ORDER, "sum keeps its order"));
    }
  }

  @Test
  void keepsTheMethodThatPaysAndSaysWhatIsLeft() throws IOException {
    Config config = tune(new SimulatedProgram(TunerTest::sweeps), ON_THREADS);

    assertEquals(List.of(SWEEP), methods(config));
    assertSays("Before: 10.0 s. After: 5.0 s, which is 2.00 times as fast");
    assertSays("1 offloaded loop to agree with the JVM, bit for bit");
    assertSays("20%  offloaded loops, on threads", "10%  p.Parser#parse:40: it builds a string");
    assertEquals("run 3, marking 4 methods: 5.0 s", progress.get(2));
  }

  @Test
  void onADeviceItMarksTheOutermostPublicMethodToo() throws IOException {
    Config config = tune(new SimulatedProgram(TunerTest::sweeps), WITH_DEVICE);
    assertEquals(List.of(SOLVE, SWEEP), methods(config));
    assertEquals(Config.Backend.AUTO, config.backend());
    assertEquals(Config.When.PROFITABLE, config.when());
  }

  @Test
  void takesThreadsWhereTheyBeatTheDevice() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweeps(config, outcome);
              outcome.seconds += config.contains("backend: threads") ? 0 : 2;
              outcome.seconds += config.contains("when: always") ? 1000 : 0;
            });
    assertEquals(Config.Backend.THREADS, tune(program, WITH_DEVICE).backend());
    assertTrue(
        progress.stream().anyMatch(line -> line.endsWith("27.5 s, and then it was stopped")));
  }

  @Test
  void aConfigThatWasFastOnlyWhileItWasChosenIsNotKept() throws IOException {
    int[] runs = {0};
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweeps(config, outcome);
              outcome.seconds = runs[0]++ < 4 ? 5 : 11;
            });
    assertEquals(List.of(), methods(tune(program, ON_THREADS)));
    assertSays("Nothing pays.", "took 11.0 s, and without them it took 10.0 s");
  }

  @Test
  void saysWhyNoLoopWasOffloaded() throws IOException {
    Refusal why = new Refusal(Refusal.DEPENDENCE, "a[i] is read as a[i-1] by the next iteration");
    SimulatedProgram program =
        new SimulatedProgram((config, outcome) -> outcome.reasons.put(SWEEP_SITE, why));
    assertEquals(List.of(), methods(tune(program, WITH_DEVICE)));
    assertSays("None of its hot loops was offloaded", "60%  " + SWEEP_SITE + ": " + why.detail());
    assertEquals(4, program.trials.size());
  }

  @Test
  void aLoopThatDiffersFromTheJvmIsNotKept() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweeps(config, outcome);
              outcome.wrong.put(SWEEP_SITE, "a[3] is 1.0 on the JVM and 2.0 when offloaded");
            });
    assertEquals(List.of(), methods(tune(program, ON_THREADS)));
    assertSays("The check against the JVM failed", "a[3] is 1.0");
  }

  @Test
  void aFailureUnderTheAgentIsNoGainAndOneWithoutItIsAnError() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              outcome.seconds = 1;
              outcome.ending = TrialResult.Ending.FAILED;
            });
    assertEquals(List.of(), methods(tune(program, ON_THREADS)));
    assertSays("The program failed under the agent: its exit status is 3");

    program.fails = true;
    String message = assertThrows(IOException.class, () -> tune(program, ON_THREADS)).getMessage();
    assertEquals("the program fails without the agent: its exit status is 3", message);
  }

  @Test
  void aKeyThatPaysIsCommentedOutWithItsGainAndItsError() throws IOException {
    SimulatedProgram program = new SimulatedProgram(TunerTest::sweepsAndSums);
    assertFalse(tune(program, ON_THREADS).offload().get(0).reassociate());
    assertSays("is commented out. With it: 2.5 s in place of 5.0 s, 2.00 times as fast", "3.0e-15");
    assertEquals(List.of(), program.trials.get(program.trials.size() - 1).config().keys());

    Config accepted = ConfigReader.parse(text.replace("# reassociate", "reassociate"));
    assertEquals(List.of(SWEEP, NORM), methods(accepted));
    assertTrue(accepted.offload().stream().allMatch(Rule::reassociate));
  }

  @Test
  void anAllowedKeyIsTurnedOn() throws IOException {
    Tuner.Request request = new Tuner.Request(List.of(), false, Set.of(Consent.REASSOCIATE));
    Config config = tune(new SimulatedProgram(TunerTest::sweepsAndSums), request);
    assertTrue(config.offload().stream().allMatch(Rule::reassociate));
    assertSays("After: 2.5 s", "'reassociate: true' is on.", "within rounding");
  }

  @Test
  void anAllowedKeyDecidesWhichMethodsAreKept() throws IOException {
    // Only under the key does the data stay on the device for as long as the outer method runs.
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweeps(config, outcome);
              boolean keepsData = config.contains(SOLVE);
              if (config.contains("math: spec")) {
                outcome.seconds -= keepsData ? 4 : 0;
              } else {
                outcome.seconds += keepsData ? 2 : 0;
                outcome.tips.add(new Tip(1_000_000, SWEEP_SITE, "", "math: spec"));
              }
            });
    Config config = tune(program, new Tuner.Request(List.of(), true, Set.of(Consent.SPEC)));
    assertEquals(List.of(SOLVE, SWEEP), methods(config));
    assertSays("After: 1.0 s", "'math: spec' is on. With it: 1.0 s in place of 7.0 s");
  }

  @Test
  void anAllowedKeyIsNotLostToOneSlowRun() throws IOException {
    int[] keyedRuns = {0};
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweepsAndSums(config, outcome);
              boolean keyed = config.contains("reassociate");
              outcome.seconds = keyed ? (keyedRuns[0]++ < 2 ? 5.2 : 4) : 5;
            });
    tune(program, new Tuner.Request(List.of(), false, Set.of(Consent.REASSOCIATE)));
    assertSays("'reassociate: true' is on. With it: 4.0 s in place of 5.0 s");
  }

  @Test
  void offloadingEveryEntryIsTriedOnlyWhileTheDeviceLacksTheWork() throws IOException {
    for (boolean onDevice : List.of(true, false)) {
      progress.clear();
      SimulatedProgram program =
          new SimulatedProgram(
              (config, outcome) -> {
                sweeps(config, outcome);
                outcome.onDevice = onDevice;
              });
      tune(program, WITH_DEVICE);
      assertEquals(!onDevice, progress.toString().contains("offloading every entry"));
    }
  }

  @Test
  void loopsThatWereOffloadedInVainAreNotSaidToHaveStayed() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              if (config.contains(SOLVE)) {
                sweeps(config, outcome);
                outcome.seconds = 13;
              }
            });
    assertEquals(List.of(), methods(tune(program, WITH_DEVICE)));
    assertSays("Nothing pays. The program was fastest under a config with which no loop was");
  }

  @Test
  void aKeyThatGainsNothingCostsTwoRuns() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweeps(config, outcome);
              outcome.tips.add(new Tip(1_000_000_000, SWEEP_SITE, "", "math: spec"));
            });
    tune(program, ON_THREADS);
    assertSays("'math: spec' was tried, and brought no gain.");
    assertEquals(2, progress.stream().filter(line -> line.contains("math: spec")).count());
  }

  @Test
  void whereOnlyAKeyPaysTheWholeEntryIsCommentedOut() throws IOException {
    SimulatedProgram program = new SimulatedProgram(TunerTest::sums);
    assertEquals(List.of(), methods(tune(program, ON_THREADS)));
    assertSays("Nothing pays without an optional key.", "7.5 s in place of 10.0 s");
    assertNull(program.trials.get(program.trials.size() - 1).config());

    String entries = text.substring(text.indexOf("offload:"), text.lastIndexOf("\n\n"));
    Config accepted = ConfigReader.parse(entries.replaceAll("(?m)^#", ""));
    assertEquals(List.of(NORM), methods(accepted));
    assertTrue(accepted.offload().get(0).reassociate());
  }

  @Test
  void theMethodsOfAKeyThatDoesNotPayAreDropped() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              sweepsAndSums(config, outcome);
              outcome.seconds = 5;
            });
    assertEquals(List.of(SWEEP), methods(tune(program, ON_THREADS)));
    assertSays("'reassociate: true' was tried, and brought no gain.");
  }

  @Test
  void aPromiseIsTimedOnlyAfterItHasHeld() throws IOException {
    for (boolean holds : List.of(true, false)) {
      SimulatedProgram program =
          new SimulatedProgram(
              (config, outcome) -> {
                sweeps(config, outcome);
                if (!config.contains("resident: [a, b]")) {
                  outcome.tips.add(new Tip(1_000_000_000, SWEEP_SITE, "", "resident: [a]"));
                  outcome.tips.add(new Tip(1_000_000_000, SWEEP_SITE, "", "resident: [b]"));
                } else if (holds) {
                  outcome.seconds -= 2;
                } else {
                  outcome.wrong.put(SWEEP_SITE, "the host has changed a[0]");
                }
              });
      assertEquals(List.of(), tune(program, WITH_DEVICE).offload().get(1).resident());
      assertSays(holds ? "It held in a run with this input" : "is not safe here: at " + SWEEP_SITE);
      assertEquals(holds, ranUnverifiedWithAKey(program));

      Config accepted = ConfigReader.parse(text.replace("# resident:", "resident:"));
      assertEquals(List.of(), accepted.offload().get(0).resident());
      assertEquals(holds ? 2 : 0, accepted.offload().get(1).resident().size());
    }
  }

  @Test
  void independentIsOfferedForAStoreThroughAnIndexArray() throws IOException {
    SimulatedProgram program =
        new SimulatedProgram(
            (config, outcome) -> {
              String detail = "a[to[i]] (line 21) may be stored by another iteration";
              if (config.contains("loops: [{line: 20, independent: true}]")) {
                sweeps(config, outcome);
              } else {
                outcome.reasons.put(SWEEP_SITE, new Refusal(Refusal.DEPENDENCE, detail));
              }
            });
    tune(program, ON_THREADS);
    assertSays("independent: true}]' is commented out. With it: 5.0 s in place of 10.0 s");
  }

  @Test
  void aRunningProgramNeverGetsOtherResults() throws IOException {
    SimulatedProgram program = new SimulatedProgram(TunerTest::sweepsAndSums);
    program.live = true;
    Tuner.Request request = new Tuner.Request(List.of(), true, Set.of(Consent.REASSOCIATE));
    assertFalse(tune(program, request).offload().get(0).reassociate());
    assertSays("By the agent's own timings", "Its gain was not measured");
    assertFalse(ranUnverifiedWithAKey(program));
  }

  private static void sweepsAndSums(String config, Outcome outcome) {
    sweeps(config, outcome);
    sums(config, outcome);
  }

  private static boolean ranUnverifiedWithAKey(SimulatedProgram program) {
    return program.trials.stream()
        .filter(trial -> trial.purpose() != Trial.Purpose.VERIFY && trial.config() != null)
        .anyMatch(trial -> !trial.config().keys().isEmpty());
  }

  private Config tune(SimulatedProgram program, Tuner.Request request) throws IOException {
    TuningResult result = new Tuner(program, request, progress::add).tune();
    summary = String.join("\n", result.summary());
    text = result.configText("java App 'a\nlog: x'");
    Config config = ConfigReader.parse(text);
    assertNull(config.log());
    assertEquals(result.pays(), !config.offload().isEmpty());
    return config;
  }

  private static List<String> methods(Config config) {
    return config.offload().stream().map(rule -> rule.method().toString()).toList();
  }

  private void assertSays(String... texts) {
    for (String part : texts) {
      assertTrue(summary.contains(part), summary);
    }
  }
}
