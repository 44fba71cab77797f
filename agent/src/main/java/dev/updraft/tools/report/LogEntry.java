package dev.updraft.tools.report;

import dev.updraft.log.Event;

/**
 * An event as a log holds it.
 *
 * @param end nanoseconds from the start of its JVM's log to the end of the event
 */
record LogEntry(long end, String thread, Event event) {
  long start() {
    return Math.max(0, end - event.nanos());
  }
}
