package dev.updraft.tools.report;

import dev.updraft.ir.Refusal;
import dev.updraft.log.Totals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the logs of one run say, for a tool that acts on it.
 *
 * @param launches the time of each site's launches, by site
 * @param deviceNanos the time of the launches on a device
 * @param savedNanos by how much the offloaded loops beat the originals, as the agent estimates it
 * @param reasons why loops, or entries of them, stayed on the JVM, by site
 * @param checked the sites that were compared with the JVM
 * @param wrong what that comparison found, by site
 * @param error the largest relative error that it met
 */
public record RunFindings(
    Map<String, Long> launches,
    long deviceNanos,
    long copyNanos,
    long savedNanos,
    Map<String, Refusal> reasons,
    List<Tip> tips,
    Set<String> checked,
    Map<String, String> wrong,
    double error) {
  /** What an empty log says. */
  public static final RunFindings NONE =
      new RunFindings(Map.of(), 0, 0, 0, Map.of(), List.of(), Set.of(), Map.of(), 0);

  public static RunFindings read(List<Path> logs) throws IOException {
    LogSummary summary = new LogSummary(logs);
    Map<String, Long> launches = new LinkedHashMap<>();
    long deviceNanos = 0;
    for (Map.Entry<Groups.Key, Totals> site : summary.sites.all()) {
      Totals.Sum sum = site.getValue().launches();
      if (sum.count() > 0) {
        launches.put(site.getKey().site(), sum.nanos());
        boolean onThreads =
            site.getValue().devices().stream().allMatch(place -> place.startsWith("threads"));
        deviceNanos += onThreads ? 0 : sum.nanos();
      }
    }
    Map<String, Refusal> reasons = new LinkedHashMap<>();
    for (Groups<LogSummary.Reason> group : List.of(summary.refusals, summary.fallbacks)) {
      for (Map.Entry<Groups.Key, LogSummary.Reason> entry : group.all()) {
        Groups.Key key = entry.getKey();
        reasons.putIfAbsent(key.site(), new Refusal(key.name(), entry.getValue().detail));
      }
    }
    Set<String> checked = new LinkedHashSet<>();
    Map<String, String> wrong = new LinkedHashMap<>();
    for (Map.Entry<Groups.Key, LogSummary.Reason> check : summary.checks.all()) {
      checked.add(check.getKey().site());
      if (!check.getKey().name().isEmpty()) {
        wrong.put(check.getKey().site(), check.getValue().detail);
      }
    }
    return new RunFindings(
        launches,
        deviceNanos,
        summary.totals.transferNanos(),
        summary.savedNanos(),
        reasons,
        Advice.of(summary),
        checked,
        wrong,
        summary.largestError);
  }

  /** The time of all launches. */
  public long launchNanos() {
    return launches.values().stream().mapToLong(Long::longValue).sum();
  }
}
