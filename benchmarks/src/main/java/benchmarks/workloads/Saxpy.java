package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;

/** Two operations for twelve bytes moved: all bus. */
final class Saxpy implements TunedWorkload {
  private static final float FACTOR = 1.75f;

  private final float[] x;
  private final float[] start;
  private final float[] y;

  Saxpy(double scale) {
    x = Data.floats(Data.length(1 << 26, scale), 1);
    start = Data.floats(x.length, 2);
    y = new float[x.length];
  }

  static void run(float a, float[] x, float[] y, int from, int to) {
    for (int i = from; i < to; i++) {
      y[i] += a * x[i];
    }
  }

  @Override
  public String size() {
    return "" + x.length;
  }

  @Override
  public void reset() {
    Parallel.parts(y.length, (from, to) -> System.arraycopy(start, from, y, from, to - from));
  }

  @Override
  public void plain() {
    run(FACTOR, x, y, 0, y.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(y.length, (from, to) -> run(FACTOR, x, y, from, to));
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    Mirror in = gpu.mirror(x);
    Mirror out = gpu.mirror(y);
    Kernel kernel = gpu.kernel("saxpy").with(FACTOR, in, out);
    return () -> gpu.stream(List.of(in, out), kernel, List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(y);
  }
}
