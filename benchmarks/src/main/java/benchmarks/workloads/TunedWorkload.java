package benchmarks.workloads;

import benchmarks.opencl.Gpu;

/** A workload that also has OpenCL kernels written by hand. */
public interface TunedWorkload extends Workload {
  /** Compiles and allocates, and returns a run that starts and ends with the Java arrays. */
  Runnable handTuned(Gpu gpu);
}
