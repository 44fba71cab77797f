package dev.updraft.tools.report;

import dev.updraft.log.Event;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Tracks the most recently transferred arrays of one JVM, to find data that is uploaded repeatedly.
 */
final class Repeats {
  private static final int MOST_ARRAYS = 4_096;
  private static final int MOST_SECTIONS = 16;

  /** The uploads of one section of one array so far. */
  record History(long uploads, long bytes, long nanos) {
    static final History NONE = new History(0, 0, 0);
  }

  /** What is known of one array, under whichever names and at whichever sites it has moved. */
  static final class TrackedArray {
    private final Map<String, History> sections = recent(MOST_SECTIONS);

    /** The log's reason for the latest transfer that shows the array to change, or empty. */
    String change = "";

    /** Counts an upload, and returns the history of its section. */
    History uploaded(Event.Transfer upload) {
      History before = sections.getOrDefault(upload.section(), History.NONE);
      History now =
          new History(
              before.uploads + 1, before.bytes + upload.bytes(), before.nanos + upload.nanos());
      sections.put(upload.section(), now);
      return now;
    }
  }

  private final Map<Long, TrackedArray> arrays = recent(MOST_ARRAYS);

  /** The array of a transfer. Only a kernel's stores are downloaded, so a download is a change. */
  TrackedArray track(Event.Transfer transfer) {
    TrackedArray array =
        transfer.arrayId() == 0
            ? new TrackedArray()
            : arrays.computeIfAbsent(transfer.arrayId(), id -> new TrackedArray());
    if (!transfer.up() || transfer.isOfWrittenArray()) {
      array.change = transfer.why();
    }
    return array;
  }

  private static <K, V> Map<K, V> recent(int most) {
    return new LinkedHashMap<>(2, 0.75f, true) {
      @Override
      protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > most;
      }
    };
  }
}
