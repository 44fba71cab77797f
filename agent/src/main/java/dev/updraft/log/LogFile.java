package dev.updraft.log;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The JSON Lines file. Each event is one write to the system, so that a killed JVM loses nothing. A
 * stream does the writing because an interrupt would close a channel.
 */
final class LogFile {
  private final Path path;
  private final Log warnings;
  private final long start = System.nanoTime();
  private final Instant epoch = Instant.now();
  private volatile @Nullable OutputStream stream;
  private boolean first = true;

  LogFile(Path path, Log warnings) {
    this.path = path;
    this.warnings = warnings;
    try {
      new FileOutputStream(path.toFile()).close();
      // Appending keeps lines whole even if two JVMs were given one name.
      stream = new FileOutputStream(path.toFile(), true);
    } catch (IOException e) {
      giveUp(e);
    }
  }

  boolean isOpen() {
    return stream != null;
  }

  synchronized void write(Event event) {
    OutputStream open = stream;
    if (open == null) {
      return;
    }
    JsonLine line = new JsonLine(System.nanoTime() - start, threadName(), event);
    if (first) {
      // A report lines up the logs of several JVMs by these.
      line.add("pid", ProcessHandle.current().pid());
      line.add("epoch", ChronoUnit.MICROS.between(Instant.EPOCH, epoch));
      first = false;
    }
    try {
      open.write(line.end());
    } catch (IOException e) {
      giveUp(e);
      close();
    }
  }

  synchronized void close() {
    OutputStream open = stream;
    stream = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      giveUp(e);
    }
  }

  private void giveUp(IOException cause) {
    String reason = String.valueOf(cause.getMessage());
    String named = reason.contains(path.toString()) ? reason : path + " (" + reason + ")";
    warnings.warn("cannot write the log " + named + "; the program runs on without it");
  }

  private static String threadName() {
    Thread thread = Thread.currentThread();
    return thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
  }
}
