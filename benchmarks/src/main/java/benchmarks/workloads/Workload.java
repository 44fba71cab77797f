package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.List;

/** One problem with its data, and three ways to solve it that keep the same order of sums. */
public interface Workload {
  /** Its dimensions, for a table. */
  String size();

  /** Restores what a run has overwritten. */
  default void reset() {}

  /** The sequential code, which is also all that the agent is given. */
  void plain();

  void parallel();

  /** Compiles and allocates, and returns a run that starts and ends with the Java arrays. */
  Runnable handTuned(Gpu gpu);

  /** The arrays that hold the result. */
  List<Object> results();
}
