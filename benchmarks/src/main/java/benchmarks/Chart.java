package benchmarks;

import benchmarks.workloads.Benchmark;
import java.util.List;
import java.util.Locale;

/** Warm times as an SVG: a line for each workload, a dot for each contender, on a log scale. */
final class Chart {
  private static final List<String> COLOURS =
      List.of(
          "#cc79a7", "#000000", "#999999", "#56b4e9", "#e69f00", "#0072b2", "#009e73", "#d55e00");
  private static final int WIDTH = 1060;
  private static final int LEFT = 150;
  private static final int RIGHT = 40;
  private static final int TOP = 50;
  private static final int LINE = 26;

  private final List<Result> results;
  private final List<Benchmark> workloads;
  private final int lowest;
  private final int highest;
  private final StringBuilder svg = new StringBuilder();

  private Chart(List<Result> all) {
    results = all.stream().filter(result -> result.warmMillis() > 0).toList();
    workloads = results.stream().map(Result::workload).distinct().toList();
    var powers = results.stream().mapToDouble(r -> Math.log10(r.warmMillis())).summaryStatistics();
    lowest = results.isEmpty() ? 0 : (int) Math.floor(powers.getMin());
    highest = results.isEmpty() ? 1 : (int) Math.floor(powers.getMax()) + 1;
  }

  static String of(List<Result> results) {
    return new Chart(results).draw();
  }

  private String draw() {
    int bottom = TOP + LINE * workloads.size();
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif'"
            + " font-size='12'>",
        WIDTH, bottom + 44);
    add("<rect width='100%%' height='100%%' fill='white'/>");
    for (int power = lowest; power <= highest; power++) {
      add("<path d='M%.1f %dV%d' stroke='#ccc'/>", x(power), TOP, bottom);
      text(x(power), bottom + 16, "middle", Tables.round(Math.pow(10, power)));
    }
    text((LEFT + WIDTH) / 2.0, bottom + 36, "middle", "warm time in ms, copies included");
    for (Benchmark workload : workloads) {
      add("<path d='M%d %dH%d' stroke='#eee'/>", LEFT, y(workload), WIDTH - RIGHT);
      text(LEFT - 12, y(workload) + 4, "end", workload.toString());
    }
    int legend = 20;
    for (Contender contender :
        results.stream().map(Result::contender).distinct().sorted().toList()) {
      dot(legend, 22, contender);
      text(legend + 10, 26, "start", contender.title());
      legend += 32 + 6 * contender.title().length();
    }
    for (Result result : results) {
      // Each contender has its own height within the line, so that equal times stay apart.
      int y = y(result.workload()) + 2 * (result.contender().ordinal() - 3);
      dot(x(Math.log10(result.warmMillis())), y, result.contender());
    }
    return svg + "</svg>\n";
  }

  private double x(double power) {
    return LEFT + (power - lowest) / (highest - lowest) * (WIDTH - LEFT - RIGHT);
  }

  private int y(Benchmark workload) {
    return TOP + LINE * workloads.indexOf(workload) + LINE / 2;
  }

  private void dot(double x, int y, Contender contender) {
    add("<circle cx='%.1f' cy='%d' r='4.5' fill='%s'/>", x, y, COLOURS.get(contender.ordinal()));
  }

  private void text(double x, int y, String anchor, String text) {
    add("<text x='%.1f' y='%d' text-anchor='%s'>%s</text>", x, y, anchor, text);
  }

  private void add(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
