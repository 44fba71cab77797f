package programs;

import java.util.Arrays;

/** Short floating-point sums between steps that change their terms, as in an iterative solver. */
public final class DotProducts {
  static double dot(double[] x, float[] y) {
    double sum = 0.25;
    for (int i = 0; i < x.length; i++) {
      sum += x[i] * y[i];
    }
    return sum;
  }

  static void scale(double[] x, double factor) {
    for (int i = 0; i < x.length; i++) {
      x[i] = x[i] * factor + 1;
    }
  }

  public static void main(String[] args) {
    double[] x = new double[100_003];
    float[] y = new float[x.length];
    Arrays.setAll(x, i -> Math.sin(i));
    for (int i = 0; i < y.length; i++) {
      y[i] = 1f / (1 + i % 977);
    }
    for (int step = 0; step < 40; step++) {
      double sum = dot(x, y);
      scale(x, 1 / (1 + Math.abs(sum)));
      System.out.println(sum);
    }
  }
}
