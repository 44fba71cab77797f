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
 * Goes from a program to a config that pays. It profiles, marks all that holds the time, narrows
 * that to what was offloaded, tries the optional keys, checks the loops against the JVM, and at
 * last times the config against the plain JVM in runs that had no part in choosing it.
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

  private record Candidate(DraftConfig config, TrialResult run) {}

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
    Candidate wide = explore("marking " + count(hot), empty.withMethods(hot));
    RunFindings findings = wide.run.findings();
    if (wide.run.ending() == TrialResult.Ending.FAILED) {
      return loss(
          empty, List.of(), findings, "The program failed under the agent: " + wide.run.problem());
    }
    KeySearch keys = new KeySearch(trials, hotspots, notes);
    List<String> blocked = keys.blockedSites(findings);
    if (findings.launches().isEmpty() && blocked.isEmpty()) {
      return loss(empty, List.of(), findings, "None of its hot loops was offloaded.");
    }
    Candidate best = narrow(wide, blocked);
    List<KeySearch.Offer> offers = new ArrayList<>(keys.search(best.config, best.run));
    DraftConfig config = best.config;
    if (offers.isEmpty() && !blocked.isEmpty() && !findings.launches().isEmpty()) {
      // No key has a use for the methods that were kept for one.
      best = narrow(wide, List.of());
      config = best.config;
    }
    List<KeySearch.Offer> taken = new ArrayList<>();
    for (KeySearch.Offer offer : offers) {
      if (request.allowed().contains(offer.key().consent()) && !trials.isLive()) {
        config = config.withKey(offer.key());
        taken.add(offer);
      }
    }
    if (taken.isEmpty() && best.run.findings().launches().isEmpty()) {
      return loss(
          config, offers, findings, "With exact results, none of its hot loops was offloaded.");
    }
    if (request.mayUseDevice() && taken.size() == offers.size()) {
      config = place(taken.isEmpty() ? best : explore("with the allowed keys", config)).config;
    }
    return confirm(config, offers, findings);
  }

  /** Keeps the methods whose loops were offloaded, or might be under a key. */
  private Candidate narrow(Candidate wide, List<String> blocked) throws IOException {
    RunFindings findings = wide.run.findings();
    Set<String> useful = new LinkedHashSet<>();
    Stream.concat(findings.launches().keySet().stream(), blocked.stream())
        .forEach(site -> useful.add(SiteNames.ofSite(site)));
    Set<String> inner = new LinkedHashSet<>(wide.config.methods());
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
    Candidate best = null;
    for (Set<String> methods : choices) {
      DraftConfig config = wide.config.withMethods(methods);
      boolean isTried = methods.equals(Set.copyOf(wide.config.methods()));
      Candidate next =
          isTried || findings.launches().isEmpty()
              ? new Candidate(isTried ? wide.config : config, wide.run)
              : explore("marking " + count(methods), config);
      best = best == null ? next : better(best, next, MARGIN);
    }
    return better(Objects.requireNonNull(best), wide, MARGIN * MARGIN);
  }

  /** Tries the settings that take the choice between threads and the device from the agent. */
  private Candidate place(Candidate byAgent) throws IOException {
    Candidate best = byAgent;
    if (request.settings().isEmpty()) {
      best =
          better(
              best,
              challenge("on threads only", best.config.withSetting("backend: threads"), best),
              MARGIN);
    }
    // The agent has no estimate of a running program's gain under this setting.
    if (!trials.isLive()) {
      DraftConfig always = byAgent.config.withSetting("when: always");
      best = better(best, challenge("offloading every entry", always, best), MARGIN_OF_ALWAYS);
    }
    return best;
  }

  private TuningResult confirm(DraftConfig config, List<KeySearch.Offer> offers, RunFindings ofWide)
      throws IOException {
    TrialResult check = trials.run("checking against the JVM", config, Trial.Purpose.VERIFY);
    if (check.ending() == TrialResult.Ending.FAILED || !check.findings().wrong().isEmpty()) {
      String what =
          check.findings().wrong().isEmpty() ? check.problem() : "" + check.findings().wrong();
      return loss(
          config,
          List.of(),
          ofWide,
          "The check against the JVM failed; please report this: " + what);
    }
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

  private Candidate explore(String label, DraftConfig config) throws IOException {
    return new Candidate(config, trials.explore(label, config, Long.MAX_VALUE));
  }

  private Candidate challenge(String label, DraftConfig config, Candidate rival)
      throws IOException {
    return new Candidate(config, trials.explore(label, config, rival.run.score()));
  }

  private static Candidate better(Candidate simpler, Candidate other, double margin) {
    return other.run.score() * margin < simpler.run.score() ? other : simpler;
  }

  private static String count(Set<String> methods) {
    return Units.count(methods.size(), "method", "methods");
  }
}
