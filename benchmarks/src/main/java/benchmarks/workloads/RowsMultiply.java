package benchmarks.workloads;

import Jama.Matrix;
import benchmarks.opencl.Gpu;
import java.util.List;
import java.util.function.BinaryOperator;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;

/** A library's product of matrices that are arrays of rows. It allocates its result. */
final class RowsMultiply implements TunedWorkload {
  private final BinaryOperator<double[][]> library;
  private final double[][] a;
  private final double[][] b;
  private double[][] c;

  private RowsMultiply(double scale, BinaryOperator<double[][]> library) {
    this.library = library;
    int side = Data.side(2048, scale);
    a = Data.rows(side, 1);
    b = Data.rows(side, 2);
    c = new double[side][side];
  }

  static Workload ofCommonsMath(double scale) {
    return new RowsMultiply(
        scale,
        (left, right) ->
            new Array2DRowRealMatrix(left, false)
                .multiply(new Array2DRowRealMatrix(right, false))
                .getDataRef());
  }

  static Workload ofJama(double scale) {
    return new RowsMultiply(
        scale, (left, right) -> new Matrix(left).times(new Matrix(right)).getArray());
  }

  @Override
  public String size() {
    return a.length + "²";
  }

  @Override
  public void plain() {
    c = library.apply(a, b);
  }

  @Override
  public void parallel() {
    c = new double[a.length][a.length];
    Parallel.addProduct(c, 1, a, b);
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
