package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.Arrays;
import java.util.List;

/** A scaled product on {@code double[][]}, in the loop order that suits a CPU. */
final class Gemm implements TunedWorkload {
  private static final double ALPHA = 1.5;
  private static final double BETA = 0.75;

  private final double[][] a;
  private final double[][] b;
  private final double[][] c;

  Gemm(double scale) {
    int side = Data.side(2048, scale);
    a = Data.rows(side, 1);
    b = Data.rows(side, 2);
    c = new double[side][side];
  }

  static void run(double[][] a, double[][] b, double[][] c, int from, int to) {
    int side = b.length;
    for (int i = from; i < to; i++) {
      for (int j = 0; j < side; j++) {
        c[i][j] *= BETA;
      }
      for (int k = 0; k < side; k++) {
        for (int j = 0; j < side; j++) {
          c[i][j] += ALPHA * a[i][k] * b[k][j];
        }
      }
    }
  }

  @Override
  public String size() {
    return a.length + "²";
  }

  @Override
  public void reset() {
    for (int i = 0; i < c.length; i++) {
      System.arraycopy(b[i], 0, c[i], 0, c.length);
    }
  }

  @Override
  public void plain() {
    run(a, b, c, 0, c.length);
  }

  @Override
  public void parallel() {
    Parallel.each(0, c.length, i -> Arrays.setAll(c[i], j -> c[i][j] * BETA));
    Parallel.addProduct(c, ALPHA, a, b);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    return Products.scaled(gpu, ALPHA, a, b, BETA, c);
  }

  @Override
  public List<Object> results() {
    return List.of((Object) c);
  }
}
