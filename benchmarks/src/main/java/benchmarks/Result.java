package benchmarks;

import benchmarks.workloads.Benchmark;

/**
 * One workload timed with one contender. A figure that is not known is 0.
 *
 * @param first the process that made one call
 * @param kernelMillis the kernels by hand alone, without their copies
 * @param where the devices on which loops ran
 * @param remark what a reader must know to take the times at face value, or empty
 */
record Result(
    Benchmark workload,
    Contender contender,
    Status status,
    Findings first,
    double warmMillis,
    double kernelMillis,
    long deviceBytes,
    String where,
    String remark) {

  /** Only a result that is right has figures. */
  enum Status {
    RIGHT,
    OVER_THE_LIMIT,
    FAILED
  }

  static Result without(
      Benchmark workload, Contender contender, Status status, Findings first, String remark) {
    return new Result(workload, contender, status, first, 0, 0, 0, "", remark);
  }

  boolean right() {
    return status == Status.RIGHT;
  }

  double processMillis() {
    return right() ? first.nanos() / 1e6 : 0;
  }

  double firstMillis() {
    return right() ? first.millis("firstNanos") : 0;
  }
}
