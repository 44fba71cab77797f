package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** EJML's product of dense matrices, called as it is published. */
final class EjmlMultiply implements Workload {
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

  /** The library's own code, on bands of rows. */
  @Override
  public void parallel() {
    Data.inParallel(
        side,
        (from, to) -> {
          DMatrixRMaj band = CommonOps_DDRM.extract(a, from, to, 0, side);
          CommonOps_DDRM.insert(CommonOps_DDRM.mult(band, b, null), c, from, 0);
        });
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
