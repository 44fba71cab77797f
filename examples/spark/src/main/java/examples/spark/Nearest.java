package examples.spark;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Finds each point's nearest centre. A task takes a block of points, which lie in arrays. */
public final class Nearest {
  private static final int BLOCKS = 8;
  private static final int POINTS = 100_000;
  private static final int CENTRES = 256;

  private Nearest() {}

  static void assign(double[] points, double[] centres, int[] nearest) {
    for (int p = 0; p < nearest.length; p++) {
      int best = 0;
      double least = Double.MAX_VALUE;
      for (int c = 0; c < centres.length / 2; c++) {
        double dx = points[2 * p] - centres[2 * c];
        double dy = points[2 * p + 1] - centres[2 * c + 1];
        double squared = dx * dx + dy * dy;
        if (squared < least) {
          least = squared;
          best = c;
        }
      }
      nearest[p] = best;
    }
  }

  private static int checksumOfBlock(int block, double[] centres) {
    int[] nearest = new int[POINTS];
    assign(new SplittableRandom(block).doubles(2 * POINTS).toArray(), centres, nearest);
    return Arrays.hashCode(nearest);
  }

  public static void main(String[] arguments) {
    double[] centres = new SplittableRandom(-1).doubles(2 * CENTRES).toArray();
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("nearest"))) {
      List<Integer> checksums =
          spark
              .parallelize(IntStream.range(0, BLOCKS).boxed().toList(), BLOCKS)
              .map(block -> checksumOfBlock(block, centres))
              .collect();
      System.out.printf("checksum %08x%n", checksums.hashCode());
    }
  }
}
