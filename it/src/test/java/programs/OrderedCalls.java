package programs;

import java.util.Arrays;

/** Steps in which loops that must keep their order reach a small array through calls. */
public final class OrderedCalls {
  public static final int STEPS = 10;
  public static final int LARGE = 20_000;
  private static final int SMALL = 2000;

  private OrderedCalls() {}

  interface Fold {
    float apply(float sum, float value);
  }

  static final class Tensor {
    final float[] values = new float[SMALL];

    float get(int index) {
      return values[index];
    }

    float fold(int length, Fold fold) {
      float result = 0;
      for (int i = 0; i < length; i++) {
        result = fold.apply(result, get(i));
      }
      return result;
    }

    void smooth() {
      for (int i = 1; i < SMALL; i++) {
        values[i] = 0.5f * get(i - 1) + (float) Math.sqrt(Math.abs(get(i)));
      }
    }
  }

  static float run(float[] cache, Tensor small, int length) {
    float norm = 1;
    for (int step = 0; step < STEPS; step++) {
      for (int i = 0; i < LARGE; i++) {
        cache[i] += 1 / norm;
      }
      for (int i = 0; i < SMALL; i++) {
        small.values[i] = cache[i * 3] + i;
      }
      norm = small.fold(length, (sum, value) -> sum + value * value);
    }
    small.smooth();
    return norm;
  }

  public static void main(String[] arguments) {
    float[] cache = new float[LARGE];
    Arrays.fill(cache, 0.3f);
    Tensor small = new Tensor();
    try {
      System.out.println(run(cache, small, SMALL + Integer.parseInt(arguments[0])));
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(e.getMessage() + " in " + e.getStackTrace()[0].getMethodName());
    }
    System.out.println(Arrays.hashCode(cache) + " " + Arrays.hashCode(small.values));
  }
}
