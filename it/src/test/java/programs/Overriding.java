package programs;

import java.util.Arrays;

/** Calls methods through an interface and a base class, which do none of the work themselves. */
public final class Overriding {
  /** Its implementation gets a bridge method. */
  interface Filter<T> {
    void apply(T values);
  }

  static class Statistic {
    float of(float[] values) {
      return values[0];
    }
  }

  abstract static class Pointwise implements Filter<float[]> {}

  static final class Square extends Pointwise {
    @Override
    public void apply(float[] values) {
      for (int i = 0; i < values.length; i++) {
        values[i] = values[i] * values[i] + 0.1f * i;
      }
    }
  }

  static final class Sum extends Statistic {
    @Override
    float of(float[] values) {
      float sum = 0;
      for (float value : values) {
        sum += value;
      }
      return sum;
    }
  }

  /** It has a method of the same name, and overrides nothing. */
  static final class Unrelated {
    void apply(float[] values) {
      for (int i = 0; i < values.length; i++) {
        values[i] += 1;
      }
    }
  }

  static float total(Statistic statistic, float[] values) {
    return statistic.of(values);
  }

  public static void main(String[] args) {
    float[] values = new float[100_000];
    Filter<float[]> filter = new Square();
    new Unrelated().apply(values);
    filter.apply(values);
    Statistic sum = new Sum();
    System.out.println(
        Arrays.hashCode(values) + " " + (args.length > 0 ? total(sum, values) : sum.of(values)));
  }
}
