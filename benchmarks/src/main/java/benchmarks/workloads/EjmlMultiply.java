package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.CommonOps_MT_DDRM;

/** EJML's product of dense matrices, called as it is published. */
final class EjmlMultiply implements TunedWorkload {
  private final int side;
  private final DMatrixRMaj a;
  private final DMatrixRMaj b;
  private final DMatrixRMaj c;

  EjmlMultiply(double scale) {
    side = Data.side(2048, scale);
    a = DMatrixRMaj.wrap(side, side, Data.doubles(side * side, 0, 1, 1));
    b = DMatrixRMaj.wrap(side, side, Data.doubles(side * side, 0, 1, 2));
    c = new DMatrixRMaj(side, side);
  }

  @Override
  public String size() {
    return side + "²";
  }

  @Override
  public void reset() {
    c.zero();
  }

  @Override
  public void plain() {
    CommonOps_DDRM.mult(a, b, c);
  }

  @Override
  public void parallel() {
    double[][] product = new double[side][side];
    Parallel.addProduct(product, 1, a.get2DData(), b.get2DData());
    Parallel.each(0, side, row -> System.arraycopy(product[row], 0, c.data, row * side, side));
  }

  @Override
  public void onLibraryThreads() {
    CommonOps_MT_DDRM.mult(a, b, c);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    return Products.plain(gpu, a.data, b.data, c.data, side);
  }

  @Override
  public List<Object> results() {
    return List.of(c.data);
  }
}
