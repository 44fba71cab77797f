package dev.updraft.tools.tune;

import dev.updraft.log.Units;
import dev.updraft.tools.report.RunFindings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the tuner found, as a config file and as a summary for the user. */
public final class TuningResult {
  private static final int MOST_SPOTS = 5;

  /**
   * The evidence for a config that pays.
   *
   * @param check the run that compared its loops with the JVM
   * @param last a run with a log and a profile
   */
  record Gain(SpeedTest.Result test, TrialResult check, TrialResult last) {}

  private final DraftConfig config;
  private final @Nullable Gain gain;
  private final String whyNoGain;
  private final List<KeySearch.Offer> offers;
  private final Hotspots before;
  private final List<Hotspots.Spot> spots;
  private final List<String> notes;
  private final boolean estimated;

  TuningResult(
      DraftConfig config,
      @Nullable Gain gain,
      String whyNoGain,
      List<KeySearch.Offer> offers,
      Hotspots before,
      List<Hotspots.Spot> spots,
      List<String> notes,
      boolean estimated) {
    this.config = config;
    this.gain = gain;
    this.whyNoGain = whyNoGain;
    this.offers = offers;
    this.before = before;
    this.spots = spots;
    this.notes = notes;
    this.estimated = estimated;
  }

  public boolean pays() {
    return gain != null;
  }

  /** The file. If nothing pays, it marks no method. */
  public String configText(String subject) {
    ConfigText text = new ConfigText();
    text.comment("", "Written by tune for: " + subject);
    text.comment("", verdict());
    text.blankLine();
    List<ConfigText.Remark> remarks = new ArrayList<>();
    for (KeySearch.Offer offer : offers) {
      remarks.add(new ConfigText.Remark(offer.key(), describe(offer)));
    }
    if (gain == null && offers.isEmpty()) {
      text.write(new DraftConfig(List.of(), List.of(), List.of()), true, List.of(), method -> "");
    } else {
      text.write(config, gain != null, remarks, this::describeMethod);
    }
    text.blankLine();
    Stream.concat(remainingTime().stream(), notes.stream()).forEach(line -> text.comment("", line));
    return text.toString().stripTrailing() + "\n";
  }

  /** The lines for the terminal. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>(List.of(verdict()));
    if (gain != null) {
      lines.add(describeCheck(gain));
    }
    lines.addAll(remainingTime());
    for (KeySearch.Offer offer : offers) {
      String state = gain != null && config.keys().contains(offer.key()) ? "on" : "commented out";
      lines.add("'" + offer.key().describe() + "' is " + state + ". " + describe(offer));
    }
    lines.addAll(notes);
    return lines;
  }

  private String verdict() {
    if (gain == null) {
      return "Nothing pays" + (offers.isEmpty() ? ". " : " without an optional key. ") + whyNoGain;
    }
    SpeedTest.Result test = gain.test;
    String form =
        estimated
            ? "By the agent's own timings, the work of %s takes %s with the config: %s."
            : "Before: %s. After: %s, which is %s ("
                + (test.runs() == 1 ? "one run" : "medians of " + test.runs() + " runs")
                + " each).";
    return form.formatted(
        Units.time(test.before()), Units.time(test.after()), speedUp(test.before(), test.after()));
  }

  private static String describeCheck(Gain gain) {
    Set<String> checked = gain.check.findings().checked();
    Set<String> unchecked = new TreeSet<>(gain.last.findings().launches().keySet());
    unchecked.removeAll(checked);
    if (checked.isEmpty()) {
      return "The check could not compare any offloaded loop with the JVM.";
    }
    String loops = Units.count(checked.size(), "offloaded loop", "offloaded loops");
    String how = gain.check.findings().error() == 0 ? "bit for bit" : "within rounding";
    return "The check found %s to agree with the JVM, %s.".formatted(loops, how)
        + (unchecked.isEmpty() ? "" : " It did not reach " + String.join(", ", unchecked) + ".");
  }

  private List<String> remainingTime() {
    List<String> lines = new ArrayList<>();
    if (gain != null) {
      RunFindings findings = gain.last.findings();
      double whole = Math.max(gain.last.nanos(), findings.launchNanos() + findings.copyNanos());
      double running = findings.launchNanos() / whole;
      double copying = findings.copyNanos() / whole;
      double onJvm = 1 - running - copying;
      lines.add("The remaining time is spent on:");
      lines.add(
          row(
              running,
              "offloaded loops, on " + (findings.deviceNanos() > 0 ? "the device" : "threads")));
      if (copying > 0) {
        lines.add(row(copying, "copies to and from the device"));
      }
      lines.add(
          row(
              onJvm,
              (estimated ? "" : "the JVM's start and ")
                  + "the rest of the program"
                  + (spots.isEmpty() ? "" : ", whose samples lie in:")));
    } else if (!spots.isEmpty()) {
      lines.add("The program's samples lie in:");
    }
    String indent = gain == null ? "" : "    ";
    for (Hotspots.Spot spot : spots.subList(0, Math.min(spots.size(), MOST_SPOTS))) {
      lines.add(
          indent
              + row(spot.share(), spot.name() + (spot.why().isEmpty() ? "" : ": " + spot.why())));
    }
    return lines;
  }

  private String describeMethod(String pattern) {
    double share = before.shareOfMethod(SiteNames.ofPattern(pattern));
    return percent(share) + " of the time without the agent";
  }

  private String describe(KeySearch.Offer offer) {
    String time =
        offer.before() == 0
            ? "Its gain was not measured, because that would change a running program's results."
            : "With it%s: %s in place of %s, %s."
                .formatted(
                    offers.indexOf(offer) == 0 ? "" : " and the keys before it",
                    Units.time(offer.after()),
                    Units.time(offer.before()),
                    speedUp(offer.before(), offer.after()));
    Consent consent = offer.key().consent();
    String part =
        offer.check().ending() == TrialResult.Ending.STOPPED ? "the first part of a run" : "a run";
    String check =
        consent.isPromise()
            ? "It held in " + part + " with this input."
            : String.format(
                Locale.ROOT,
                "In %s, the largest relative error of one loop was %.1e.",
                part,
                offer.check().findings().error());
    return time + " " + consent.risk + " " + check;
  }

  private static String row(double share, String text) {
    return String.format(Locale.ROOT, "%6s  %s", percent(share), text);
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }

  private static String speedUp(long before, long after) {
    return String.format(Locale.ROOT, "%.2f times as fast", (double) before / Math.max(1, after));
  }
}
