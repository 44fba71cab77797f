package benchmarks;

import benchmarks.workloads.Suite;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Results as Markdown: a row for each workload, a column for each contender. */
final class Tables {
  private static final double MIB = 1 << 20;

  private Tables() {}

  static String warm(List<Result> results) {
    return table(
        "Warm, ms", results, result -> round(result.warmMillis()) + aside(result, results));
  }

  static String cold(List<Result> results) {
    return table("First call, ms", results, result -> round(result.coldMillis()));
  }

  static String memory(List<Result> results) {
    return table(
        "Peak memory, MiB: process + device",
        results,
        result ->
            figure(result.hostBytes() / MIB)
                + (result.deviceBytes() > 0 ? " + " + round(result.deviceBytes() / MIB) : ""));
  }

  static String growth(List<Result> tenth, List<Result> full) {
    return table(
        "Growth from a tenth of the elements: time, process memory, device memory",
        full,
        large ->
            find(tenth, large.workload(), large.contender())
                .filter(Result::right)
                .map(small -> growth(small, large, full))
                .orElse("failed at a tenth"));
  }

  /** Three significant digits. */
  static String round(double value) {
    return new BigDecimal(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  /** The size that all contenders but the plain JVM were given. */
  static String commonSize(Suite workload, List<Result> results) {
    return results.stream()
        .filter(result -> result.workload() == workload && result.right())
        .reduce((first, second) -> second)
        .map(Result::size)
        .orElse("");
  }

  private static String growth(Result small, Result large, List<Result> full) {
    if (!large.size().equals(commonSize(large.workload(), full))) {
      return "–";
    }
    List<String> ratios = new ArrayList<>();
    ratios.add(ratio(large.warmMillis(), small.warmMillis()));
    ratios.add(ratio((double) large.hostBytes(), (double) small.hostBytes()));
    if (small.deviceBytes() > 0) {
      ratios.add(ratio((double) large.deviceBytes(), (double) small.deviceBytes()));
    }
    return String.join(", ", ratios);
  }

  private static String ratio(double large, double small) {
    return small > 0 ? round(large / small) + "×" : "–";
  }

  private static String figure(double value) {
    return value > 0 ? round(value) : "–";
  }

  private static String aside(Result result, List<Result> results) {
    if (!result.size().equals(commonSize(result.workload(), results))) {
      return " (at " + result.size() + ")";
    }
    if (result.kernelMillis() > 0) {
      return " (kernels " + round(result.kernelMillis()) + ")";
    }
    return result.remark().isEmpty() ? "" : " (" + result.remark() + ")";
  }

  private static String table(String title, List<Result> results, Function<Result, String> cell) {
    List<Contender> columns = results.stream().map(Result::contender).distinct().toList();
    StringBuilder text = new StringBuilder("### " + title + "\n\n");
    text.append(row("Workload | Size", columns, Contender::title));
    text.append(row("--- | ---", columns, column -> "---:"));
    for (Suite workload : results.stream().map(Result::workload).distinct().toList()) {
      text.append(
          row(
              workload + " | " + commonSize(workload, results),
              columns,
              column ->
                  find(results, workload, column)
                      .map(result -> result.right() ? cell.apply(result) : result.remark())
                      .orElse("")));
    }
    return text.toString();
  }

  private static String row(
      String head, List<Contender> columns, Function<Contender, String> cell) {
    return columns.stream()
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + head + " | ", " |\n"));
  }

  private static Optional<Result> find(List<Result> results, Suite workload, Contender contender) {
    return results.stream()
        .filter(result -> result.workload() == workload && result.contender() == contender)
        .findFirst();
  }
}
