/** In the Java of 2000, so that it compiles for every class version. */
public class Loops {
  private final double[][] rows;
  private static int finished;

  private Loops(int size) {
    rows = new double[size][size + 1];
  }

  static void scaled(float[] in, float[] out, float factor) {
    for (int i = 0; i < in.length; i++) {
      out[i] = in[i] > 0 && factor != 0 ? in[i] * factor + out[i] : -in[i];
    }
  }

  static int reversed(float[] in, int from, float[] out) {
    int to = out.length;
    while (from != in.length) {
      out[--to] = in[from++];
    }
    return to;
  }

  static long summed(int[] values) {
    long sum = 0;
    int i = values.length - 1;
    do {
      switch (values[i] & 3) {
        case 0:
          continue;
        case 1:
          sum += values[i];
          break;
        default:
          sum -= i;
      }
    } while (--i >= 0);
    return sum;
  }

  /** Before class version 49, each way out of the try calls the finally as a subroutine. */
  static boolean guarded(int[] values, int[] out) {
    try {
      for (int i = 0; i < values.length; i++) {
        out[i] = 1000000 / values[i];
      }
      return true;
    } catch (ArithmeticException e) {
      return false;
    } finally {
      finished++;
    }
  }

  /** One exit leaves a row in a variable, whose type an old class file does not state. */
  static double[] halved(double[][] rows, double[] firsts) {
    for (int i = 0; i < rows.length; i++) {
      double[] row = rows[i];
      if (row[0] > 1e9) {
        throw new IllegalArgumentException("too large: " + row[0]);
      }
      firsts[i] = row[0] / 2;
    }
    return firsts;
  }

  /** Before class version 55, it reaches the field through a synthetic accessor. */
  class Filler {
    void filled(float[] in) {
      for (int i = 0; i < rows.length; i++) {
        for (int j = 0; j <= i; j++) {
          rows[i][j] = Math.sqrt(Math.abs(in[i])) - in[j];
        }
      }
    }
  }

  public static void main(String[] args) {
    float[] a = new float[3000];
    float[] b = new float[3000];
    int[] whole = new int[3000];
    int[] quotients = new int[3000];
    for (int i = 0; i < a.length; i++) {
      a[i] = (i * 7919 % 1000 - 300) / 7f;
      whole[i] = i * 7919 % 1000 + 1;
    }
    scaled(a, b, 0.3f);
    System.out.println(reversed(a, 1000, b) + " " + java.util.Arrays.hashCode(b));
    System.out.println(summed(whole) + " " + guarded(whole, quotients));
    whole[5] = 17;
    whole[2000] = 0;
    whole[2500] = 17;
    System.out.println(guarded(whole, quotients) + " " + finished);
    Loops loops = new Loops(90);
    loops.new Filler().filled(a);
    System.out.println(java.util.Arrays.hashCode(halved(loops.rows, new double[90])));
    System.out.println(java.util.Arrays.deepHashCode(new Object[] {quotients, loops.rows}));
  }
}
