package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;

/** Commons Math's product of matrices that are arrays of rows. It allocates its result. */
final class CommonsMultiply implements Workload {
  private final double[][] a;
  private final double[][] b;
  private double[][] c;

  CommonsMultiply(double scale) {
    int side = Data.side(2048, scale);
    a = Data.rows(side, 1);
    b = Data.rows(side, 2);
    c = new double[side][side];
  }

  private static double[][] multiply(double[][] left, double[][] right) {
    return new Array2DRowRealMatrix(left, false)
        .multiply(new Array2DRowRealMatrix(right, false))
        .getDataRef();
  }

  @Override
  public String size() {
    return a.length + "²";
  }

  @Override
  public void plain() {
    c = multiply(a, b);
  }

  /** The library's own code, on bands of rows. */
  @Override
  public void parallel() {
    Data.inParallel(
        a.length,
        (from, to) ->
            System.arraycopy(multiply(Arrays.copyOfRange(a, from, to), b), 0, c, from, to - from));
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    return Products.plain(gpu, a, b, c, a.length);
  }

  @Override
  public List<Object> results() {
    return List.of((Object) c);
  }
}
