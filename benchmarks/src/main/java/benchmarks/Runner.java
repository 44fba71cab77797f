package benchmarks;

import benchmarks.Result.Status;
import benchmarks.workloads.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Runs the workloads of one suite with each contender, and checks every result. */
record Runner(Options options, Launcher launcher) {
  private static final double SPEC_TOLERANCE = 1e-12;
  private static final double FAST_TOLERANCE = 1e-3;

  /** Whose result the others must match: the first of these that has one. */
  private static final List<Contender> REFERENCES = List.of(Contender.PLAIN, Contender.STREAMS);

  /** The JVMs of one contender: those with one call, by their times, and the warm one. */
  private record Runs(List<Findings> cold, @Nullable Findings warm) {
    Findings median() {
      return cold.get(cold.size() / 2);
    }
  }

  List<Result> run(List<Benchmark> workloads)
      throws IOException, InterruptedException, ExecutionException {
    List<Runs> baselines = baselines(workloads);
    List<Result> results = new ArrayList<>();
    for (Benchmark workload : workloads) {
      Map<Contender, Runs> runs = new EnumMap<>(Contender.class);
      for (Contender contender : options.contenders()) {
        if (contender == Contender.PLAIN && !baselines.isEmpty()) {
          runs.put(contender, baselines.get(workloads.indexOf(workload)));
        } else if (contender.canRun(workload)) {
          runs.put(contender, measure(workload, contender));
        }
      }
      String expected = expected(workload, runs);
      for (Map.Entry<Contender, Runs> entry : runs.entrySet()) {
        Result result = judge(workload, entry.getKey(), entry.getValue(), expected);
        System.err.println(workload + ", " + entry.getKey() + ": " + Tables.times(result));
        results.add(result);
      }
    }
    return results;
  }

  /** The plain JVM's runs, if they are to be made side by side before all others. */
  private List<Runs> baselines(List<Benchmark> workloads)
      throws InterruptedException, ExecutionException {
    if (!options.runsBaselinesTogether(launcher.suite())) {
      return List.of();
    }
    ExecutorService pool = Executors.newFixedThreadPool(options.plainJobs);
    try {
      List<Callable<Runs>> tasks = new ArrayList<>();
      workloads.forEach(workload -> tasks.add(() -> measure(workload, Contender.PLAIN)));
      List<Runs> all = new ArrayList<>();
      for (Future<Runs> done : pool.invokeAll(tasks)) {
        all.add(done.get());
      }
      return all;
    } finally {
      pool.shutdown();
    }
  }

  private Runs measure(Benchmark workload, Contender contender)
      throws IOException, InterruptedException {
    List<Findings> cold = new ArrayList<>();
    while (cold.size() < options.runs && cold.stream().allMatch(Findings::isComplete)) {
      cold.add(launcher.first(workload, contender));
    }
    cold.sort(Comparator.comparingLong(Findings::nanos));
    Findings first = cold.get(cold.size() - 1);
    // The agent's later calls may be much faster than its first, so only its own run can tell.
    boolean fits =
        contender.usesAgent()
            || first.millis("firstNanos") * Trial.WARM_CALLS < options.limit * 1e3;
    boolean warm = first.isComplete() && fits && options.warms(launcher.suite(), contender);
    return new Runs(cold, warm ? launcher.again(workload, contender, first) : null);
  }

  /** Makes a run that is not reported, if none of the contenders can serve as the reference. */
  private String expected(Benchmark workload, Map<Contender, Runs> runs)
      throws IOException, InterruptedException {
    for (Contender reference : REFERENCES) {
      Runs made = runs.get(reference);
      if (made != null && made.median().isComplete()) {
        return made.median().text("digest");
      }
    }
    Contender quickest = Contender.STREAMS.canRun(workload) ? Contender.STREAMS : Contender.PLAIN;
    return runs.containsKey(quickest) ? "" : launcher.first(workload, quickest).text("digest");
  }

  private Result judge(Benchmark workload, Contender contender, Runs runs, String expected)
      throws IOException {
    Findings warm = runs.warm();
    List<Findings> all = new ArrayList<>(runs.cold());
    if (warm != null && !warm.stopped()) {
      all.add(warm);
    }
    for (Findings one : all) {
      if (one.stopped()) {
        String over = "over " + Tables.round(options.limit) + " s";
        return Result.without(workload, contender, Status.OVER_THE_LIMIT, one, over);
      }
      String fault = fault(one, expected, tolerance(workload, contender));
      if (!fault.isEmpty()) {
        return Result.without(
            workload, contender, Status.FAILED, one, fault + ": see " + one.folder());
      }
    }
    Findings first = runs.median();
    Findings last = warm != null && warm.isComplete() ? warm : first;
    Path file = last.folder().resolve(Launcher.LOG);
    AgentLog log = Files.exists(file) ? new AgentLog(file) : null;
    String late = warm != null && warm.stopped() ? "warm calls over the limit" : "";
    return new Result(
        workload,
        contender,
        Status.RIGHT,
        first,
        last.millis("warmNanos"),
        last.millis("kernelNanos"),
        log == null ? last.number("deviceBytes") : log.peakBytes(),
        log == null ? last.text("device") : String.join(", ", log.devices()),
        log == null || !late.isEmpty() ? late : remark(contender, log));
  }

  private static String fault(Findings found, String expected, double tolerance) {
    if (!found.isComplete()) {
      return "FAILED";
    }
    if (expected.isEmpty()) {
      return "NO REFERENCE RESULT";
    }
    boolean same = Digest.parse(expected).matches(Digest.parse(found.text("digest")), tolerance);
    return same ? "" : "WRONG RESULT";
  }

  private double tolerance(Benchmark workload, Contender contender) {
    if (options.fast && contender.usesAgent()) {
      return FAST_TOLERANCE;
    }
    return workload.isExact() ? 0 : SPEC_TOLERANCE;
  }

  private static String remark(Contender contender, AgentLog log) {
    if (log.backends().isEmpty()) {
      return contender.isForced() ? "no launch: " + String.join(", ", log.reasons()) : "no launch";
    }
    return log.backends().equals(Set.of(contender.toString()))
        ? ""
        : "on " + String.join(" and ", log.backends());
  }
}
