package dev.updraft.tools.tune;

import dev.updraft.log.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The temporary files and the processes of a tuning. Closing ends the processes and deletes the
 * files, and so does Ctrl-C.
 */
public final class TrialFiles implements AutoCloseable {
  /** A process gets this long to run its shutdown hooks before it is killed. */
  private static final int GRACE_SECONDS = 3;

  /** Something that must not begin, or be left half done, once the cleaning up has begun. */
  interface Step<T> {
    T run() throws IOException;
  }

  private final Path folder = Files.createTempDirectory("updraft-tune-");
  private final Set<ProcessHandle> processes = new HashSet<>();
  private @Nullable Step<?> undo;
  private int trials;
  private boolean closed;

  public TrialFiles() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "updraft-tune-exit"));
  }

  /** Writes a file whole or not at all. */
  public void save(Path file, String text, boolean replace) throws IOException {
    unlessClosed(
        () -> {
          Path partial = file.resolveSibling("." + file.getFileName() + "." + folder.getFileName());
          try {
            Files.writeString(partial, text);
            return replace
                ? Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE)
                : Files.move(partial, file);
          } catch (FileAlreadyExistsException e) {
            throw new IOException(
                file + " has appeared meanwhile, and was kept. The config is:\n" + text, e);
          } finally {
            Files.deleteIfExists(partial);
          }
        });
  }

  /** A new folder for one run, which holds the settings of the profiler and the trial's config. */
  Path prepare(Trial trial) throws IOException {
    return unlessClosed(
        () -> {
          deleteAll(folder.resolve(Integer.toString(trials)));
          Path own = Files.createDirectory(folder.resolve(Integer.toString(++trials)));
          try (InputStream in = TrialFiles.class.getResourceAsStream("profile.jfc")) {
            Files.copy(Objects.requireNonNull(in), own.resolve("profile.jfc"));
          }
          DraftConfig config = trial.config();
          if (config != null) {
            Files.writeString(own.resolve("offload.yaml"), config.text());
          }
          return own;
        });
  }

  /** The agent's options for a trial whose files lie in a folder. */
  static String agentOptions(Path own, boolean logs, Trial trial) {
    return own.resolve("offload.yaml")
        + (logs ? ",log=" + own.resolve("run-%p.jsonl") : "")
        + (trial.purpose() == Trial.Purpose.VERIFY ? ",verify=true" : "");
  }

  /** The files of a run that are not empty and whose names have this ending. */
  static List<Path> written(Path own, String ending) throws IOException {
    try (Stream<Path> files = Files.list(own)) {
      return files
          .filter(file -> file.toString().endsWith(ending) && file.toFile().length() > 0)
          .sorted()
          .toList();
    }
  }

  Process start(ProcessBuilder builder) throws IOException {
    return unlessClosed(
        () -> {
          Process process = builder.start();
          processes.add(process.toHandle());
          return process;
        });
  }

  /**
   * Notes the children of the processes, which could not be found once their parents have ended.
   */
  synchronized void trackChildren() {
    for (ProcessHandle process : List.copyOf(processes)) {
      if (process.isAlive()) {
        process.descendants().forEach(processes::add);
      }
    }
  }

  /** Ends whatever the run has started and is still there. */
  synchronized void endProcesses() {
    trackChildren();
    processes.forEach(ProcessHandle::destroy);
    awaitProcesses();
    trackChildren();
    processes.forEach(ProcessHandle::destroyForcibly);
    awaitProcesses();
    processes.clear();
  }

  /** Takes a step, and keeps what takes it back until {@link #undo} or the end. */
  void begin(Step<?> step, Step<?> back) throws IOException {
    unlessClosed(
        () -> {
          step.run();
          Step<?> earlier = undo;
          undo =
              () -> {
                try {
                  return back.run();
                } finally {
                  if (earlier != null) {
                    earlier.run();
                  }
                }
              };
          return true;
        });
  }

  /** Takes back all steps that have begun, the last first. */
  synchronized void undo() throws IOException {
    Step<?> back = undo;
    undo = null;
    if (back != null) {
      back.run();
    }
  }

  private synchronized <T> T unlessClosed(Step<T> step) throws IOException {
    requireOpen();
    return step.run();
  }

  /** Throws if Ctrl-C has ended the tuning, so that a run that it cut short does not count. */
  synchronized void requireOpen() throws IOException {
    if (closed) {
      throw new IOException("the tuning was interrupted");
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    endProcesses();
    try {
      try {
        undo();
      } finally {
        deleteAll(folder);
      }
    } catch (IOException e) {
      Console.say("warning: " + e.getMessage());
    }
  }

  private void awaitProcesses() {
    CompletableFuture.allOf(
            processes.stream()
                .filter(ProcessHandle::isAlive)
                .map(ProcessHandle::onExit)
                .toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, GRACE_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private static void deleteAll(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    }
  }
}
