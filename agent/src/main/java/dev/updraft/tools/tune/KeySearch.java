package dev.updraft.tools.tune;

import dev.updraft.ir.Refusal;
import dev.updraft.tools.report.RunFindings;
import dev.updraft.tools.report.Tip;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tries the keys that may change results, each on top of those that have paid before it. */
final class KeySearch {
  /** A key is tried only for loops or copies that take this share of the time. */
  private static final double LEAST_SHARE = 0.05;

  /**
   * A store through an index array, which only may repeat. Any other dependence is surely there.
   */
  private static final Pattern INDIRECT = Pattern.compile("[^ ]*\\[[^\\] ]*\\[.* may be .*");

  /**
   * Two runs that differ by less than this factor may do so by chance, or because of their logs.
   */
  private static final double CLEAR_GAIN = 1.3;

  private static final String FAILED = "was tried, and the program failed";

  /**
   * A key that pays.
   *
   * @param before the time without it; 0 if it was not timed
   * @param check the run that compared its loops with the JVM
   */
  record Offer(OptionalKey key, long before, long after, TrialResult check) {}

  private final Trials trials;
  private final Hotspots hotspots;
  private final List<String> notes;
  private final List<Offer> offers = new ArrayList<>();

  KeySearch(Trials trials, Hotspots hotspots, List<String> notes) {
    this.trials = trials;
    this.hotspots = hotspots;
    this.notes = notes;
  }

  /** The hot loops that stay on the JVM, and that a key might offload. */
  List<String> blockedSites(RunFindings findings) {
    return Stream.concat(sumsInOrder(findings), indirectStores(findings)).toList();
  }

  /**
   * Tries the keys that the user has allowed, and returns the config with those that gain. The
   * tuner's last comparison is the evidence for the whole config.
   */
  TriedConfig turnOn(Set<Consent> allowed, TriedConfig exact) throws IOException {
    TriedConfig best = exact;
    for (Consent consent : Consent.values()) {
      if (allowed.contains(consent)) {
        best = tryKey(consent, best, true);
      }
    }
    return best;
  }

  /** Tries the other keys. Each gets a comparison of its own, since no later run will have it. */
  void offerAllBut(Set<Consent> allowed, TriedConfig chosen) throws IOException {
    TriedConfig best = chosen;
    for (Consent consent : Consent.values()) {
      if (!allowed.contains(consent)) {
        best = tryKey(consent, best, false);
      }
    }
  }

  /** The keys that have paid, in the order in which they were added. */
  List<Offer> offers() {
    return List.copyOf(offers);
  }

  /** Returns the config with the key if the log suggests it and it pays, and else the same one. */
  private TriedConfig tryKey(Consent consent, TriedConfig without, boolean isAllowed)
      throws IOException {
    OptionalKey key = suggested(consent, without, isAllowed ? 0 : LEAST_SHARE).orElse(null);
    if (key == null) {
      return without;
    }
    DraftConfig keyed = without.config().withKey(key);
    // Under a promise the check keeps all of the JVM's results, so a false one does no harm.
    TrialResult check = consent.isPromise() || trials.isLive() ? check(key, keyed) : null;
    if (check != null && !passes(key, check)) {
      return without;
    }
    if (check != null && trials.isLive()) {
      offers.add(new Offer(key, 0, 0, check));
      return without;
    }
    String label = "with " + key.describe();
    // A config that is yet to be narrowed may be slower than the plain JVM even with its keys.
    boolean isRival = without.run().score() < (isAllowed ? Long.MAX_VALUE : trials.plainNanos());
    long before = isRival ? without.run().score() : trials.plainNanos();
    TriedConfig with = trials.explore(label, keyed, (long) (before * (isAllowed ? CLEAR_GAIN : 1)));
    long after = with.run().score();
    double gain = with.run().findings().launches().isEmpty() ? 0 : (double) before / after;
    boolean pays = isAllowed && gain >= CLEAR_GAIN;
    if (!pays && gain >= (isAllowed ? 1 / CLEAR_GAIN : SpeedTest.LEAST_GAIN)) {
      SpeedTest.Result test = trials.compare(isRival ? without.config() : null, label, keyed);
      before = test.before();
      after = test.after();
      pays =
          isAllowed
              ? before >= SpeedTest.LEAST_GAIN * after
              : test.pays() && after < trials.plainNanos();
    }
    if (!pays) {
      boolean failed = with.run().ending() == TrialResult.Ending.FAILED;
      note(key, failed ? FAILED : "was tried, and brought no gain");
      return without;
    }
    if (check == null) {
      check = check(key, keyed);
      if (!passes(key, check)) {
        return without;
      }
    }
    offers.add(new Offer(key, before, after, check));
    return with;
  }

  private TrialResult check(OptionalKey key, DraftConfig keyed) throws IOException {
    return trials.check("checking " + key.describe(), keyed);
  }

  private void note(OptionalKey key, String outcome) {
    notes.add("'" + key.describe() + "' " + outcome + ".");
  }

  private boolean passes(OptionalKey key, TrialResult check) {
    Map<String, String> wrong = check.findings().wrong();
    if (check.ending() == TrialResult.Ending.FAILED) {
      note(key, FAILED);
      return false;
    }
    if (!wrong.isEmpty()) {
      Map.Entry<String, String> first = wrong.entrySet().iterator().next();
      note(key, "is not safe here: at " + first.getKey() + ", " + first.getValue());
    } else if (check.findings().checked().isEmpty()) {
      note(key, "was tried, and offloaded no loop that could be checked");
    }
    return wrong.isEmpty() && !check.findings().checked().isEmpty();
  }

  /**
   * The key, if the log of a config's run suggests it.
   *
   * @param share the part of the run's time that the report's advice must concern
   */
  private Optional<OptionalKey> suggested(Consent consent, TriedConfig tried, double share) {
    TrialResult run = tried.run();
    RunFindings findings = run.findings();
    return switch (consent) {
      case REASSOCIATE ->
          Optional.of(OptionalKey.everywhere(consent, "reassociate: true"))
              .filter(
                  key ->
                      sumsInOrder(findings).findAny().isPresent()
                          || tips(run, "reassociate", share)
                              .anyMatch(tip -> findings.launches().containsKey(tip.site())));
      case SPEC ->
          tips(run, "math", share).findAny().map(tip -> OptionalKey.everywhere(consent, tip.key()));
      case INDEPENDENT ->
          indirectStores(findings)
              .max(Comparator.comparingDouble(hotspots::shareOfLoop))
              .map(
                  site ->
                      new OptionalKey(consent, Map.of(SiteNames.ofSite(site), independent(site))));
      case PRIVATE_STATE, RESIDENT ->
          ofMethods(consent, tried.config(), tips(run, consent.toString(), share));
      case FAST ->
          Optional.of(OptionalKey.everywhere(consent, "math: fast"))
              .filter(key -> findings.deviceNanos() > 4 * share * run.nanos());
    };
  }

  private static String independent(String site) {
    String label = site.substring(SiteNames.ofSite(site).length());
    String place = (label.startsWith("@") ? "index: " : "line: ") + label.substring(1);
    return "loops: [{" + place + ", independent: true}]";
  }

  /** One key from the advice on marked methods. The arrays of one method share a list. */
  private static Optional<OptionalKey> ofMethods(
      Consent consent, DraftConfig config, Stream<Tip> tips) {
    Map<String, Set<String>> byMethod = new TreeMap<>();
    tips.forEach(
        tip ->
            byMethod
                .computeIfAbsent(SiteNames.ofSite(tip.site()), method -> new TreeSet<>())
                .add(tip.key()));
    byMethod.keySet().retainAll(config.methods().stream().map(SiteNames::ofPattern).toList());
    Map<String, String> lines = new TreeMap<>();
    byMethod.forEach(
        (method, keys) -> lines.put(method, String.join("", keys).replace("]resident: [", ", ")));
    return lines.isEmpty() ? Optional.empty() : Optional.of(new OptionalKey(consent, lines));
  }

  /** The report's advice for a key, if all of it together is worth a trial. */
  private static Stream<Tip> tips(TrialResult run, String key, double share) {
    List<Tip> tips =
        run.findings().tips().stream().filter(tip -> tip.key().startsWith(key)).toList();
    long nanos = tips.stream().mapToLong(Tip::nanos).sum();
    return nanos >= share * run.nanos() ? tips.stream() : Stream.empty();
  }

  private Stream<String> sumsInOrder(RunFindings findings) {
    return hotRefusals(findings, why -> why.reason().equals(Refusal.FLOAT_ORDER));
  }

  private Stream<String> indirectStores(RunFindings findings) {
    return hotRefusals(
        findings,
        why -> why.reason().equals(Refusal.DEPENDENCE) && INDIRECT.matcher(why.detail()).matches());
  }

  /** Short loops count too, because each that stays may bring all the data home. */
  private Stream<String> hotRefusals(RunFindings findings, Predicate<Refusal> test) {
    return findings.reasons().entrySet().stream()
        .filter(refusal -> test.test(refusal.getValue()))
        .map(Map.Entry::getKey)
        .filter(site -> hotspots.shareOfMethod(SiteNames.ofSite(site)) >= LEAST_SHARE);
  }
}
