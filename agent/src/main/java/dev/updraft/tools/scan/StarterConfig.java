package dev.updraft.tools.scan;

import dev.updraft.log.Units;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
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
    String doubt = finding.certain() ? "" : ", if the code that it calls allows";
    comment("  ", time + loops + where + depth + doubt);
    out.println("  - method: '" + finding.method().pattern().orElseThrow() + "'");
  }

  private void writeRefused(JfrProfile samples) {
    List<Finding> hot =
        findings.stream()
            .filter(finding -> share(finding) < LEAST_SHARE && !finding.whyRefused().isEmpty())
            .filter(finding -> samples.samplesIn(finding.method()) >= LEAST_SHARE * samples.total())
            .sorted(Comparator.comparingLong(finding -> -samples.samplesIn(finding.method())))
            .toList();
    if (!hot.isEmpty()) {
      out.println();
      comment("", "Hot, but not worth marking by themselves:");
    }
    for (Finding finding : hot) {
      double share = (double) samples.samplesIn(finding.method()) / samples.total();
      comment("", "  " + percent(share) + " " + finding.method() + ": " + finding.whyRefused());
    }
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
