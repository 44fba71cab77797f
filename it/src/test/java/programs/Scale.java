package programs;

import java.util.Arrays;

/** The smallest program with a loop worth marking. */
public final class Scale {
  private Scale() {}

  static void scale(float[] values, float factor) {
    for (int i = 0; i < values.length; i++) {
      values[i] *= factor;
    }
  }

  public static void main(String[] arguments) {
    float[] values = new float[100_000];
    Arrays.fill(values, 3);
    scale(values, 1.1f);
    System.out.println(Arrays.hashCode(values));
  }
}
