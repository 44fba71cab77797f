package benchmarks.applications;

import benchmarks.workloads.Workload;
import java.util.List;
import smile.clustering.KMeans;
import smile.math.MathEx;

/** Smile's k-means by Lloyd's algorithm, which runs on parallel streams of its own. */
final class Clustering implements Workload {
  private static final int DIMENSIONS = 32;
  private static final int CLUSTERS = 32;
  private static final int ITERATIONS = 20;

  private final double[][] points;
  private List<Object> results = List.of();

  Clustering(double scale) {
    points = Applications.points((int) Math.max(256, 400_000 * scale), DIMENSIONS);
  }

  @Override
  public String size() {
    return points.length + " × " + DIMENSIONS + " × " + CLUSTERS;
  }

  @Override
  public void plain() {
    MathEx.setSeed(1);
    KMeans model = KMeans.lloyd(points, CLUSTERS, ITERATIONS, 1e-9);
    // The distortion is left out: it is a parallel sum, whose last bits depend on the cores.
    results = List.of(model.y, model.centroids);
  }

  @Override
  public List<Object> results() {
    return results;
  }
}
