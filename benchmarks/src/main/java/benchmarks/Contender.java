package benchmarks;

import benchmarks.workloads.Alternative;
import benchmarks.workloads.Benchmark;
import java.util.Locale;

/** A way to run a workload, in the order of the tables' columns. */
enum Contender {
  DEFAULTS("agent, defaults"),
  PLAIN("plain JVM"),
  STREAMS("streams by hand"),
  LIBRARY_THREADS("library's threads"),
  THREADS("agent, always threads"),
  OPENCL("agent, always opencl"),
  TORNADO("agent, always tornado"),
  HAND_OPENCL("OpenCL by hand");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  boolean usesAgent() {
    return this == DEFAULTS || isForced();
  }

  /** Whether it is the agent with one back end and {@code when: always}. */
  boolean isForced() {
    return this == THREADS || this == OPENCL || this == TORNADO;
  }

  boolean isJavaByHand() {
    return this == STREAMS || this == LIBRARY_THREADS;
  }

  /** What follows the config's name in the agent's options. */
  String agentOptions() {
    return isForced() ? ",when=always,backend=" + this : "";
  }

  boolean canRun(Benchmark workload) {
    return switch (this) {
      case STREAMS -> workload.alternatives().contains(Alternative.STREAMS);
      case LIBRARY_THREADS -> workload.alternatives().contains(Alternative.LIBRARY_THREADS);
      case HAND_OPENCL -> workload.alternatives().contains(Alternative.OPENCL);
      default -> true;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
