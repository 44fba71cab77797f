package benchmarks.applications;

import benchmarks.workloads.Benchmark;
import benchmarks.workloads.Workload;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** The workloads of this package, each with the methods that a user would mark. */
public final class Applications {
  private static final String MATH = "org.apache.commons.math3.";

  private Applications() {}

  /** Their hot methods are marked. */
  public static List<Benchmark> numerical() {
    return List.of(
        marking(
            "imagej",
            "ij.plugin.filter.Convolver#convolveFloat",
            "ij.plugin.filter.GaussianBlur#convolveLine",
            "ij.process.FHT#rc2DFHT",
            "ij.process.FHT#dfht3",
            "ij.process.FHT#transposeR",
            "ij.process.FHT#BitRevRArr",
            "ij.process.FloatProcessor#resize"),
        marking(
            "pca",
            MATH + "linear.AbstractRealMatrix#multiply",
            MATH + "linear.EigenDecomposition#findEigenVectors",
            MATH + "linear.SingularValueDecomposition#<init>",
            MATH + "stat.correlation.Covariance#computeCovarianceMatrix"),
        marking(
            "smile-kmeans",
            "smile.clustering.CentroidClustering#assign",
            "smile.clustering.CentroidClustering#updateCentroidsWithMissingValues",
            "smile.clustering.PartitionClustering#seed"));
  }

  /** They have next to nothing to offload, and show what marking every method costs. */
  public static List<Benchmark> withEverythingMarked() {
    return List.of(marking("ecj", "**#*"), marking("h2", "**#*"));
  }

  public static Workload create(String name, double scale) {
    return switch (name) {
      case "imagej" -> new ImageStackFilters(scale);
      case "pca" -> new PrincipalComponents(scale);
      case "smile-kmeans" -> new Clustering(scale);
      case "ecj" -> new Compilation(scale);
      case "h2" -> new Queries(scale);
      default -> throw new IllegalArgumentException("there is no workload " + name);
    };
  }

  /** Repeatable points that lie around eight centres. */
  static double[][] points(int count, int dimensions) {
    SplittableRandom random = new SplittableRandom(1);
    double[][] points = new double[count][dimensions];
    for (int i = 0; i < count; i++) {
      for (int d = 0; d < dimensions; d++) {
        points[i][d] = random.nextDouble() + (i % 8 == d % 8 ? 0.3 : 0);
      }
    }
    return points;
  }

  private static Benchmark marking(String name, String... methods) {
    return new Benchmark(name, List.of(methods), List.of(), Set.of());
  }
}
