package benchmarks;

import benchmarks.opencl.Gpu;
import benchmarks.workloads.Suite;
import benchmarks.workloads.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** The main class of a JVM that times one workload with one contender. */
public final class Trial {
  private static final long SLOW_NANOS = 1_000_000_000;
  private static final int FEWEST_RUNS = 3;
  private static final int MOST_RUNS = 100_000;

  /** A store to it hands the results to any thread, so they must be in their arrays by then. */
  static volatile Object published = new Object();

  private final Workload workload;
  private final Properties findings = new Properties();
  private final long budgetNanos;

  private Trial(Workload workload, double seconds) {
    this.workload = workload;
    budgetNanos = (long) (seconds * 1e9);
  }

  /**
   * Takes a workload, a contender, a scale, seconds (negative for one run), and a file to write.
   */
  public static void main(String[] arguments) throws IOException {
    Workload workload = Suite.valueOf(arguments[0]).create(Double.parseDouble(arguments[2]));
    Trial trial = new Trial(workload, Double.parseDouble(arguments[3]));
    trial.run(Contender.valueOf(arguments[1]));
    try (OutputStream out = Files.newOutputStream(Path.of(arguments[4]))) {
      trial.findings.store(out, null);
    }
  }

  private void run(Contender contender) throws IOException {
    if (contender == Contender.CEILING) {
      long start = System.nanoTime();
      Gpu gpu = new Gpu();
      Runnable run = workload.handTuned(gpu);
      time(run, System.nanoTime() - start);
      note("device", gpu.name());
      note("deviceBytes", gpu.allocatedBytes());
      note("kernelNanos", gpu.computeNanos());
    } else {
      time(contender == Contender.STREAMS ? workload::parallel : workload::plain, 0);
    }
    note("size", workload.size());
    note("hostBytes", peakResidentBytes());
    note("digest", Digest.of(workload.results()));
    if (contender == Contender.PLAIN) {
      // The streams are everyone else's reference, and here the sequential code is theirs.
      once(workload::parallel);
      note("reference", Digest.of(workload.results()));
    }
  }

  /** The warm time is the median of the later half of the runs after the first. */
  private void time(Runnable run, long setUpNanos) {
    note("coldNanos", setUpNanos + once(run));
    if (budgetNanos < 0) {
      return;
    }
    List<Long> nanos = new ArrayList<>();
    long start = System.nanoTime();
    long spent;
    do {
      nanos.add(once(run));
      spent = System.nanoTime() - start;
    } while (nanos.size() < MOST_RUNS
        && (spent < budgetNanos || (nanos.size() < FEWEST_RUNS && spent < SLOW_NANOS)));
    List<Long> later = nanos.stream().skip(nanos.size() / 2).sorted().toList();
    note("warmNanos", later.get((later.size() - 1) / 2));
    note("runs", nanos.size() + 1);
  }

  private long once(Runnable run) {
    workload.reset();
    published = workload;
    long start = System.nanoTime();
    run.run();
    published = workload;
    return System.nanoTime() - start;
  }

  private void note(String key, Object value) {
    findings.setProperty(key, value.toString());
  }

  /** 0 where the system is not Linux. */
  private static long peakResidentBytes() throws IOException {
    Path status = Path.of("/proc/self/status");
    if (!Files.exists(status)) {
      return 0;
    }
    try (Stream<String> lines = Files.lines(status)) {
      return lines
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024)
          .sum();
    }
  }
}
