package benchmarks.workloads;

import java.util.List;

/** One problem with its data. */
public interface Workload {
  /** Its dimensions, for a table. */
  String size();

  /** Restores what a run has overwritten. */
  default void reset() {}

  /** The code as its authors wrote it, which is also all that the agent is given. */
  void plain();

  /**
   * What a careful programmer would write with parallel streams, with the same order of sums. Only
   * for a {@link Benchmark} that names {@link Alternative#STREAMS}.
   */
  default void parallel() {
    throw new UnsupportedOperationException("there is no parallel version");
  }

  /** Only for a {@link Benchmark} that names {@link Alternative#LIBRARY_THREADS}. */
  default void onLibraryThreads() {
    throw new UnsupportedOperationException("the library has no threads of its own");
  }

  /** The arrays that hold the result. */
  List<Object> results();
}
