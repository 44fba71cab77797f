package dev.updraft.log;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The JSON Lines file. Each event is one write to the system, so that a killed JVM loses nothing. A
 * stream does the writing because an interrupt would close a channel.
 */
public final class LogFile {
  private final Log warnings;
  private final long start = System.nanoTime();
  private final Instant epoch = Instant.now();
  private Path path;
  private long mostBytes;
  private volatile @Nullable OutputStream stream;
  private long bytes;
  private long rotations;

  /** The file is rotated before it would pass {@code mostBytes}. */
  LogFile(Path path, long mostBytes, Log warnings) {
    this.path = path;
    this.mostBytes = mostBytes;
    this.warnings = warnings;
    try {
      stream = openAtStart();
    } catch (IOException e) {
      giveUp(e);
    }
  }

  /** Where the events are that a log held before it was last rotated. */
  public static Path olderPart(Path log) {
    return log.resolveSibling(log.getFileName() + ".1");
  }

  boolean isOpen() {
    return stream != null;
  }

  synchronized void write(Event event) {
    OutputStream open = stream;
    if (open == null) {
      return;
    }
    long time = System.nanoTime() - start;
    byte[] line = new JsonLine(time, threadName(), event).end();
    if (bytes > 0 && line.length <= mostBytes - bytes) {
      append(open, line);
    } else {
      beginPart(open, new JsonLine(time, threadName(), event));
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

  private FileOutputStream openAtStart() throws IOException {
    Path absolute = path.toAbsolutePath().normalize();
    boolean descriptor = absolute.startsWith("/dev/fd") || absolute.startsWith("/proc");
    boolean device = Path.of("/dev").equals(absolute.getParent());
    if (descriptor || device || (Files.exists(path) && !Files.isRegularFile(path))) {
      // A pipe or standard error is shared with others, and can be neither emptied nor renamed.
      mostBytes = Long.MAX_VALUE;
      return new FileOutputStream(path.toFile(), true);
    }
    while (true) {
      boolean created = !Files.exists(path);
      FileOutputStream opened = new FileOutputStream(path.toFile(), true);
      if (LogOwner.claim(path, opened, created)) {
        new FileOutputStream(path.toFile()).close();
        return opened;
      }
      opened.close();
      path = withProcessId(path);
    }
  }

  /**
   * Writes the first line of a file, after a rotation if one is due. It runs privileged, because
   * the program may have installed a security manager and its frames may be on the stack.
   */
  @SuppressWarnings("removal")
  private void beginPart(OutputStream open, JsonLine first) {
    PrivilegedAction<Boolean> action =
        () -> {
          try {
            OutputStream part = bytes == 0 ? open : rotate(open);
            // A report lines up the logs of several JVMs, and the parts of one, by these.
            first.add("pid", ProcessHandle.current().pid());
            first.add("epoch", epoch.getEpochSecond() * 1_000_000 + epoch.getNano() / 1_000);
            append(part, (rotations > 0 ? first.add("rotations", rotations) : first).end());
          } catch (IOException | SecurityException e) {
            giveUp(e);
          }
          return true;
        };
    AccessController.doPrivileged(action);
  }

  private OutputStream rotate(OutputStream full) throws IOException {
    try (full) {
      if (System.getProperty("os.name", "").startsWith("Windows")) {
        full.close(); // Windows does not rename a file that is open.
      }
      // An operator may have removed the file to make room.
      if (Files.exists(path)) {
        Path real = path.toRealPath();
        Files.move(real, olderPart(real), StandardCopyOption.ATOMIC_MOVE);
      }
      FileOutputStream next = new FileOutputStream(path.toFile(), true);
      stream = next;
      LogOwner.keep(next);
      bytes = 0;
      rotations++;
      return next;
    }
  }

  private void append(OutputStream open, byte[] line) {
    try {
      open.write(line);
      bytes += line.length;
    } catch (IOException e) {
      giveUp(e);
    }
  }

  private void giveUp(Exception cause) {
    String reason = String.valueOf(cause.getMessage());
    String named = reason.contains(path.toString()) ? reason : path + " (" + reason + ")";
    warnings.warn("cannot write the log " + named + "; the program runs on without it");
    close();
  }

  /** Makes {@code run-4711.jsonl} of {@code run.jsonl}. */
  private static Path withProcessId(Path log) {
    String name = String.valueOf(log.getFileName());
    int end = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    long pid = ProcessHandle.current().pid();
    return log.resolveSibling(name.substring(0, end) + "-" + pid + name.substring(end));
  }

  private static String threadName() {
    Thread thread = Thread.currentThread();
    return thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
  }
}
