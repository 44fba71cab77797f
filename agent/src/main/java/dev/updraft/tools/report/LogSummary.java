package dev.updraft.tools.report;

import dev.updraft.log.Event;
import dev.updraft.log.Totals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The sums over the logs of one or more JVMs. */
final class LogSummary {
  private static final Pattern THREADS = Pattern.compile("\\d{1,6} threads");

  /** The traffic of the arrays that one name stood for at one site. */
  static final class ArrayTotals {
    final Totals totals = new Totals();
    Repeats.History mostRepeated = Repeats.History.NONE;
    private Repeats.@Nullable TrackedArray repeated;
    private String otherChange = "";

    void add(Event.Transfer transfer, Repeats.TrackedArray array) {
      totals.add(transfer);
      otherChange = array.change.isEmpty() ? otherChange : array.change;
      Repeats.History history = transfer.up() ? array.uploaded(transfer) : Repeats.History.NONE;
      if (history.uploads() > mostRepeated.uploads()) {
        mostRepeated = history;
        repeated = array;
      }
    }

    /** Why some array under this name is known to change, at any time of the run; or empty. */
    String change() {
      return repeated == null || repeated.change.isEmpty() ? otherChange : repeated.change;
    }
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
  final Groups<Reason> hints = new Groups<>(Reason::new);

  /** The loops that were compared with the JVM. A name that is not empty marks a wrong one. */
  final Groups<Reason> checks = new Groups<>(Reason::new);

  double largestError;
  private int ended;

  LogSummary(List<Path> logs) throws IOException {
    for (Path log : LogParts.withoutOlderParts(logs)) {
      sources.add(read(log));
    }
  }

  /** The time of all launches, waits and copies. */
  long offloadedNanos() {
    return totals.launches().nanos() + totals.transferNanos();
  }

  /** How long the JVMs ran, added up; 0 unless every log is whole. */
  long runNanos() {
    List<LogSource> busy = sources.stream().filter(source -> !source.isEmpty()).toList();
    boolean whole = ended >= busy.size() && busy.stream().noneMatch(LogSource::lacksBeginning);
    return whole ? busy.stream().mapToLong(LogSource::last).sum() : 0;
  }

  /**
   * By how much the launches, with all copies and waits, were shorter than the original loops would
   * have been. A launch whose original was not timed counts as neither gain nor loss.
   */
  long savedNanos() {
    return totals.originalNanos() == 0
        ? 0
        : totals.originalNanos() + totals.uncomparedNanos() - offloadedNanos();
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
        Event event = plausible(entry.event());
        own.add(event);
        add(event, repeats);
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

  /**
   * The original loop is often timed while the JIT or the agent's analysis competes with it, which
   * makes it look slow. So threads are never credited with a larger speed-up than their number.
   */
  private static Event plausible(Event event) {
    if (!(event instanceof Event.Launch launch) || !THREADS.matcher(launch.device()).matches()) {
      return event;
    }
    long most = launch.nanos() * Integer.parseInt(launch.device().split(" ", 2)[0]);
    return launch.timed(launch.nanos(), Math.min(launch.original(), most));
  }

  private void add(Event event, Repeats repeats) {
    totals.add(event);
    String site = event.site();
    boolean isWork = EventCategory.of(event) != null;
    if (isWork || event instanceof Event.Present || event instanceof Event.Fallback) {
      sites.at(site, "").add(event);
    }
    if (event instanceof Event.Transfer transfer) {
      arrays.at(site, transfer.array()).add(transfer, repeats.track(transfer));
    } else if (event instanceof Event.Present present) {
      arrays.at(site, present.array()).totals.add(event);
    } else if (event instanceof Event.Fallback fallback) {
      fallbacks.at(site, fallback.reason()).add(fallback.count(), fallback.detail());
    } else if (event instanceof Event.Refuse refuse) {
      refusals.at(site, refuse.reason()).add(1, refuse.detail());
    } else if (event instanceof Event.Hint hint) {
      hints.at(site, hint.key()).add(1, hint.detail());
    } else if (event instanceof Event.Verify verify) {
      largestError = Math.max(largestError, verify.error());
      checks.at(site, verify.finding().isEmpty() ? "" : "wrong").add(1, verify.finding());
    } else if (event instanceof Event.End) {
      ended++;
    }
  }
}
