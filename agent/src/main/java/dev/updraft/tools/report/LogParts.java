package dev.updraft.tools.report;

import dev.updraft.log.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a log as one sequence of events, beginning with its older part if it has been rotated. */
final class LogParts implements AutoCloseable {
  private final Nesting nesting = new Nesting();
  private final LogReader newer;
  private final @Nullable LogReader older;

  LogParts(Path log) throws IOException {
    Path before = olderPartOf(log);
    newer = new LogReader(log);
    older = before == null ? null : new LogReader(before);
  }

  /** Leaves out each file that is read anyway, as the older part of another. */
  static List<Path> withoutOlderParts(List<Path> logs) throws IOException {
    List<Path> rest = new ArrayList<>();
    List<Path> olderParts = new ArrayList<>();
    for (Path log : logs) {
      olderParts.add(olderPartOf(log));
    }
    for (Path log : logs) {
      if (!Files.isRegularFile(log) || !olderParts.contains(log.toRealPath())) {
        rest.add(log);
      }
    }
    return rest;
  }

  /** The next event, or null after the last. */
  @Nullable LogEntry next() throws IOException {
    LogEntry entry = older == null ? null : older.next();
    entry = entry == null ? newer.next() : entry;
    return entry == null ? null : nesting.exclusive(entry);
  }

  /** The file that holds the latest events. */
  LogReader newest() {
    return newer;
  }

  /** Whether rotation has discarded some events. Known once an event has been read. */
  boolean lacksBeginning() {
    return (older == null ? newer : older).rotations() > 0;
  }

  @Override
  public void close() throws IOException {
    try (newer) {
      if (older != null) {
        older.close();
      }
    }
  }

  /**
   * Finds the older part of a log. It checks that both are from one run, because a file of that
   * name may be left from an earlier run or another tool.
   */
  private static @Nullable Path olderPartOf(Path log) throws IOException {
    if (!Files.isRegularFile(log)) {
      return null;
    }
    Path before = LogFile.olderPart(log.toRealPath());
    try (LogReader newer = new LogReader(log)) {
      if (newer.next() == null || newer.rotations() == 0 || !Files.isRegularFile(before)) {
        return null;
      }
      try (LogReader older = new LogReader(before)) {
        boolean sameRun =
            older.next() != null
                && older.pid() == newer.pid()
                && older.epochMicros() == newer.epochMicros();
        return sameRun ? before : null;
      }
    }
  }
}
