package dev.updraft.tools.report;

import dev.updraft.log.Event;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Subtracts from a launch's time the copies and waits within it, so that they are counted only
 * once.
 */
final class Nesting {
  private static final int MOST_REMEMBERED = 256;

  private final Deque<LogEntry> recent = new ArrayDeque<>();

  LogEntry exclusive(LogEntry entry) {
    if (entry.event() instanceof Event.Transfer || entry.event() instanceof Event.Wait) {
      recent.addFirst(entry);
      if (recent.size() > MOST_REMEMBERED) {
        recent.removeLast();
      }
    }
    if (!(entry.event() instanceof Event.Launch launch)) {
      return entry;
    }
    long nanos = launch.nanos();
    for (LogEntry earlier : recent) {
      if (earlier.end() <= entry.start()) {
        break;
      }
      if (earlier.thread().equals(entry.thread())) {
        nanos -= earlier.end() - Math.max(earlier.start(), entry.start());
      }
    }
    return new LogEntry(
        entry.end(), entry.thread(), launch.timed(Math.max(0, nanos), launch.original()));
  }
}
