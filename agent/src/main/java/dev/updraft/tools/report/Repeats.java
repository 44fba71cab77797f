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

  /**
   * The transfers of one array so far.
   *
   * @param uploads how often the section that was just uploaded has been uploaded
   * @param downloadReason the reason that the log gives for the array's latest download, or empty
   *     if it had none
   */
  record History(long uploads, long bytes, long nanos, String downloadReason) {
    static final History NONE = new History(0, 0, 0, "");
  }

  private static final class Array {
    final Map<String, History> sections = recent(MOST_SECTIONS);
    String downloadReason = "";
  }

  private final Map<Long, Array> arrays = recent(MOST_ARRAYS);

  History add(Event.Transfer transfer) {
    if (transfer.arrayId() == 0) {
      return History.NONE;
    }
    Array array = arrays.computeIfAbsent(transfer.arrayId(), id -> new Array());
    if (!transfer.up()) {
      array.downloadReason = transfer.why();
      return History.NONE;
    }
    History before = array.sections.getOrDefault(transfer.section(), History.NONE);
    History now =
        new History(
            before.uploads + 1,
            before.bytes + transfer.bytes(),
            before.nanos + transfer.nanos(),
            array.downloadReason);
    array.sections.put(transfer.section(), now);
    return now;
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
