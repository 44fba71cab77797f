package benchmarks.workloads;

/** What a programmer could do by hand instead of using the agent. */
public enum Alternative {
  STREAMS,
  LIBRARY_THREADS,
  OPENCL
}
