package dev.updraft.tools.tune;

import dev.updraft.startup.boot.AttachMessage;
import dev.updraft.tools.report.RunFindings;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/**
 * A JVM that is running already. Each trial attaches the agent for a while and detaches it again.
 * Nobody knows how much work the program gets done meanwhile, so a trial's time is an estimate: how
 * long the work of one such while takes, given what the agent's log says that it has saved.
 */
public final class AttachedProgram implements TunedProgram {
  private static final String RECORDING = "name=updraft-tune";

  /** A recording ends by itself this long after it should have, in case this command is killed. */
  private static final int SPARE_SECONDS = 60;

  /** The agent in the other JVM. */
  public interface Agent {
    /** Has it carry out a request, and returns its answer. */
    List<String> ask(AttachMessage request) throws IOException;
  }

  private final long pid;
  private final Agent agent;
  private final int seconds;
  private final TrialFiles files;

  /** Throws if the JVM has an active config, which a trial would replace. */
  public AttachedProgram(long pid, Agent agent, int seconds, TrialFiles files) throws IOException {
    this.pid = pid;
    this.agent = agent;
    this.seconds = seconds;
    this.files = files;
    if (agent.ask(new AttachMessage(AttachMessage.Kind.STATUS, List.of())).size() > 1) {
      throw new IOException("process " + pid + ": the agent is attached; detach it first");
    }
  }

  @Override
  public boolean isLive() {
    return true;
  }

  @Override
  public TrialResult run(Trial trial) throws IOException {
    long nanos = TimeUnit.SECONDS.toNanos(seconds);
    boolean profiles = trial.purpose() == Trial.Purpose.PROFILE;
    if (trial.config() == null && !profiles) {
      return new TrialResult(
          TrialResult.Ending.FINISHED, nanos, "", RunFindings.NONE, Hotspots.NONE);
    }
    Path own = files.prepare(trial);
    if (trial.config() != null) {
      List<String> request = List.of(own.toString(), TrialFiles.agentOptions(own, true, trial));
      files.begin(
          () -> agent.ask(new AttachMessage(AttachMessage.Kind.ATTACH, request)),
          () -> agent.ask(new AttachMessage(AttachMessage.Kind.DETACH, List.of())));
    }
    if (profiles) {
      String settings = "settings=\"" + own.resolve("profile.jfc") + "\"";
      String file = "filename=\"" + own.resolve("profile.jfr") + "\"";
      String duration = "duration=" + (seconds + SPARE_SECONDS) + "s";
      files.begin(
          () -> jcmd("JFR.start", RECORDING, settings, file, duration),
          () -> jcmd("JFR.stop", RECORDING));
    }
    try {
      TimeUnit.SECONDS.sleep(seconds);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the tuning was interrupted");
    }
    files.undo();
    files.requireOpen();

    RunFindings findings = RunFindings.read(TrialFiles.written(own, ".jsonl"));
    double speed = Math.max(0.1, 1 + (double) findings.savedNanos() / nanos);
    return new TrialResult(
        TrialResult.Ending.FINISHED,
        trial.purpose() == Trial.Purpose.LOG || trial.purpose() == Trial.Purpose.TIME
            ? (long) (nanos / speed)
            : nanos,
        "",
        findings,
        profiles ? hotspots(own) : Hotspots.NONE);
  }

  private Hotspots hotspots(Path own) throws IOException {
    List<Path> recordings = TrialFiles.written(own, ".jfr");
    if (recordings.isEmpty()) {
      throw new IOException("process " + pid + ": it made no profile; it may lack Flight Recorder");
    }
    Properties properties = new Properties();
    properties.load(new StringReader(jcmd("VM.system_properties")));
    return Hotspots.read(recordings, Path.of(properties.getProperty("user.dir", "")));
  }

  private String jcmd(String... words) throws IOException {
    List<String> command = new ArrayList<>(List.of(words));
    Path tool = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    command.addAll(0, List.of(tool.toString(), Long.toString(pid)));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (InputStream in = process.getInputStream()) {
      String answer = new String(in.readAllBytes(), Charset.defaultCharset());
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException("process " + pid + ": " + words[0] + " failed: " + answer.strip());
      }
      return answer;
    }
  }
}
