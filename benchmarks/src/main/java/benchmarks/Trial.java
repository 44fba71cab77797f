package benchmarks;

import benchmarks.opencl.Gpu;
import benchmarks.workloads.TunedWorkload;
import benchmarks.workloads.Workload;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The main class of a JVM that runs one workload with one contender, and writes its findings. */
public final class Trial {
  /** Two calls to warm up, and three for a median. */
  static final int WARM_CALLS = 5;

  private static final int FEWEST_SAMPLES = 3;
  private static final int MOST_CALLS = 100_000;

  /** A store to it hands the results to any thread, so they must be in their arrays by then. */
  static volatile Object published = new Object();

  private final Workload workload;
  private final StringBuilder findings = new StringBuilder();
  private final double seconds;

  private Trial(Workload workload, double seconds) {
    this.workload = workload;
    this.seconds = seconds;
  }

  /** Takes a suite, a workload, a contender, a scale, and seconds (negative for one call). */
  public static void main(String[] arguments) throws IOException {
    Suite suite = Suite.valueOf(arguments[0]);
    Workload workload = suite.create(arguments[1], Double.parseDouble(arguments[3]));
    Trial trial = new Trial(workload, Double.parseDouble(arguments[4]));
    trial.run(Contender.valueOf(arguments[2]));
    if (suite == Suite.WILDCARD) {
      System.gc();
      Runtime jvm = Runtime.getRuntime();
      trial.note("heapBytes", jvm.totalMemory() - jvm.freeMemory());
    }
    try (Writer out = new FileWriter(Findings.FILE, StandardCharsets.UTF_8)) {
      out.append(trial.findings);
    }
    // Some libraries leave threads behind that would keep the JVM running.
    System.exit(0);
  }

  /** The median of the later half of at least {@link #WARM_CALLS} calls. */
  static long warm(List<Long> nanos) {
    int samples = Math.max(FEWEST_SAMPLES, nanos.size() / 2 | 1);
    return nanos.stream().skip(nanos.size() - samples).sorted().toList().get(samples / 2);
  }

  private void run(Contender contender) throws IOException {
    switch (contender) {
      case HAND_OPENCL -> {
        long start = System.nanoTime();
        Gpu gpu = new Gpu();
        Runnable call = ((TunedWorkload) workload).handTuned(gpu);
        time(call, System.nanoTime() - start);
        note("device", gpu.name());
        note("deviceBytes", gpu.allocatedBytes());
        note("kernelNanos", gpu.computeNanos());
      }
      case STREAMS -> time(workload::parallel, 0);
      case LIBRARY_THREADS -> time(workload::onLibraryThreads, 0);
      default -> time(workload::plain, 0);
    }
    note("size", workload.size());
    note("digest", Digest.of(workload.results()));
    note("hostBytes", peakResidentBytes());
    Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    note("cpuNanos", cpu.toNanos());
  }

  private void time(Runnable call, long setUpNanos) {
    List<Long> nanos = new ArrayList<>(List.of(once(call)));
    note("firstNanos", setUpNanos + nanos.get(0));
    if (seconds >= 0) {
      long start = System.nanoTime();
      while (nanos.size() < WARM_CALLS
          || (nanos.size() < MOST_CALLS && System.nanoTime() - start < seconds * 1e9)) {
        nanos.add(once(call));
      }
      note("warmNanos", warm(nanos));
    }
  }

  private long once(Runnable call) {
    workload.reset();
    published = workload;
    long start = System.nanoTime();
    call.run();
    published = workload;
    return System.nanoTime() - start;
  }

  private void note(String key, Object value) {
    findings.append(key).append('=').append(value).append('\n');
  }

  /** 0 where the system is not Linux. */
  private static long peakResidentBytes() throws IOException {
    Path status = Path.of("/proc/self/status");
    for (String line : Files.exists(status) ? Files.readAllLines(status) : List.<String>of()) {
      if (line.startsWith("VmHWM:")) {
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
      }
    }
    return 0;
  }
}
