package dev.updraft.tools.scan;

import dev.updraft.log.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ranks a scan's findings, and writes them as a config with comments. */
final class StarterConfig {
  /** Below this share of the samples, a method is not worth a line. */
  private static final double LEAST_SHARE = 0.01;

  private final List<Finding> findings;
  private final @Nullable JfrProfile profile;
  private final PrintWriter out;

  StarterConfig(List<Finding> findings, @Nullable JfrProfile profile, PrintWriter out) {
    this.findings = findings;
    this.profile = profile;
    this.out = out;
  }

  /** Returns how many methods it marked. */
  int write(int top) {
    List<Finding> ranked =
        findings.stream()
            .filter(finding -> finding.offloadable() && finding.method().pattern().isPresent())
            .filter(finding -> profile == null || share(finding) >= LEAST_SHARE)
            .sorted(
                Comparator.comparingDouble(this::share)
                    .thenComparing(Finding::certain)
                    .thenComparingInt(Finding::depth)
                    .thenComparingInt(Finding::size)
                    .reversed()
                    .thenComparing(finding -> finding.method().toString()))
            .toList();
    writeHeading();
    ranked.stream().limit(top).forEach(this::writeEntry);
    if (ranked.isEmpty()) {
      comment("  ", "No method with a loop to offload was found.");
    } else if (ranked.size() > top) {
      comment("  ", "And " + Units.number(ranked.size() - top) + " more; --top shows them.");
    }
    if (profile != null) {
      writeRefused(profile);
    }
    return Math.min(top, ranked.size());
  }

  private void writeHeading() {
    comment("", "Run with: java -javaagent:updraft-agent.jar=THIS-FILE ...");
    comment(
        "",
        profile == null
            ? "The deepest loop nests come first. Scan with --profile to rank by time instead."
            : "The hottest methods come first, by " + Units.number(profile.total()) + " samples.");
    out.println();
    out.println("info: true        # say what became of each loop, on standard error");
    out.println("# log: run.jsonl  # record each launch and copy, for the report command");
    out.println("# verify: true    # also run each loop on the JVM, and compare");
    out.println();
    out.println("offload:");
  }

  private void writeEntry(Finding finding) {
    String lines = finding.starts().stream().map(String::valueOf).collect(Collectors.joining(", "));
    boolean one = finding.starts().size() == 1;
    String loops = one ? "a loop" : finding.starts().size() + " loops";
    String where = finding.starts().contains(0) ? "" : (one ? " at line " : " at lines ") + lines;
    String depth = finding.depth() > 1 ? ", " + finding.depth() + " deep" : "";
    String time = profile == null ? "" : percent(share(finding)) + " of the samples in ";
    String doubt = finding.certain() ? "" : ", if its objects and sizes allow";
    comment("  ", time + loops + where + depth + doubt);
    out.println("  - method: '" + finding.method().pattern().orElseThrow() + "'");
  }

  /**
   * Lists the hot loops that stay. Of a nest, the reason is that of the innermost loop that holds
   * most of its time, since the loops around that one stay because of it.
   */
  private void writeRefused(JfrProfile samples) {
    record Hot(double share, String text) {}
    List<Hot> hot = new ArrayList<>();
    for (Finding finding : findings) {
      ToLongFunction<Finding.RefusedLoop> time =
          loop -> samples.samplesAt(finding.method(), without(loop.lines(), finding.lines()));
      for (Finding.RefusedLoop loop : finding.refused()) {
        double share = (double) time.applyAsLong(loop) / samples.total();
        boolean isInnermost =
            finding.refused().stream()
                .dropWhile(other -> other != loop)
                .skip(1)
                .filter(inner -> loop.lines().containsAll(inner.lines()))
                .noneMatch(inner -> 2 * time.applyAsLong(inner) > time.applyAsLong(loop));
        if (share >= LEAST_SHARE && isInnermost && isOwnWork(finding, loop, samples)) {
          String where = loop.start() == 0 ? "" : ", line " + loop.start();
          hot.add(new Hot(share, finding.method() + where + ": " + loop.why()));
        }
      }
    }
    if (!hot.isEmpty()) {
      out.println();
      comment("", "Hot loops that stay on the JVM:");
    }
    hot.sort(Comparator.comparingDouble(Hot::share).reversed());
    hot.forEach(loop -> comment("", "  " + percent(loop.share()) + " " + loop.text()));
  }

  /** Whether a loop's time is not merely that of loops in the methods that it calls. */
  private boolean isOwnWork(Finding finding, Finding.RefusedLoop loop, JfrProfile samples) {
    Map<ScannedMethod, Set<Integer>> inLoops = new HashMap<>();
    for (Finding other : findings) {
      Set<Integer> lines = new HashSet<>(other.lines());
      other.refused().forEach(refused -> lines.addAll(refused.lines()));
      inLoops.put(other.method(), lines);
    }
    long own =
        samples.samplesWhere(
            stack ->
                stack.stream()
                    .filter(at -> inLoops.getOrDefault(at.method(), Set.of()).contains(at.line()))
                    .findFirst()
                    .filter(at -> at.method().equals(finding.method()))
                    .filter(at -> loop.lines().contains(at.line()))
                    .isPresent());
    return own >= LEAST_SHARE * samples.total();
  }

  private static Set<Integer> without(Set<Integer> lines, Set<Integer> others) {
    Set<Integer> rest = new HashSet<>(lines);
    rest.removeAll(others);
    return rest;
  }

  private double share(Finding finding) {
    return profile == null
        ? 0
        : (double) profile.samplesAt(finding.method(), finding.lines()) / profile.total();
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.0f%%", 100 * share);
  }

  /**
   * Writes a comment. It replaces control characters, so that a name from a class file cannot end
   * the comment.
   */
  private void comment(String indent, String text) {
    out.println(indent + "# " + text.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?"));
  }
}
