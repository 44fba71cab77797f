package dev.updraft.tools.report;

import dev.updraft.log.Event;
import dev.updraft.log.Units;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One log's events as bars. Events that start within the same thousandth of the time share one. */
final class Timeline {
  private static final int COLUMNS = 1_000;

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

  private final Map<EventCategory, Bar[]> barsByCategory = new EnumMap<>(EventCategory.class);

  Timeline(LogSource source, long offset, Span span) throws IOException {
    try (LogParts reader = new LogParts(source.file())) {
      for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
        EventCategory category = EventCategory.of(entry.event());
        if (category != null) {
          Event event = entry.event();
          Bar bar = new Bar(offset + entry.start(), offset + entry.end(), event.nanos(), 1, event);
          Bar[] columns = barsByCategory.computeIfAbsent(category, unused -> new Bar[COLUMNS + 1]);
          int column = (int) (span.position(bar.start) * COLUMNS);
          columns[column] = columns[column] == null ? bar : columns[column].plus(bar);
        }
      }
    }
  }

  List<Bar> bars(EventCategory category) {
    return Arrays.stream(barsByCategory.getOrDefault(category, new Bar[0]))
        .filter(Objects::nonNull)
        .toList();
  }
}
