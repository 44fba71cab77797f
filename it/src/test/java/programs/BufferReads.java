package programs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** Between its loops, the host reads their results through buffers that show the same data. */
public final class BufferReads {
  public static final int STEPS = 6;
  private static final int SIZE = 5000;

  static void intoArray(IntBuffer weights, int[] out, int bias) {
    for (int i = 0; i < SIZE; i++) {
      out[i] = out[i] * 3 + weights.get(i) + bias;
    }
  }

  static void intoBuffer(int[] in, IntBuffer out) {
    for (int i = 0; i < SIZE; i++) {
      out.put(i, out.get(i) + in[i]);
    }
  }

  static int run(
      IntBuffer weights, int[] array, IntBuffer wrapped, ByteBuffer bytes, IntBuffer ints) {
    int bias = 1;
    for (int step = 0; step < STEPS; step++) {
      intoArray(weights, array, bias);
      bias += wrapped.get(step) + weights.get();
      intoBuffer(array, ints);
      bias += bytes.getInt(Integer.BYTES * step) + bytes.get(1);
    }
    return bias;
  }

  private static ByteBuffer direct() {
    return ByteBuffer.allocateDirect(Integer.BYTES * SIZE).order(ByteOrder.nativeOrder());
  }

  public static void main(String[] arguments) {
    IntBuffer weights = direct().asIntBuffer();
    for (int i = 0; i < SIZE; i++) {
      weights.put(i, i * i + 7);
    }
    int[] array = new int[SIZE];
    ByteBuffer bytes = direct();
    System.out.println(run(weights, array, IntBuffer.wrap(array), bytes, bytes.asIntBuffer()));
    System.out.println(bytes.hashCode());
  }
}
