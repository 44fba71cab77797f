package benchmarks.workloads;

import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The parallel streams and the row operations that the versions by hand share. */
public final class Parallel {
  /** So many rows of a product stay in a core's cache while the right operand passes by. */
  private static final int BLOCK = 16;

  /** A loop over a part of its range. */
  public interface Part {
    void run(int from, int to);
  }

  private Parallel() {}

  /** Splits a range into several parts for each core, so that uneven work evens out. */
  public static void parts(int count, Part part) {
    split(0, count, 8 * Runtime.getRuntime().availableProcessors(), part);
  }

  /** Gives each core one band of columns, as wide as it can be. */
  public static void bands(int from, int to, Part part) {
    split(from, to - from, Runtime.getRuntime().availableProcessors(), part);
  }

  public static void each(int from, int to, IntConsumer body) {
    parts(
        to - from,
        (first, end) -> {
          for (int i = first; i < end; i++) {
            body.accept(from + i);
          }
        });
  }

  /** {@code c += factor * a * b}, with each element's terms added in the textbook's order. */
  public static void addProduct(double[][] c, double factor, double[][] a, double[][] b) {
    each(
        0,
        (c.length + BLOCK - 1) / BLOCK,
        block -> {
          for (int k = 0; k < b.length; k++) {
            for (int i = block * BLOCK; i < Math.min(c.length, (block + 1) * BLOCK); i++) {
              addMultiple(c[i], factor * a[i][k], b[k], 0, b[k].length);
            }
          }
        });
  }

  /** HotSpot vectorises this loop, because both arrays have the same subscript. */
  public static void addMultiple(double[] sums, double factor, double[] row, int from, int to) {
    for (int j = from; j < to; j++) {
      sums[j] += factor * row[j];
    }
  }

  static void addMultiple(float[] sums, float factor, float[] row) {
    for (int j = 0; j < sums.length; j++) {
      sums[j] += factor * row[j];
    }
  }

  private static void split(int from, int count, int most, Part part) {
    int parts = Math.min(count, most);
    IntStream.range(0, parts)
        .parallel()
        .forEach(
            p ->
                part.run(
                    from + (int) ((long) count * p / parts),
                    from + (int) (count * (p + 1L) / parts)));
  }
}
