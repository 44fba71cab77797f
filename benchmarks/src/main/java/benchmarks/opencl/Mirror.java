package benchmarks.opencl;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import org.jocl.cl_mem;

/**
 * A Java array and device memory of its size.
 *
 * @param array an array of float, int, long or double, or a rectangular {@code double[][]}
 */
public record Mirror(Object array, cl_mem memory, long length, int elementBytes) {

  /** Copies elements from the array into the start of a staging buffer, or back. */
  void stage(boolean up, ByteBuffer staging, int from, int count) {
    if (array instanceof float[] floats) {
      if (up) {
        staging.asFloatBuffer().put(floats, from, count);
      } else {
        staging.asFloatBuffer().get(floats, from, count);
      }
    } else if (array instanceof int[] ints) {
      if (up) {
        staging.asIntBuffer().put(ints, from, count);
      } else {
        staging.asIntBuffer().get(ints, from, count);
      }
    } else if (array instanceof long[] longs) {
      if (up) {
        staging.asLongBuffer().put(longs, from, count);
      } else {
        staging.asLongBuffer().get(longs, from, count);
      }
    } else {
      double[][] rows = array instanceof double[] row ? new double[][] {row} : (double[][]) array;
      stageRows(up, staging.asDoubleBuffer(), rows, from, from + count);
    }
  }

  private static void stageRows(
      boolean up, DoubleBuffer staging, double[][] rows, int from, int to) {
    int width = rows[0].length;
    for (int at = from; at < to; ) {
      int count = Math.min(to - at, width - at % width);
      if (up) {
        staging.put(rows[at / width], at % width, count);
      } else {
        staging.get(rows[at / width], at % width, count);
      }
      at += count;
    }
  }
}
