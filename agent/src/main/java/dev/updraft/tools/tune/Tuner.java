package dev.updraft.tools.tune;

import dev.updraft.ir.Refusal;
import dev.updraft.log.Units;
import dev.updraft.tools.report.RunFindings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Goes from a program to a config that pays. It profiles, marks all that holds the time, turns on
 * the allowed keys, narrows the marks to what was offloaded, tries the other optional keys, times
 * the config against the plain JVM in runs that had no part in choosing it, and at last checks its
 * loops against the JVM.
 */
public final class Tuner {
  /** A config replaces a simpler one only if it is faster by this factor. */
  private static final double MARGIN = 1.05;

  /** {@code when: always} suits only the sizes that were tried, so it has to gain more. */
  private static final double MARGIN_OF_ALWAYS = 1.2;

  /**
   * The profiler adds so little to a run of this length that its time can stand for a plain one.
   */
  private static final long LONG_RUN_NANOS = 15_000_000_000L;

  /**
   * What the user has asked for.
   *
   * @param settings lines for the top level of every config
   * @param mayUseDevice whether the machine may have a device that these settings allow
   * @param allowed the keys that are turned on if they pay
   */
  public record Request(List<String> settings, boolean mayUseDevice, Set<Consent> allowed) {}

  private final Trials trials;
  private final Request request;
  private final List<String> notes = new ArrayList<>();
  private Hotspots hotspots = Hotspots.NONE;

  public Tuner(TunedProgram program, Request request, Consumer<String> progress) {
    this.trials = new Trials(program, progress);
    this.request = request;
  }

  /** Throws if the program fails without the agent. */
  public TuningResult tune() throws IOException {
    hotspots = trials.plain(Trial.Purpose.PROFILE).hotspots();
    if (trials.plainNanos() < LONG_RUN_NANOS) {
      trials.plain(Trial.Purpose.TIME);
    }
    Set<String> hot = new LinkedHashSet<>(hotspots.withHotLoops());
    DraftConfig empty = new DraftConfig(request.settings(), List.of(), List.of());
    if (hot.isEmpty()) {
      return loss(
          empty, List.of(), RunFindings.NONE, "No loop of the program holds any of its time.");
    }
    hot.addAll(hotspots.outermostAround(method -> true));
    TriedConfig wide = explore("marking " + count(hot), empty.withMethods(hot));
    RunFindings findings = wide.run().findings();
    if (wide.run().ending() == TrialResult.Ending.FAILED) {
      return loss(
          empty,
          List.of(),
          findings,
          "The program failed under the agent: " + wide.run().problem());
    }
    KeySearch keys = new KeySearch(trials, hotspots, notes);
    List<String> blocked = keys.blockedSites(findings);
    if (findings.launches().isEmpty() && blocked.isEmpty()) {
      return loss(empty, List.of(), findings, "None of its hot loops was offloaded.");
    }
    // The keys decide which loops are offloaded, and so which methods are worth keeping.
    Set<Consent> allowed = trials.isLive() ? Set.of() : request.allowed();
    TriedConfig keyed = keys.turnOn(allowed, wide);
    int turnedOn = keys.offers().size();
    findings = keyed.run().findings();
    blocked = keys.blockedSites(findings);
    TriedConfig best = narrow(keyed, blocked);
    keys.offerAllBut(allowed, best);
    List<KeySearch.Offer> offers = keys.offers();
    if (offers.size() == turnedOn && !blocked.isEmpty() && !findings.launches().isEmpty()) {
      // No key has a use for the methods that were kept for one.
      best = narrow(keyed, List.of());
    }
    if (best.run().findings().launches().isEmpty()) {
      String why =
          findings.launches().isEmpty()
              ? "With exact results, none of its hot loops was offloaded."
              : "The program was fastest under a config with which no loop was offloaded.";
      return loss(best.config(), offers, findings, why);
    }
    if (request.mayUseDevice() && offers.size() == turnedOn) {
      best = place(best);
    }
    return confirm(best.config(), offers, findings);
  }

  /** Keeps the methods whose loops were offloaded, or might be under a key. */
  private TriedConfig narrow(TriedConfig wide, List<String> blocked) throws IOException {
    RunFindings findings = wide.run().findings();
    Set<String> useful = new LinkedHashSet<>();
    Stream.concat(findings.launches().keySet().stream(), blocked.stream())
        .forEach(site -> useful.add(SiteNames.ofSite(site)));
    Set<String> inner = new LinkedHashSet<>(wide.config().methods());
    inner.removeIf(pattern -> !useful.contains(SiteNames.ofPattern(pattern)));
    Set<String> unsampled = new LinkedHashSet<>(useful);
    inner.forEach(pattern -> unsampled.remove(SiteNames.ofPattern(pattern)));
    inner.addAll(unsampled);

    // Threads keep no data, so only a device has a use for the methods around the loops.
    List<Set<String>> choices = new ArrayList<>();
    if (request.mayUseDevice()) {
      Set<String> enclosed = new LinkedHashSet<>(hotspots.outermostAround(useful::contains));
      enclosed.addAll(inner);
      choices.add(enclosed);
    }
    if (choices.isEmpty() || (blocked.isEmpty() && !choices.get(0).equals(inner))) {
      choices.add(inner);
    }
    TriedConfig best = null;
    for (Set<String> methods : choices) {
      DraftConfig config = wide.config().withMethods(methods);
      boolean isTried = methods.equals(Set.copyOf(wide.config().methods()));
      if (isTried || findings.launches().isEmpty()) {
        TriedConfig same = new TriedConfig(isTried ? wide.config() : config, wide.run());
        best = best == null ? same : best.unlessBeatenBy(same, MARGIN);
      } else if (best == null) {
        best = explore("marking " + count(methods), config);
      } else {
        best = challenge(best, "marking " + count(methods), config, MARGIN);
      }
    }
    return Objects.requireNonNull(best).unlessBeatenBy(wide, MARGIN * MARGIN);
  }

  /** Tries the settings that take the choice between threads and the device from the agent. */
  private TriedConfig place(TriedConfig byAgent) throws IOException {
    TriedConfig best = byAgent;
    if (request.settings().isEmpty()) {
      best =
          challenge(best, "on threads only", best.config().withSetting("backend: threads"), MARGIN);
    }
    // The agent has no estimate of a running program's gain under this setting. And where the
    // device has most of the work already, the setting would only add the loops that do not pay.
    RunFindings findings = byAgent.run().findings();
    if (!trials.isLive() && 2 * findings.deviceNanos() <= findings.launchNanos()) {
      DraftConfig always = byAgent.config().withSetting("when: always");
      best = challenge(best, "offloading every entry", always, MARGIN_OF_ALWAYS);
    }
    return best;
  }

  private TuningResult confirm(DraftConfig config, List<KeySearch.Offer> offers, RunFindings ofWide)
      throws IOException {
    SpeedTest.Result test = trials.compare(null, "with the config", config);
    if (!test.pays()) {
      String time =
          test.after() == Long.MAX_VALUE ? "did not finish" : "took " + Units.time(test.after());
      return loss(
          config,
          offers,
          ofWide,
          "With loops offloaded the program %s, and without them it took %s.%s"
              .formatted(
                  time,
                  Units.time(test.before()),
                  test.after() < test.before() ? " That is no clear gain." : ""));
    }
    TrialResult check = trials.check("checking against the JVM", config);
    if (check.ending() == TrialResult.Ending.FAILED || !check.findings().wrong().isEmpty()) {
      String what =
          check.findings().wrong().isEmpty() ? check.problem() : "" + check.findings().wrong();
      return loss(
          config,
          List.of(),
          ofWide,
          "The check against the JVM failed; please report this: " + what);
    }
    TrialResult last = trials.run("profiling what is left", config, Trial.Purpose.PROFILE);
    // The wide config had the agent look at loops that this one no longer marks.
    Map<String, Refusal> reasons = new HashMap<>(ofWide.reasons());
    reasons.keySet().removeAll(last.findings().launches().keySet());
    reasons.putAll(last.findings().reasons());
    TuningResult.Gain gain = new TuningResult.Gain(test, check, last);
    List<Hotspots.Spot> spots = last.hotspots().spots(reasons, last.findings().launches().keySet());
    return new TuningResult(config, gain, "", offers, hotspots, spots, notes, trials.isLive());
  }

  private TuningResult loss(
      DraftConfig config, List<KeySearch.Offer> offers, RunFindings findings, String why)
      throws IOException {
    if (trials.lastChangedResults()) {
      // The files that the program writes are left as an ordinary run leaves them.
      trials.plain(Trial.Purpose.TIME);
    }
    List<Hotspots.Spot> spots = hotspots.spots(findings.reasons(), findings.launches().keySet());
    return new TuningResult(config, null, why, offers, hotspots, spots, notes, trials.isLive());
  }

  private TriedConfig explore(String label, DraftConfig config) throws IOException {
    return trials.explore(label, config, Long.MAX_VALUE);
  }

  /** Tries another config for only as long as it could still beat the best one by a margin. */
  private TriedConfig challenge(TriedConfig best, String label, DraftConfig other, double margin)
      throws IOException {
    return best.unlessBeatenBy(trials.explore(label, other, best.run().score()), margin);
  }

  private static String count(Set<String> methods) {
    return Units.count(methods.size(), "method", "methods");
  }
}
