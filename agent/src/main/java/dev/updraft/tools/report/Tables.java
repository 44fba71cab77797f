package dev.updraft.tools.report;

import dev.updraft.log.Totals;
import dev.updraft.log.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Lays a summary out in tables, the costliest rows first. */
final class Tables {
  private static final String NOTHING = "-";

  private record Field<R>(String heading, boolean numeric, Function<R, String> cell) {}

  private final int top;

  private Tables(int top) {
    this.top = top;
  }

  /** The tables that have any rows, each with at most {@code top}. */
  static List<Table> of(LogSummary summary, int top) {
    Tables tables = new Tables(top);
    return Stream.of(
            tables.logs(summary.sources.size() > 1 ? summary.sources : List.of()),
            tables.sites(summary.sites.all()),
            tables.arrays(summary.arrays.all()),
            tables.reasons("Entries that ran the original loop", summary.fallbacks, true),
            tables.reasons("Loops that were not offloaded", summary.refusals, false))
        .filter(table -> !table.rows().isEmpty())
        .toList();
  }

  private Table logs(List<LogSource> sources) {
    List<Field<LogSource>> fields = new ArrayList<>();
    fields.add(new Field<>("log", false, LogSource::name));
    fields.addAll(work(LogSource::totals));
    fields.add(new Field<>("on", false, source -> String.join(", ", source.totals().devices())));
    return table("JVMs", sources, source -> time(source.totals()), fields);
  }

  private Table sites(List<Map.Entry<Groups.Key, Totals>> sites) {
    List<Field<Map.Entry<Groups.Key, Totals>>> fields = new ArrayList<>();
    fields.add(new Field<>("site", false, site -> site.getKey().site()));
    fields.addAll(work(Map.Entry::getValue));
    return table("Sites", sites, site -> time(site.getValue()), fields);
  }

  private static <R> List<Field<R>> work(Function<R, Totals> totals) {
    return List.of(
        quantity("launches", totals.andThen(all -> count(all.launches().count()))),
        quantity("running", totals.andThen(all -> time(all.launches().nanos()))),
        quantity(
            "original", totals.andThen(all -> time(all.isCompared() ? all.originalNanos() : 0))),
        quantity("up", totals.andThen(all -> bytes(all.uploads()))),
        quantity("down", totals.andThen(all -> bytes(all.downloads()))),
        quantity("copying", totals.andThen(all -> time(all.transferNanos()))),
        quantity("saved", totals.andThen(all -> bytes(all.saved()))),
        quantity("compiling", totals.andThen(all -> time(all.compiles().nanos()))),
        quantity("fallbacks", totals.andThen(all -> count(all.fallbacks()))));
  }

  private Table arrays(List<Map.Entry<Groups.Key, LogSummary.ArrayTotals>> arrays) {
    Function<Map.Entry<Groups.Key, LogSummary.ArrayTotals>, Totals> totals =
        row -> row.getValue().totals;
    return table(
        "Arrays",
        arrays,
        row -> totals.apply(row).uploads().bytes() + totals.apply(row).downloads().bytes(),
        List.of(
            new Field<>("site", false, row -> row.getKey().site()),
            new Field<>("array", false, row -> row.getKey().name()),
            quantity("uploads", totals.andThen(all -> count(all.uploads().count()))),
            quantity("up", totals.andThen(all -> bytes(all.uploads()))),
            quantity("downloads", totals.andThen(all -> count(all.downloads().count()))),
            quantity("down", totals.andThen(all -> bytes(all.downloads()))),
            quantity("copying", totals.andThen(all -> time(all.transferNanos()))),
            quantity("present", totals.andThen(all -> count(all.saved().count()))),
            quantity("saved", totals.andThen(all -> bytes(all.saved())))));
  }

  private Table reasons(String title, Groups<LogSummary.Reason> reasons, boolean counted) {
    List<Field<Map.Entry<Groups.Key, LogSummary.Reason>>> fields = new ArrayList<>();
    fields.add(new Field<>("site", false, row -> row.getKey().site()));
    fields.add(new Field<>("reason", false, row -> row.getKey().name()));
    if (counted) {
      fields.add(quantity("entries", row -> count(row.getValue().count)));
    }
    fields.add(new Field<>("detail", false, row -> row.getValue().detail));
    return table(title, reasons.all(), row -> row.getValue().count, fields);
  }

  private <R> Table table(String title, List<R> rows, ToLongFunction<R> cost, List<Field<R>> all) {
    List<R> shown =
        rows.stream().sorted(Comparator.comparingLong(cost).reversed()).limit(top).toList();
    List<Field<R>> fields =
        all.stream()
            .filter(field -> !shown.stream().map(field.cell).allMatch(NOTHING::equals))
            .toList();
    return new Table(
        title,
        fields.stream().map(field -> new Table.Column(field.heading, field.numeric)).toList(),
        shown.stream()
            .map(row -> fields.stream().map(field -> field.cell.apply(row)).toList())
            .toList(),
        rows.size() - shown.size());
  }

  private static <R> Field<R> quantity(String heading, Function<R, String> cell) {
    return new Field<>(heading, true, cell);
  }

  private static long time(Totals totals) {
    return totals.launches().nanos() + totals.transferNanos();
  }

  private static String time(long nanos) {
    return nanos == 0 ? NOTHING : Units.time(nanos);
  }

  private static String count(long count) {
    return count == 0 ? NOTHING : Units.number(count);
  }

  private static String bytes(Totals.Sum sum) {
    return sum.count() == 0 ? NOTHING : Units.bytes(sum.bytes());
  }
}
