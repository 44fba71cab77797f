package programs;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Loops that keep every bit of {@code StrictMath}'s results. */
public final class StrictFunctions {
  private static final double[] SPECIAL = {
    0,
    0.5,
    1,
    2,
    3,
    22,
    709.9,
    745.2,
    Math.PI / 2,
    Math.PI,
    1e-20,
    1e300,
    Double.MIN_VALUE,
    Double.MAX_VALUE,
    1 / 0.0,
    Double.NaN
  };

  private StrictFunctions() {}

  static void all(double[] x, double[] y, double[][] out) {
    for (int i = 0; i < x.length; i++) {
      double angle = x[i] % 8e5;
      out[0][i] = StrictMath.sin(angle);
      out[1][i] = StrictMath.cos(angle);
      out[2][i] = StrictMath.tan(angle);
      out[3][i] = StrictMath.asin(x[i]);
      out[4][i] = StrictMath.acos(x[i]);
      out[5][i] = StrictMath.atan(x[i]);
      out[6][i] = StrictMath.sinh(x[i]);
      out[7][i] = StrictMath.cosh(x[i]);
      out[8][i] = StrictMath.tanh(x[i]);
      out[9][i] = StrictMath.exp(x[i]);
      out[10][i] = StrictMath.expm1(x[i]);
      out[11][i] = StrictMath.log(x[i]);
      out[12][i] = StrictMath.log10(x[i]);
      out[13][i] = StrictMath.log1p(x[i]);
      out[14][i] = StrictMath.cbrt(x[i]);
      out[15][i] = StrictMath.atan2(x[i], y[i]);
      out[16][i] = StrictMath.pow(x[i], y[i]);
      out[17][i] = StrictMath.hypot(x[i], y[i]);
    }
  }

  /** JDK 17 has bytecode for these too. */
  static void powers(double[] x, double[] y, double[] out) {
    for (int i = 0; i < x.length; i++) {
      out[i] = StrictMath.hypot(StrictMath.exp(x[i]), StrictMath.cbrt(y[i]));
    }
  }

  /** The JDK reduces a large angle in loops, which no kernel has. */
  static void anyAngle(double[] x, double[] out) {
    for (int i = 0; i < x.length; i++) {
      out[i] = StrictMath.sin(x[i]);
    }
  }

  /** The subscript is no constant, though both of its values are. */
  static void chosenElement(double[] x, double[] out) {
    for (int i = 0; i < x.length; i++) {
      double[] bases = {1, x[i]};
      out[i] = bases[x[i] < 1 ? 0 : 1];
    }
  }

  public static void main(String[] arguments) {
    SplittableRandom random = new SplittableRandom(1);
    double[] x = new double[Integer.parseInt(arguments[0])];
    double[] y = new double[x.length];
    Arrays.setAll(x, i -> operand(random));
    Arrays.setAll(y, i -> operand(random));
    double[][] out = new double[18][x.length];
    all(x, y, out);
    Arrays.stream(out).forEach(row -> System.out.println(Arrays.hashCode(row)));
    powers(x, y, out[0]);
    anyAngle(x, out[1]);
    chosenElement(x, out[2]);
    System.out.println(Arrays.deepHashCode(out));
  }

  private static double operand(SplittableRandom random) {
    double size =
        switch (random.nextInt(5)) {
          case 0 -> SPECIAL[random.nextInt(SPECIAL.length)];
          case 1 -> Double.longBitsToDouble(random.nextLong());
          case 2 -> random.nextInt(100) * Math.PI / 2;
          case 3 -> random.nextDouble(2);
          default -> Math.scalb(random.nextDouble(), random.nextInt(-30, 12));
        };
    return random.nextBoolean() ? size : -size;
  }
}
