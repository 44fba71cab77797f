package dev.updraft.report;

import dev.updraft.log.Event;

/**
 * An event as a log holds it.
 *
 * @param end nanoseconds from the start of its JVM's log to the end of the event
 */
record Entry(long end, String thread, Event event) {
  long start() {
    return Math.max(0, end - event.nanos());
  }
}
