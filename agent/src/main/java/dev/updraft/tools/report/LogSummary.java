package dev.updraft.tools.report;

import dev.updraft.log.Event;
import dev.updraft.log.Totals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The sums over the logs of one or more JVMs. */
final class LogSummary {

  /** The traffic of the arrays that one name stood for at one site. */
  static final class ArrayTotals {
    final Totals totals = new Totals();
    Repeats.History mostRepeated = Repeats.History.NONE;
  }

  /** How often a site ran on the JVM for one reason, with the latest explanation. */
  static final class Reason {
    long count;
    String detail = "";

    void add(long more, String latest) {
      count += more;
      detail = latest;
    }
  }

  final Totals totals = new Totals();
  final List<LogSource> sources = new ArrayList<>();
  final Groups<Totals> sites = new Groups<>(Totals::new);
  final Groups<ArrayTotals> arrays = new Groups<>(ArrayTotals::new);
  final Groups<Reason> fallbacks = new Groups<>(Reason::new);
  final Groups<Reason> refusals = new Groups<>(Reason::new);

  LogSummary(List<Path> logs) throws IOException {
    for (Path log : LogParts.withoutOlderParts(logs)) {
      sources.add(read(log));
    }
  }

  /** How many nanoseconds after the earliest log this one started, by their machines' clocks. */
  long offsetOf(LogSource source) {
    long earliest =
        sources.stream().mapToLong(LogSource::epochMicros).filter(time -> time > 0).min().orElse(0);
    return Math.max(0, source.epochMicros() - earliest) * 1_000;
  }

  private LogSource read(Path log) throws IOException {
    Totals own = new Totals();
    Repeats repeats = new Repeats();
    long first = Long.MAX_VALUE;
    long last = 0;
    try (LogParts reader = new LogParts(log)) {
      for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
        first = Math.min(first, entry.start());
        last = Math.max(last, entry.end());
        own.add(entry.event());
        add(entry.event(), repeats);
      }
      LogReader newest = reader.newest();
      return new LogSource(
          log,
          newest.pid(),
          newest.epochMicros(),
          first,
          last,
          newest.wasCut(),
          reader.lacksBeginning(),
          own);
    }
  }

  private void add(Event event, Repeats repeats) {
    totals.add(event);
    String site = event.site();
    if (event instanceof Event.Refuse refuse) {
      refusals.at(site, refuse.reason()).add(1, refuse.detail());
    } else if (EventCategory.of(event) != null
        || event instanceof Event.Present
        || event instanceof Event.Fallback) {
      sites.at(site, "").add(event);
    }
    if (event instanceof Event.Transfer transfer) {
      ArrayTotals use = arrays.at(site, transfer.array());
      use.totals.add(event);
      Repeats.History history = repeats.add(transfer);
      if (history.uploads() > use.mostRepeated.uploads()) {
        use.mostRepeated = history;
      }
    } else if (event instanceof Event.Present present) {
      arrays.at(site, present.array()).totals.add(event);
    } else if (event instanceof Event.Fallback fallback) {
      fallbacks.at(site, fallback.reason()).add(fallback.count(), fallback.detail());
    }
  }
}
