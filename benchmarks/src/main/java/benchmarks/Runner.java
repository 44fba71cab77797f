package benchmarks;

import benchmarks.workloads.Suite;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Starts a JVM for each trial, one at a time, and checks its result.
 *
 * @param folder receives each trial's config, log and output
 * @param fast whether the agent may use inexact arithmetic
 */
record Runner(Path agent, Path folder, double seconds, boolean fast, List<String> jvmFlags) {
  private static final int MOST_MINUTES = 10;
  private static final double SPEC_TOLERANCE = 1e-12;
  private static final double FAST_TOLERANCE = 1e-3;

  /** The agent's defaults start a driver and compile in the background, which must have ended. */
  private static final double AUTO_EXTRA_SECONDS = 2;

  /** The streams always run, and first, because theirs is the result to compare with. */
  List<Result> run(Suite workload, Set<Contender> contenders, double scale)
      throws IOException, InterruptedException {
    Path reference =
        start(workload, Contender.STREAMS, scale, contenders.contains(Contender.STREAMS));
    String expected = findings(reference).getProperty("digest", "");
    List<Result> results = new ArrayList<>();
    for (Contender contender : contenders) {
      double own =
          contender == Contender.PLAIN ? Math.min(scale, workload.largestPlainScale()) : scale;
      Path trial =
          contender == Contender.STREAMS ? reference : start(workload, contender, own, true);
      results.add(judge(workload, contender, trial, expected));
    }
    return results;
  }

  /** Returns the trial's folder once its JVM has ended. */
  private Path start(Suite workload, Contender contender, double scale, boolean timed)
      throws IOException, InterruptedException {
    Path trial = Files.createTempDirectory(folder, workload + "-" + contender + "-");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:MaxRAMPercentage=50", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(jvmFlags);
    if (contender.usesAgent()) {
      Files.writeString(trial.resolve("offload.yaml"), workload.config(fast));
      command.add(
          "-javaagent:" + agent + "=offload.yaml,log=log.jsonl," + contender.agentOptions());
    }
    String classPath = Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString();
    double budget = timed ? seconds + (contender == Contender.AUTO ? AUTO_EXTRA_SECONDS : 0) : -1;
    command.addAll(List.of("-cp", classPath, Trial.class.getName(), workload.name()));
    command.addAll(List.of(contender.name(), "" + scale, "" + budget, "findings"));
    ProcessBuilder builder = new ProcessBuilder(command).directory(trial.toFile());
    builder.environment().put("UPDRAFT_CACHE", "off");
    Process process =
        builder.redirectErrorStream(true).redirectOutput(trial.resolve("output").toFile()).start();
    if (!process.waitFor(MOST_MINUTES, TimeUnit.MINUTES)) {
      process.destroyForcibly().waitFor();
    }
    return trial;
  }

  private Result judge(Suite workload, Contender contender, Path trial, String expected)
      throws IOException {
    Properties found = findings(trial);
    String reference = found.getProperty("reference", expected);
    if (found.isEmpty() || reference.isEmpty()) {
      return Result.failed(workload, contender, "FAILED: see " + trial.resolve("output"));
    }
    Digest digest = Digest.parse(found.getProperty("digest", ""));
    if (!Digest.parse(reference).matches(digest, tolerance(workload, contender))) {
      return Result.failed(workload, contender, "WRONG RESULT: see " + trial);
    }
    long deviceBytes = number(found, "deviceBytes");
    String where = found.getProperty("device", "");
    String remark = "";
    if (contender.usesAgent()) {
      AgentLog log = new AgentLog(trial.resolve("log.jsonl"));
      deviceBytes = log.peakBytes();
      where = String.join(", ", log.devices());
      remark = remark(contender, log);
    }
    return new Result(
        workload,
        contender,
        found.getProperty("size", ""),
        number(found, "coldNanos") / 1e6,
        number(found, "warmNanos") / 1e6,
        number(found, "kernelNanos") / 1e6,
        number(found, "hostBytes"),
        deviceBytes,
        where,
        remark,
        true);
  }

  private double tolerance(Suite workload, Contender contender) {
    if (fast && contender.usesAgent()) {
      return FAST_TOLERANCE;
    }
    return workload.isExact() ? 0 : SPEC_TOLERANCE;
  }

  private static String remark(Contender contender, AgentLog log) {
    if (log.backends().isEmpty()) {
      return "not offloaded: " + String.join(", ", log.reasons());
    }
    return log.backends().equals(Set.of(contender.toString()))
        ? ""
        : "on " + String.join(" and ", log.backends());
  }

  private static Properties findings(Path trial) throws IOException {
    Properties findings = new Properties();
    if (Files.exists(trial.resolve("findings"))) {
      try (InputStream in = Files.newInputStream(trial.resolve("findings"))) {
        findings.load(in);
      }
    }
    return findings;
  }

  private static long number(Properties findings, String key) {
    return Long.parseLong(findings.getProperty(key, "0"));
  }
}
