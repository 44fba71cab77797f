package benchmarks.opencl;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/**
 * A Java array, with pinned memory and device memory of its size.
 *
 * @param array an array of float, int, long or double, or a rectangular {@code double[][]}
 */
public record Mirror(Object array, ByteBuffer pinned, cl_mem memory, int length, int elementBytes) {

  /** Copies elements from the array to the pinned memory, or back. */
  void stage(boolean up, int from, int count) {
    ByteBuffer staging = slice(from, count);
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

  /** Copies elements from the pinned memory to the device, or back, and waits. */
  void cross(boolean up, cl_command_queue queue, int from, int count) {
    long unit = elementBytes;
    Pointer host = Pointer.to(pinned).withByteOffset(from * unit);
    if (up) {
      CL.clEnqueueWriteBuffer(queue, memory, true, from * unit, count * unit, host, 0, null, null);
    } else {
      CL.clEnqueueReadBuffer(queue, memory, true, from * unit, count * unit, host, 0, null, null);
    }
  }

  private ByteBuffer slice(int from, int count) {
    return pinned.slice(from * elementBytes, count * elementBytes).order(ByteOrder.nativeOrder());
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
