package benchmarks;

import benchmarks.applications.Applications;
import benchmarks.polybench.PolyBench;
import benchmarks.workloads.Benchmark;
import benchmarks.workloads.Catalogue;
import benchmarks.workloads.Workload;
import java.util.List;
import java.util.Locale;

/** The groups of workloads. Each gets tables of its own. */
enum Suite {
  LOOPS,
  LIBRARIES,
  POLYBENCH,
  APPLICATIONS,
  WILDCARD;

  List<Benchmark> benchmarks() {
    return switch (this) {
      case LOOPS -> Catalogue.loops();
      case LIBRARIES -> Catalogue.libraries();
      case POLYBENCH -> PolyBench.benchmarks();
      case APPLICATIONS -> Applications.numerical();
      case WILDCARD -> Applications.withEverythingMarked();
    };
  }

  /** Makes a workload with about {@code scale} times the elements of the full size. */
  Workload create(String name, double scale) {
    return switch (this) {
      case LOOPS, LIBRARIES -> Catalogue.create(name, scale);
      case POLYBENCH -> new PolyBench(name, scale);
      case APPLICATIONS, WILDCARD -> Applications.create(name, scale);
    };
  }

  /** Such a workload is run once in a JVM, and may start threads of its own. */
  boolean hasWholePrograms() {
    return this == APPLICATIONS || this == WILDCARD;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
