package programs;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;

/**
 * A step that runs one loop for each of many layers, through objects and views that it makes anew
 * each time. Now and then one of them shows something else.
 */
public final class RepeatedHolders {
  public static final int STEPS = 40;
  public static final int LAYERS = 20;
  private static final int SIZE = 64;

  private final IntBuffer[] weights = new IntBuffer[LAYERS];
  private final int[][] states = new int[LAYERS + 1][SIZE];

  static final class Tensor {
    final int[] values;
    int scale = 3;
    int total;

    Tensor(int[] values) {
      this.values = values;
    }
  }

  static void layer(Tensor in, Tensor out, Tensor other, IntBuffer weight) {
    for (int i = 0; i < SIZE; i++) {
      out.values[i] = in.values[i] * in.scale + weight.get(i) + (other == in ? 1 : 2);
      out.total += out.values[i];
    }
  }

  long run() {
    long hash = 0;
    for (int step = 0; step < STEPS; step++) {
      for (int layer = 0; layer < LAYERS; layer++) {
        Tensor in = new Tensor(states[layer]);
        Tensor out = new Tensor(states[layer + 1]);
        Tensor other = new Tensor(states[layer]);
        IntBuffer weight = weights[layer].duplicate();
        switch (layer == 7 ? step : 0) {
          case 8 -> in.scale = 5;
          case 12 -> other = in;
          case 16 -> weight = weights[3].duplicate();
          case 20 -> weight = weight.slice(1, SIZE);
          case 24 -> out = new Tensor(states[layer]);
          case 28 -> out.total = 9;
          case 32 -> weight.put(5, 77);
          default -> hash++;
        }
        layer(in, out, other, weight);
        hash = hash * 31 + out.total;
      }
    }
    return hash;
  }

  public static void main(String[] arguments) {
    RepeatedHolders program = new RepeatedHolders();
    for (int layer = 0; layer < LAYERS; layer++) {
      ByteBuffer bytes = ByteBuffer.allocateDirect(2 * SIZE * Integer.BYTES);
      program.weights[layer] = bytes.order(ByteOrder.nativeOrder()).asIntBuffer();
      for (int i = 0; i < 2 * SIZE; i++) {
        program.weights[layer].put(i, i * layer + i);
      }
    }
    System.out.println(program.run() + " " + Arrays.deepHashCode(program.states));
  }
}
