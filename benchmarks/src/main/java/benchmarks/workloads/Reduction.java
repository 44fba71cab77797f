package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;

/** A sum of squares in wrapping integers, whose order does not matter. */
final class Reduction implements TunedWorkload {
  private final int[] values;
  private final long[] total = new long[1];

  Reduction(double scale) {
    values = new SplittableRandom(1).ints(Data.length(1 << 26, scale), -30_000, 30_000).toArray();
  }

  static long run(int[] values, int from, int to) {
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += (long) values[i] * values[i];
    }
    return sum;
  }

  @Override
  public String size() {
    return "" + values.length;
  }

  @Override
  public void reset() {
    total[0] = 0;
  }

  @Override
  public void plain() {
    total[0] = run(values, 0, values.length);
  }

  @Override
  public void parallel() {
    LongAdder sum = new LongAdder();
    Parallel.parts(values.length, (from, to) -> sum.add(run(values, from, to)));
    total[0] = sum.sum();
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    long[] partial = new long[2048];
    Mirror in = gpu.mirror(values);
    Mirror out = gpu.mirror(partial);
    Kernel kernel = gpu.kernel("squares").with(in, values.length / 4, out);
    return () -> {
      gpu.compute(List.of(in), () -> kernel.launch(partial.length * 256, 256), List.of(out));
      total[0] = Arrays.stream(partial).sum();
    };
  }

  @Override
  public List<Object> results() {
    return List.of(total);
  }
}
