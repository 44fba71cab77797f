package dev.updraft.tools.report;

import dev.updraft.log.Totals;
import dev.updraft.log.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Advice on what a user could change, ordered by the time that it might save. */
final class Advice {
  private static final int MOST = 10;
  private static final int MANY_UPLOADS = 3;
  private static final int MANY_LAUNCHES = 1_000;
  private static final long SHORT_LAUNCH_NANOS = 30_000;

  private record Tip(long nanosAtStake, String text) {}

  private final List<Tip> tips = new ArrayList<>();

  private Advice() {}

  static List<String> of(LogSummary summary) {
    Advice advice = new Advice();
    summary.arrays.all().forEach(advice::onArray);
    summary.sites.all().forEach(site -> advice.onSite(site.getKey().site(), site.getValue()));
    if (summary.totals.launches().count() == 0) {
      advice.tips.add(new Tip(0, whyNothingRan(summary)));
    }
    return advice.tips.stream()
        .sorted(Comparator.comparingLong(Tip::nanosAtStake).reversed())
        .limit(MOST)
        .map(Tip::text)
        .toList();
  }

  private void onArray(Map.Entry<Groups.Key, LogSummary.ArrayTotals> use) {
    Repeats.History history = use.getValue().mostRepeated;
    if (history.uploads() < MANY_UPLOADS) {
      return;
    }
    String fact =
        "%s: %s was uploaded %s times from the same array (%s in %s)"
            .formatted(
                use.getKey().site(),
                use.getKey().name(),
                Units.number(history.uploads()),
                Units.bytes(history.bytes()),
                Units.time(history.nanos()));
    String remedy =
        history.downloadReason().isEmpty()
            ? ": if it never changes, declare it resident"
            : " and came home in between: " + history.downloadReason();
    tips.add(new Tip(history.nanos(), fact + remedy));
  }

  private void onSite(String site, Totals totals) {
    Totals.Sum launches = totals.launches();
    if (launches.count() >= MANY_LAUNCHES
        && launches.nanos() / launches.count() < SHORT_LAUNCH_NANOS) {
      String text =
          "%s: %s launches took %s each, which is mostly the cost of launching: mark a method whose"
              + " loop holds more work, or use when: profitable";
      String each = Units.time(launches.nanos() / launches.count());
      tips.add(
          new Tip(launches.nanos(), text.formatted(site, Units.number(launches.count()), each)));
    }
    if (launches.count() > 0 && totals.transferNanos() > 2 * launches.nanos()) {
      String text =
          "%s: copies took %s and the loop %s: keep the arrays on the device between launches, or"
              + " compare with backend: threads";
      String copying = Units.time(totals.transferNanos());
      tips.add(
          new Tip(
              totals.transferNanos() - launches.nanos(),
              text.formatted(site, copying, Units.time(launches.nanos()))));
    }
  }

  private static String whyNothingRan(LogSummary summary) {
    if (summary.totals.fallbacks() > 0) {
      return "Every entry ran the original loop. To see what a back end makes of loops that were"
          + " only too small or too early, run with when=always";
    }
    return summary.refusals.all().isEmpty()
        ? "No marked loop ran. With info=true the agent names each method that it finds"
        : "No loop could be offloaded. The explain command gives the reasons without a run";
  }
}
