package benchmarks.applications;

import benchmarks.workloads.Workload;
import java.util.List;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.apache.commons.math3.stat.correlation.Covariance;

/** Commons Math projects samples on their principal components, and decomposes the projection. */
final class PrincipalComponents implements Workload {
  private final RealMatrix samples;
  private List<Object> results = List.of();

  PrincipalComponents(double scale) {
    int rows = (int) Math.max(16, 3000 * Math.sqrt(scale));
    int columns = (int) Math.max(4, 400 * Math.sqrt(scale));
    samples = new Array2DRowRealMatrix(Applications.points(rows, columns), false);
  }

  @Override
  public String size() {
    return samples.getRowDimension() + " × " + samples.getColumnDimension();
  }

  @Override
  public void plain() {
    var components = new EigenDecomposition(new Covariance(samples).getCovarianceMatrix());
    RealMatrix projection = samples.multiply(components.getV());
    results =
        List.of(
            components.getRealEigenvalues(),
            projection.getData(),
            new SingularValueDecomposition(projection).getSingularValues());
  }

  @Override
  public List<Object> results() {
    return results;
  }
}
