package programs;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Layers of mat-vecs whose sums are unrolled by hand into eight lanes. */
public final class GatedLayers {
  private static final int N = 136;
  private static final int HIDDEN = 301;

  record Layer(float[] gate, float[] up, float[] down) {}

  private GatedLayers() {}

  static float dot(float[] weights, int from, float[] x, int length, float scale) {
    float s0 = 0;
    float s1 = 0;
    float s2 = 0;
    float s3 = 0;
    float s4 = 0;
    float s5 = 0;
    float s6 = 0;
    float s7 = 0;
    for (int j = 0; j < length / 8; j++) {
      s0 += weights[from + 8 * j] * x[8 * j] * scale;
      s1 += weights[from + 8 * j + 1] * x[8 * j + 1] * scale;
      s2 += weights[from + 8 * j + 2] * x[8 * j + 2] * scale;
      s3 += weights[from + 8 * j + 3] * x[8 * j + 3] * scale;
      s4 += weights[from + 8 * j + 4] * x[8 * j + 4] * scale;
      s5 += weights[from + 8 * j + 5] * x[8 * j + 5] * scale;
      s6 += weights[from + 8 * j + 6] * x[8 * j + 6] * scale;
      s7 += weights[from + 8 * j + 7] * x[8 * j + 7] * scale;
    }
    return s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7;
  }

  /** If it is {@code chained}, each sum of the second mat-vec needs that of the first. */
  static void forward(
      List<Layer> layers, float[] x, float[] h, float[] u, float[] y, boolean chained) {
    for (Layer layer : layers) {
      for (int i = 0; i < h.length; i++) {
        h[i] = dot(layer.gate(), i * x.length, x, x.length, 1);
      }
      for (int i = 0; i < h.length; i++) {
        u[i] = dot(layer.up(), i * x.length, x, x.length, chained ? h[i] : 1);
      }
      for (int i = 0; i < h.length; i++) {
        h[i] = u[i] * h[i] / (1 + Math.abs(h[i]));
      }
      for (int i = 0; i < x.length; i++) {
        y[i] = dot(layer.down(), i * h.length, h, h.length, 1);
      }
      for (int i = 0; i < x.length; i++) {
        x[i] += y[i];
      }
    }
  }

  public static void main(String[] arguments) {
    SplittableRandom random = new SplittableRandom(1);
    List<Layer> layers =
        Stream.generate(
                () ->
                    new Layer(
                        floats(random, N * HIDDEN),
                        floats(random, N * HIDDEN),
                        floats(random, N * HIDDEN)))
            .limit(3)
            .toList();
    float[][] state = {floats(random, N), new float[HIDDEN], new float[HIDDEN], new float[N]};
    forward(layers, state[0], state[1], state[2], state[3], Boolean.parseBoolean(arguments[0]));
    System.out.println(Arrays.deepToString(state));
  }

  private static float[] floats(SplittableRandom random, int length) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) random.nextDouble(-0.2, 0.2);
    }
    return values;
  }
}
