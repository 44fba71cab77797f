package benchmarks;

import benchmarks.workloads.Benchmark;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** How many times as fast the agent's defaults are as the best of each kind of rival. */
final class SpeedUps {
  /** The plain JVM counts as Java by hand too, since leaving the code alone may be best. */
  private static final List<Rivals> RIVALS =
      List.of(
          new Rivals("over the plain JVM", one -> one == Contender.PLAIN, false),
          new Rivals("over the best Java by hand", Contender::isJavaByHand, true),
          new Rivals("over the best forced back end", Contender::isForced, false));

  private static final List<ToDoubleFunction<Result>> TIMES =
      List.of(Result::processMillis, Result::firstMillis, Result::warmMillis);

  private record Rivals(String title, Predicate<Contender> members, boolean withPlain) {
    boolean include(Contender contender) {
      return members.test(contender) || (withPlain && contender == Contender.PLAIN);
    }
  }

  private final List<Result> results;
  private final List<Result> defaults;

  private SpeedUps(List<Result> results) {
    this.results = results;
    defaults = results.stream().filter(one -> one.contender() == Contender.DEFAULTS).toList();
  }

  /** Empty if there is nothing to compare. */
  static String table(List<Result> results) {
    return new SpeedUps(results).table();
  }

  private String table() {
    List<Rivals> columns =
        RIVALS.stream()
            .filter(rivals -> results.stream().map(Result::contender).anyMatch(rivals.members()))
            .toList();
    if (columns.isEmpty() || defaults.isEmpty()) {
      return "";
    }
    StringBuilder text =
        new StringBuilder(
            "### Speed-up of the defaults: whole process / first call / warm call\n\n");
    text.append(Tables.row("Workload", columns, Rivals::title));
    text.append(Tables.row("---", columns, rivals -> "---:"));
    for (Result own : defaults) {
      text.append(
          Tables.row(
              own.workload().name(),
              columns,
              rivals -> own.right() ? cell(time -> speedUp(own, rivals, time)) : own.remark()));
    }
    text.append(
        Tables.row(
            "Geometric mean of the figures above",
            columns,
            rivals -> cell(time -> mean(rivals, time))));
    return text + "\n";
  }

  private static String cell(ToDoubleFunction<ToDoubleFunction<Result>> figure) {
    return Tables.figures(TIMES.stream().mapToDouble(figure).toArray());
  }

  /** 0 if the defaults failed or ran out of time anywhere, since that row would be their worst. */
  private double mean(Rivals rivals, ToDoubleFunction<Result> time) {
    if (!defaults.stream().allMatch(Result::right)) {
      return 0;
    }
    var logarithm =
        defaults.stream()
            .mapToDouble(own -> speedUp(own, rivals, time))
            .filter(ratio -> ratio > 0)
            .map(Math::log)
            .average();
    return logarithm.isPresent() ? Math.exp(logarithm.getAsDouble()) : 0;
  }

  private double speedUp(Result own, Rivals rivals, ToDoubleFunction<Result> time) {
    return Tables.ratio(best(own.workload(), rivals, time), time.applyAsDouble(own));
  }

  /** 0 if a member ran but lacks this time, since the best of the rest would flatter the agent. */
  private double best(Benchmark workload, Rivals rivals, ToDoubleFunction<Result> time) {
    return results.stream()
        .filter(one -> one.workload().equals(workload) && rivals.include(one.contender()))
        .filter(
            one ->
                time.applyAsDouble(one) > 0
                    || (one.right() && rivals.members().test(one.contender())))
        .mapToDouble(time)
        .min()
        .orElse(0);
  }
}
