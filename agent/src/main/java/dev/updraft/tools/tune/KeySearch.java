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
   * A key that pays.
   *
   * @param before the time without it; 0 if it was not timed
   * @param check the run that compared its loops with the JVM
   */
  record Offer(OptionalKey key, long before, long after, TrialResult check) {}

  private final Trials trials;
  private final Hotspots hotspots;
  private final List<String> notes;

  KeySearch(Trials trials, Hotspots hotspots, List<String> notes) {
    this.trials = trials;
    this.hotspots = hotspots;
    this.notes = notes;
  }

  /** The hot loops that stay on the JVM, and that a key might offload. */
  List<String> blockedSites(RunFindings findings) {
    return Stream.concat(sumsInOrder(findings), indirectStores(findings)).toList();
  }

  /** Tries each key that the runs suggest, and returns those that pay. */
  List<Offer> search(DraftConfig exact, TrialResult ofExact) throws IOException {
    List<Offer> offers = new ArrayList<>();
    DraftConfig config = exact;
    TrialResult latest = ofExact;
    for (Consent consent : Consent.values()) {
      OptionalKey key = suggested(consent, config, latest).orElse(null);
      if (key == null) {
        continue;
      }
      String label = "with " + key.describe();
      DraftConfig keyed = config.withKey(key);
      // Under a promise the check keeps all of the JVM's results, so a false one does no harm.
      TrialResult check = trials.run("checking " + key.describe(), keyed, Trial.Purpose.VERIFY);
      if (!passes(key, check)) {
        continue;
      }
      if (trials.isLive()) {
        offers.add(new Offer(key, 0, 0, check));
        continue;
      }
      TrialResult run = trials.run(label, keyed, Trial.Purpose.LOG);
      if (run.ending() == TrialResult.Ending.FINISHED && !run.findings().launches().isEmpty()) {
        boolean configPays = config != exact || latest.score() < trials.plainNanos();
        SpeedTest.Result test = trials.compare(configPays ? config : null, label, keyed);
        if (test.pays() && test.after() < trials.plainNanos()) {
          offers.add(new Offer(key, test.before(), test.after(), check));
          config = keyed;
          latest = run;
          continue;
        }
      }
      notes.add("'" + key.describe() + "' was tried, and brought no gain.");
    }
    return offers;
  }

  private boolean passes(OptionalKey key, TrialResult check) {
    Map<String, String> wrong = check.findings().wrong();
    if (check.ending() == TrialResult.Ending.FAILED) {
      notes.add("'" + key.describe() + "' was tried, and the program failed.");
      return false;
    }
    if (!wrong.isEmpty()) {
      Map.Entry<String, String> first = wrong.entrySet().iterator().next();
      notes.add(
          "'%s' is not safe here: at %s, %s."
              .formatted(key.describe(), first.getKey(), first.getValue()));
    } else if (check.findings().checked().isEmpty()) {
      notes.add("'" + key.describe() + "' was tried, and offloaded no loop that could be checked.");
    }
    return wrong.isEmpty() && !check.findings().checked().isEmpty();
  }

  private Optional<OptionalKey> suggested(Consent consent, DraftConfig config, TrialResult run) {
    RunFindings findings = run.findings();
    return switch (consent) {
      case REASSOCIATE ->
          Optional.of(OptionalKey.everywhere(consent, "reassociate: true"))
              .filter(
                  key ->
                      sumsInOrder(findings).findAny().isPresent()
                          || tips(run, "reassociate")
                              .anyMatch(tip -> findings.launches().containsKey(tip.site())));
      case SPEC ->
          tips(run, "math").findAny().map(tip -> OptionalKey.everywhere(consent, tip.key()));
      case INDEPENDENT ->
          indirectStores(findings)
              .max(Comparator.comparingDouble(hotspots::shareOfLoop))
              .map(
                  site ->
                      new OptionalKey(consent, Map.of(SiteNames.ofSite(site), independent(site))));
      case PRIVATE_STATE, RESIDENT -> ofMethods(consent, config, tips(run, consent.toString()));
      case FAST ->
          Optional.of(OptionalKey.everywhere(consent, "math: fast"))
              .filter(key -> findings.deviceNanos() >= 4 * LEAST_SHARE * run.nanos());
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
  private static Stream<Tip> tips(TrialResult run, String key) {
    List<Tip> tips =
        run.findings().tips().stream().filter(tip -> tip.key().startsWith(key)).toList();
    long nanos = tips.stream().mapToLong(Tip::nanos).sum();
    return nanos >= LEAST_SHARE * run.nanos() ? tips.stream() : Stream.empty();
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
