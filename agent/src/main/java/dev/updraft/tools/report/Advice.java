package dev.updraft.tools.report;

import dev.updraft.ir.Refusal;
import dev.updraft.log.Event;
import dev.updraft.log.Totals;
import dev.updraft.log.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Advice on what a user could change, ordered by the time that it might save. */
final class Advice {
  private static final int MOST = 10;
  private static final int MANY_UPLOADS = 3;
  private static final int MANY_LAUNCHES = 1_000;

  /** A launch that is shorter than this is mostly the cost of launching. */
  private static final long SHORT_LAUNCH_NANOS = 100_000;

  /** Advice is left out if it concerns less than this share of the time. */
  private static final double LEAST_SHARE = 0.01;

  /** The names that the agent makes up for variables of classes without debug information. */
  private static final Pattern MADE_UP = Pattern.compile("(local|captured)\\d+");

  private static final Pattern NAME = Pattern.compile("\\p{javaJavaIdentifierPart}+");

  private final LogSummary summary;
  private final List<Tip> tips = new ArrayList<>();

  private Advice(LogSummary summary) {
    this.summary = summary;
  }

  static List<Tip> of(LogSummary summary) {
    Advice advice = new Advice(summary);
    summary.arrays.all().forEach(use -> advice.onArray(use.getKey(), use.getValue()));
    summary.sites.all().forEach(site -> advice.onSite(site.getKey().site(), site.getValue()));
    summary.hints.all().forEach(hint -> advice.onHint(hint.getKey(), hint.getValue().detail));
    advice.onSumsInOrder();
    double least = LEAST_SHARE * Math.max(summary.offloadedNanos(), summary.runNanos());
    List<Tip> ranked =
        advice.tips.stream()
            .filter(tip -> tip.nanos() > 0 && tip.nanos() >= least)
            .sorted(Comparator.comparingLong(Tip::nanos).reversed())
            .limit(MOST)
            .toList();
    return ranked.isEmpty() && summary.totals.launches().count() == 0
        ? List.of(new Tip(0, "", whyNothingRan(summary), ""))
        : ranked;
  }

  private void onArray(Groups.Key use, LogSummary.ArrayTotals totals) {
    Repeats.History history = totals.mostRepeated;
    if (history.uploads() < MANY_UPLOADS) {
      return;
    }
    String array = use.name();
    String fact =
        "%s was uploaded %s times from the same array (%s in %s)"
            .formatted(
                array,
                Units.number(history.uploads()),
                Units.bytes(history.bytes()),
                Units.time(history.nanos()));
    long repeated = history.nanos() - history.nanos() / history.uploads();
    String change = totals.change();
    if (change.endsWith(Event.Transfer.WRITTEN) || change.endsWith(Event.Transfer.MAY_WRITE)) {
      String remedy = ". Mark a method that holds both that code and the loop";
      add(repeated, use.site(), fact + ", and changes: " + change + remedy, "");
    } else if (!change.isEmpty()) {
      // The agent's own reason may go on to suggest a promise that this array would break.
      String why = change.split("; ", 2)[0];
      String remedy = ". Mark a method that holds all its uses, so that it stays on the device";
      add(2 * repeated, use.site(), fact + " and came home in between: " + why + remedy, "");
    } else {
      boolean named = NAME.matcher(array).matches() && !MADE_UP.matcher(array).matches();
      String remedy =
          ": mark a method that holds all its uses. Or, if the host never changes it, declare it"
              + " resident and run once with verify: true";
      add(repeated, use.site(), fact + remedy, named ? "resident: [" + array + "]" : "");
    }
  }

  private void onSite(String site, Totals totals) {
    Totals.Sum launches = totals.launches();
    if (launches.count() == 0) {
      return;
    }
    long each = launches.nanos() / launches.count();
    long loss = launches.nanos() + totals.transferNanos() - totals.originalNanos();
    if (launches.count() >= MANY_LAUNCHES && each < SHORT_LAUNCH_NANOS) {
      String fact =
          "%s launches took %s each, which is mostly the cost of launching: "
              .formatted(Units.number(launches.count()), Units.time(each));
      String remedy =
          totals.originalNanos() == 0
              ? "use when: profitable, which leaves short entries on the JVM"
              : "mark a method whose loop holds these, or see below why that loop stays";
      add(launches.nanos(), site, fact + remedy, "");
    } else if (totals.transferNanos() > 2 * launches.nanos()) {
      String text =
          "copies took %s and the loop %s: keep the arrays on the device between launches, or"
              + " compare with backend: threads";
      add(
          totals.transferNanos() - launches.nanos(),
          site,
          text.formatted(Units.time(totals.transferNanos()), Units.time(launches.nanos())),
          "");
    } else if (totals.isCompared() && 10 * loss > totals.originalNanos()) {
      String text = "it took longer than the original loop would have: take it out of the config";
      add(loss, site, text, "");
    }
  }

  private void onHint(Groups.Key hint, String detail) {
    String key = hint.name();
    if (key.startsWith("private-state")) {
      Set<String> words =
          Set.copyOf(NAME.matcher(detail).results().map(MatchResult::group).toList());
      long copying =
          summary.arrays.all().stream()
              .filter(use -> words.contains(use.getKey().name()))
              .map(use -> use.getValue().totals)
              .filter(
                  totals -> totals.uploads().count() + totals.downloads().count() >= MANY_UPLOADS)
              .mapToLong(Totals::transferNanos)
              .sum();
      add(copying, hint.site(), detail, key);
    } else {
      long running = summary.sites.at(hint.site(), "").launches().nanos();
      add(running, hint.site(), detail + "; '" + key + "' lets the last bits differ", key);
    }
  }

  /** The agent stops timing a loop that it has refused, so all the time on the JVM is at stake. */
  private void onSumsInOrder() {
    List<String> sites =
        summary.refusals.all().stream()
            .map(Map.Entry::getKey)
            .filter(refusal -> refusal.name().equals(Refusal.FLOAT_ORDER))
            .map(Groups.Key::site)
            .toList();
    if (!sites.isEmpty()) {
      String others = sites.size() == 1 ? "" : ", as do " + (sites.size() - 1) + " more loops";
      add(
          summary.runNanos() - summary.offloadedNanos(),
          sites.get(0),
          "it stays on the JVM to keep a sum in order"
              + others
              + "; 'reassociate: true' lets the last bits differ",
          "reassociate: true");
    }
  }

  private void add(long nanos, String site, String text, String key) {
    tips.add(new Tip(nanos, site, text, key));
  }

  private static String whyNothingRan(LogSummary summary) {
    if (summary.totals.fallbacks() > 0) {
      return "Every entry ran the original loop. To see what a back end makes of loops that were"
          + " only too small or too early, run with when=always";
    }
    return summary.refusals.all().isEmpty()
        ? "No marked loop ran long enough to be offloaded. The tune command finds those that do"
        : "No loop could be offloaded, for the reasons that are listed here";
  }
}
