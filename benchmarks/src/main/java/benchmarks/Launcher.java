package benchmarks;

import benchmarks.workloads.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** Starts the JVM of a {@link Trial}, and times it from outside. */
record Launcher(Options options, Path folder, Suite suite, double scale) {
  static final String LOG = "log.jsonl";

  /** The agent's cache, and those of PoCL and of NVIDIA's driver. */
  private static final List<String> CACHES =
      List.of("UPDRAFT_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH");

  /** A JVM that makes one call, with empty caches. */
  Findings first(Benchmark workload, Contender contender) throws IOException, InterruptedException {
    Path trial = Files.createTempDirectory(folder, workload + "-" + contender + "-");
    return run(workload, contender, trial, trial, -1);
  }

  /** A JVM that makes warm calls, with the caches that an earlier one has left. */
  Findings again(Benchmark workload, Contender contender, Findings earlier)
      throws IOException, InterruptedException {
    Path trial = Files.createDirectory(earlier.folder().resolve("warm"));
    return run(workload, contender, trial, earlier.folder(), options.seconds);
  }

  private Findings run(
      Benchmark workload, Contender contender, Path trial, Path caches, double seconds)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:MaxRAMPercentage=50", "-Djava.awt.headless=true"));
    if (contender == Contender.HAND_OPENCL) {
      // On some JDKs this flag slows the start, so the others go without.
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(options.jvmFlags);
    if (contender.usesAgent()) {
      Files.writeString(trial.resolve("offload.yaml"), workload.config(options.fast));
      String more = (options.noLog ? "" : ",log=" + LOG) + contender.agentOptions();
      command.add("-javaagent:" + options.agent.toAbsolutePath() + "=offload.yaml" + more);
    }
    String classPath = Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString();
    command.addAll(List.of("-cp", classPath, Trial.class.getName(), suite.name(), workload.name()));
    command.addAll(List.of(contender.name(), "" + scale, "" + seconds));
    ProcessBuilder builder = new ProcessBuilder(command).directory(trial.toFile());
    CACHES.forEach(name -> builder.environment().put(name, caches.resolve(name).toString()));
    builder.redirectErrorStream(true).redirectOutput(trial.resolve("output").toFile());

    long start = System.nanoTime();
    Process process = builder.start();
    boolean ended = process.waitFor((long) (options.limit * 1e3), TimeUnit.MILLISECONDS);
    long nanos = System.nanoTime() - start;
    if (ended && process.exitValue() == 0) {
      return Findings.read(trial, nanos);
    }
    process.destroyForcibly().waitFor();
    return new Findings(trial, nanos, !ended, new Properties());
  }
}
