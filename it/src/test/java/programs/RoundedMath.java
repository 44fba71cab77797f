package programs;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Loops whose results of {@code Math}'s functions are rounded to floats, and one whose are not. */
public final class RoundedMath {
  private static final int N = 20_000;

  private RoundedMath() {}

  static void activations(float[] x, float[] out) {
    for (int i = 0; i < x.length; i++) {
      float v = x[i];
      float silu = (float) (v / (1 + Math.exp(-v)));
      float softplus = (float) (v > 3 ? v * StrictMath.tanh(v) : Math.log(1 + Math.exp(v)));
      out[i] = silu + softplus * (float) Math.sqrt(Math.abs(Math.sin(v) - 2));
    }
  }

  /** Where {@code x} is 0, the last bit of the cosine decides whether the result is. */
  static void cancels(float[] x, float[] out) {
    for (int i = 0; i < x.length; i++) {
      out[i] = (float) (Math.cos(x[i]) - 1);
    }
  }

  /** The result is the functions' own error, in which a device and the JVM sometimes differ. */
  static void magnifies(float[] x, float[] out) {
    for (int i = 0; i < 4000; i++) {
      double v = x[i];
      out[i] = (float) (Math.sinh(v) - (Math.exp(v) - Math.exp(-v)) / 2);
    }
  }

  static void doubles(float[] x, double[] out) {
    for (int i = 0; i < x.length; i++) {
      out[i] = Math.exp(x[i]);
    }
  }

  public static void main(String[] arguments) {
    SplittableRandom random = new SplittableRandom(1);
    float[] x = new float[N];
    for (int i = 0; i < N; i++) {
      x[i] = (float) random.nextDouble(-20, 20);
    }
    float[] special = {0, -0f, Float.NaN, 1 / 0f, -1 / 0f, 800, -800, 1e-40f, Float.MAX_VALUE};
    System.arraycopy(special, 0, x, N - special.length, special.length);
    float[] out = new float[N];
    activations(x, out);
    System.out.println(Arrays.hashCode(out));
    cancels(x, out);
    System.out.println(Arrays.hashCode(out));
    cancels(new float[N], out);
    System.out.println(Arrays.hashCode(out));
    magnifies(x, out);
    System.out.println(Arrays.hashCode(out));
    double[] wide = new double[N];
    doubles(x, wide);
    System.out.println(Arrays.hashCode(wide));
  }
}
