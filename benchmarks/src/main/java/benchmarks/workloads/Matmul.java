package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.Arrays;
import java.util.List;

/** The textbook product of flat float matrices. */
final class Matmul implements TunedWorkload {
  private final int side;
  private final float[] a;
  private final float[] b;
  private final float[] c;

  Matmul(double scale) {
    side = Data.side(2048, scale);
    a = Data.floats(side * side, 1);
    b = Data.floats(side * side, 2);
    c = new float[side * side];
  }

  static void run(float[] a, float[] b, float[] c, int side, int from, int to) {
    for (int row = from; row < to; row++) {
      for (int column = 0; column < side; column++) {
        float dot = 0;
        for (int k = 0; k < side; k++) {
          dot += a[row * side + k] * b[k * side + column];
        }
        c[row * side + column] = dot;
      }
    }
  }

  @Override
  public String size() {
    return side + "²";
  }

  @Override
  public void reset() {
    Arrays.fill(c, 0);
  }

  @Override
  public void plain() {
    run(a, b, c, side, 0, side);
  }

  /** Walks along rows, in blocks, with an inner loop that HotSpot vectorises. */
  @Override
  public void parallel() {
    float[][] rows = new float[side][];
    Parallel.each(0, side, k -> rows[k] = Arrays.copyOfRange(b, k * side, (k + 1) * side));
    Parallel.parts(
        side,
        (from, to) -> {
          float[][] sums = new float[to - from][side];
          for (int k = 0; k < side; k++) {
            for (int row = from; row < to; row++) {
              Parallel.addMultiple(sums[row - from], a[row * side + k], rows[k]);
            }
          }
          for (int row = from; row < to; row++) {
            System.arraycopy(sums[row - from], 0, c, row * side, side);
          }
        });
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    return Products.plain(gpu, a, b, c, side);
  }

  @Override
  public List<Object> results() {
    return List.of(c);
  }
}
