package dev.updraft.tools.report;

import dev.updraft.log.Totals;
import java.nio.file.Path;

/**
 * One JVM's log, once it has been read.
 *
 * @param pid 0 if the log does not say
 * @param epochMicros when the log started, or 0 if it does not say
 * @param first when its first event started, in nanoseconds since the log did
 * @param last when its last event ended
 * @param lacksBeginning whether rotation has discarded its earliest events
 */
record LogSource(
    Path file,
    long pid,
    long epochMicros,
    long first,
    long last,
    boolean cut,
    boolean lacksBeginning,
    Totals totals) {

  String name() {
    return file + (pid == 0 ? "" : " (process " + pid + ")");
  }

  boolean isEmpty() {
    return first > last;
  }
}
