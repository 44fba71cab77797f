package benchmarks;

import benchmarks.workloads.Suite;

/**
 * One workload timed with one contender. A figure that is not known is 0.
 *
 * @param kernelMillis the hand-tuned kernels alone, without their copies
 * @param where the devices or back ends on which loops ran
 * @param remark what a reader must know to take the time at face value, or empty
 * @param right false if the JVM failed or its result was wrong
 */
record Result(
    Suite workload,
    Contender contender,
    String size,
    double coldMillis,
    double warmMillis,
    double kernelMillis,
    long hostBytes,
    long deviceBytes,
    String where,
    String remark,
    boolean right) {

  static Result failed(Suite workload, Contender contender, String remark) {
    return new Result(workload, contender, "", 0, 0, 0, 0, 0, "", remark, false);
  }
}
