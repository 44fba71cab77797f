package dev.updraft.tools.report;

import dev.updraft.log.Event;
import dev.updraft.log.Units;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One log's events as bars. Where they are too many, those that start close together share one. */
final class Timeline {

  /** The stretch of time that all timelines of a page show. */
  record Span(long start, long end) {
    long length() {
      return Math.max(1, end - start);
    }

    /** Where a moment lies, from 0 to 1. */
    double position(long time) {
      return Math.min(1, Math.max(0, (double) (time - start) / length()));
    }
  }

  /** One event, or several that are too close to tell apart. */
  record Bar(long start, long end, long busy, long count, Event first) {
    Bar plus(Bar other) {
      return new Bar(
          Math.min(start, other.start),
          Math.max(end, other.end),
          busy + other.busy,
          count + other.count,
          first);
    }

    String describe() {
      String what = first.site();
      if (first instanceof Event.Transfer transfer) {
        what +=
            ", %s, %s: %s"
                .formatted(transfer.section(), Units.bytes(transfer.bytes()), transfer.why());
      } else if (first instanceof Event.Wait) {
        what += ", waiting for its queued kernels";
      } else if (first instanceof Event.Launch launch) {
        what +=
            ", %s iterations on %s".formatted(Units.number(launch.iterations()), launch.device());
      }
      return count == 1
          ? Units.time(busy) + ": " + what
          : Units.number(count) + " events in " + Units.time(busy) + ", the first: " + what;
    }
  }

  private final Map<EventCategory, Map<Long, Bar>> barsByCategory =
      new EnumMap<>(EventCategory.class);

  /** Reads a log. Each row gets at most {@code mostBars}, which bounds the size of the page. */
  Timeline(LogSource source, long offset, int mostBars) throws IOException {
    Map<EventCategory, Integer> shifts = new EnumMap<>(EventCategory.class);
    try (LogParts reader = new LogParts(source.file())) {
      for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
        EventCategory category = EventCategory.of(entry.event());
        if (category != null) {
          Event event = entry.event();
          Bar bar = new Bar(offset + entry.start(), offset + entry.end(), event.nanos(), 1, event);
          Map<Long, Bar> row = barsByCategory.computeIfAbsent(category, unused -> new TreeMap<>());
          row.merge(bar.start >> shifts.getOrDefault(category, 0), bar, Bar::plus);
          while (row.size() > mostBars) {
            List<Bar> finer = List.copyOf(row.values());
            int shift = shifts.merge(category, 1, Integer::sum);
            row.clear();
            finer.forEach(one -> row.merge(one.start >> shift, one, Bar::plus));
          }
        }
      }
    }
  }

  List<Bar> bars(EventCategory category) {
    return List.copyOf(barsByCategory.getOrDefault(category, Map.of()).values());
  }
}
