package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** A matrix in compressed rows times a vector: bounds and indices that only the data gives. */
final class SparseMatVec implements TunedWorkload {
  private final int[] starts;
  private final int[] columns;
  private final float[] values;
  private final float[] x;
  private final float[] y;

  SparseMatVec(double scale) {
    int rows = Data.length(1 << 21, scale);
    SplittableRandom random = new SplittableRandom(1);
    starts = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      starts[row + 1] = starts[row] + random.nextInt(33);
    }
    columns = random.ints(starts[rows], 0, rows).toArray();
    values = Data.floats(columns.length, 2);
    x = Data.floats(rows, 3);
    y = new float[rows];
  }

  void run(int from, int to) {
    for (int row = from; row < to; row++) {
      float dot = 0;
      for (int at = starts[row]; at < starts[row + 1]; at++) {
        dot += values[at] * x[columns[at]];
      }
      y[row] = dot;
    }
  }

  @Override
  public String size() {
    return y.length + " rows of about 16";
  }

  @Override
  public void reset() {
    Arrays.fill(y, 0);
  }

  @Override
  public void plain() {
    run(0, y.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(y.length, this::run);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in =
        List.of(gpu.mirror(starts), gpu.mirror(columns), gpu.mirror(values), gpu.mirror(x));
    Mirror out = gpu.mirror(y);
    Kernel kernel = gpu.kernel("spmv").with(in.get(0), in.get(1), in.get(2), in.get(3), out);
    return () -> gpu.compute(in, () -> kernel.launch(y.length, 256), List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(y);
  }
}
