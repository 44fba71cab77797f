package benchmarks;

import benchmarks.workloads.Benchmark;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Results as Markdown: a row for each workload, a column for each contender. */
final class Tables {
  private static final double MIB = 1 << 20;

  private Tables() {}

  static String times(List<Result> results) {
    return table("Time, ms: whole process / first call / warm call", results, Tables::times);
  }

  static String times(Result result) {
    if (!result.right()) {
      return result.remark();
    }
    String aside =
        result.kernelMillis() > 0 ? "kernels " + round(result.kernelMillis()) : result.remark();
    return figures(result.processMillis(), result.firstMillis(), result.warmMillis())
        + (aside.isEmpty() ? "" : " (" + aside + ")");
  }

  static String resources(List<Result> results) {
    return table(
        "Resources: CPU time, ms / peak of the process / of the device / live heap at the end, MiB",
        results,
        result ->
            figures(
                result.first().millis("cpuNanos"),
                result.first().number("hostBytes") / MIB,
                result.deviceBytes() / MIB,
                result.first().number("heapBytes") / MIB));
  }

  static String growth(List<Result> tenth, List<Result> full) {
    return table(
        "Growth from a tenth of the elements: whole process / first call / warm call / peak"
            + " memory of the process / of the device",
        full,
        large ->
            find(tenth, large.workload(), large.contender())
                .filter(Result::right)
                .map(small -> growth(small, large))
                .orElse("no result at a tenth"));
  }

  /** Three significant digits. */
  static String round(double value) {
    return new BigDecimal(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  /** A figure of 0 is not known. */
  static String figures(double... values) {
    return DoubleStream.of(values)
        .mapToObj(value -> value > 0 ? round(value) : "–")
        .collect(Collectors.joining(" / "));
  }

  /** 0 unless both are known. */
  static double ratio(double dividend, double divisor) {
    return divisor > 0 ? dividend / divisor : 0;
  }

  static <T> String row(String head, List<T> columns, Function<T, String> cell) {
    return columns.stream()
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + head + " | ", " |\n"));
  }

  static Optional<Result> find(List<Result> results, Benchmark workload, Contender contender) {
    return results.stream()
        .filter(result -> result.workload().equals(workload) && result.contender() == contender)
        .findFirst();
  }

  private static String growth(Result small, Result large) {
    return figures(
        ratio(large.processMillis(), small.processMillis()),
        ratio(large.firstMillis(), small.firstMillis()),
        ratio(large.warmMillis(), small.warmMillis()),
        ratio(large.first().number("hostBytes"), small.first().number("hostBytes")),
        ratio(large.deviceBytes(), small.deviceBytes()));
  }

  private static String table(String title, List<Result> results, Function<Result, String> cell) {
    List<Contender> columns = results.stream().map(Result::contender).distinct().sorted().toList();
    StringBuilder text = new StringBuilder("### " + title + "\n\n");
    text.append(row("Workload | Size", columns, Contender::title));
    text.append(row("--- | ---", columns, column -> "---:"));
    for (Benchmark workload : results.stream().map(Result::workload).distinct().toList()) {
      text.append(
          row(
              workload + " | " + size(workload, results),
              columns,
              column ->
                  find(results, workload, column)
                      .map(result -> result.right() ? cell.apply(result) : result.remark())
                      .orElse("")));
    }
    return text + "\n";
  }

  private static String size(Benchmark workload, List<Result> results) {
    return results.stream()
        .filter(result -> result.workload().equals(workload) && result.right())
        .map(result -> result.first().text("size"))
        .findFirst()
        .orElse("");
  }
}
