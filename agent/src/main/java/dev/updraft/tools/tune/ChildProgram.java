package dev.updraft.tools.tune;

import dev.updraft.dispatch.Tuning;
import dev.updraft.log.Units;
import dev.updraft.startup.boot.JvmSetup;
import dev.updraft.tools.report.RunFindings;
import dev.updraft.tools.scan.JfrProfile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A command line that is started anew for each trial. Its output is not shown. */
public final class ChildProgram implements TunedProgram {
  private static final int POLL_MILLIS = 500;
  private static final long REMINDER_NANOS = 30_000_000_000L;
  private static final int SHOWN_BYTES = 2_000;
  private static final String INHERITED = "JAVA_TOOL_OPTIONS";

  private final List<String> command;
  private final TrialFiles files;
  private final Consumer<String> progress;

  /** The command is {@code java}, or a script that starts it. */
  public ChildProgram(List<String> command, TrialFiles files, Consumer<String> progress)
      throws IOException {
    this.command = command;
    this.files = files;
    this.progress = progress;
    String jar = Pattern.quote(JvmSetup.jar().getName());
    if (command.stream()
        .anyMatch(word -> word.matches("-javaagent:(.*[/\\\\])?" + jar + "(=.*)?"))) {
      throw new IOException("the command already has the agent; give it without -javaagent");
    }
  }

  @Override
  public boolean isLive() {
    return false;
  }

  @Override
  public TrialResult run(Trial trial) throws IOException {
    Path own = files.prepare(trial);
    Path output = own.resolve("output.txt");
    ProcessBuilder builder = builder(flags(trial, own));
    builder.redirectErrorStream(true).redirectOutput(output.toFile());
    // Input from a file can be given to every run. Any other input is empty.
    Path input = Path.of("/dev/stdin");
    if (Files.isRegularFile(input) && Files.exists(Path.of("/proc/self/fd/0"))) {
      builder.redirectInput(input.toFile());
    }
    long start = System.nanoTime();
    Process process = files.start(builder);
    process.getOutputStream().close();
    boolean ended = await(process, start, trial.limitNanos());
    long nanos = System.nanoTime() - start;
    files.endProcesses();
    files.requireOpen();

    RunFindings findings = RunFindings.read(TrialFiles.written(own, ".jsonl"));
    if (!ended) {
      return new TrialResult(TrialResult.Ending.STOPPED, nanos, "", findings, Hotspots.NONE);
    }
    if (process.exitValue() != 0) {
      String problem = "its exit status is " + process.exitValue() + ".\n" + lastLines(output);
      return new TrialResult(
          TrialResult.Ending.FAILED, nanos, problem.strip(), findings, Hotspots.NONE);
    }
    Hotspots hotspots = trial.purpose() == Trial.Purpose.PROFILE ? hotspots(own) : Hotspots.NONE;
    return new TrialResult(TrialResult.Ending.FINISHED, nanos, "", findings, hotspots);
  }

  private static List<String> flags(Trial trial, Path own) throws IOException {
    List<String> flags = new ArrayList<>();
    if (trial.config() != null) {
      boolean logs = trial.purpose() != Trial.Purpose.TIME;
      flags.add("-javaagent:" + JvmSetup.jar() + "=" + TrialFiles.agentOptions(own, logs, trial));
    }
    if (trial.checksSamples()) {
      flags.add("-D" + Tuning.VERIFY_SAMPLES + "=true");
    }
    if (trial.purpose() == Trial.Purpose.PROFILE) {
      flags.addAll(JfrProfile.ACCURATE_FLAGS);
      flags.add("-Xlog:jfr+startup=off");
      flags.add("-XX:FlightRecorderOptions=stackdepth=256,repository=" + own);
      // Given a folder, each JVM of the command chooses a name of its own in it.
      flags.add(
          "-XX:StartFlightRecording=settings=" + own.resolve("profile.jfc") + ",filename=" + own);
    }
    return flags;
  }

  private ProcessBuilder builder(List<String> flags) {
    List<String> words = new ArrayList<>(command);
    if (words.get(0).matches("(.*[/\\\\])?javaw?(\\.exe)?")) {
      words.addAll(1, flags);
      return new ProcessBuilder(words);
    }
    ProcessBuilder script = new ProcessBuilder(words);
    for (String flag : flags) {
      script.environment().merge(INHERITED, '"' + flag + '"', (old, added) -> old + " " + added);
    }
    return script;
  }

  /** Returns false if the process passes its limit. */
  private boolean await(Process process, long start, long limitNanos) throws IOException {
    try {
      long reminder = REMINDER_NANOS;
      while (!process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        long nanos = System.nanoTime() - start;
        if (nanos > limitNanos) {
          return false;
        }
        if (nanos > reminder) {
          progress.accept("still running after " + Units.time(nanos));
          reminder *= 2;
        }
        files.trackChildren();
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the tuning was interrupted");
    }
  }

  private static Hotspots hotspots(Path own) throws IOException {
    List<Path> recordings = TrialFiles.written(own, ".jfr");
    if (recordings.isEmpty()) {
      throw new IOException(
          "the command left no profile; it must start a JVM with Flight Recorder, and end without"
              + " Runtime.halt");
    }
    return Hotspots.read(recordings, Path.of("").toAbsolutePath());
  }

  private static String lastLines(Path output) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(output.toFile(), "r")) {
      byte[] bytes = new byte[(int) Math.min(file.length(), SHOWN_BYTES)];
      file.seek(file.length() - bytes.length);
      file.readFully(bytes);
      return new String(bytes, Charset.defaultCharset());
    }
  }
}
