package programs;

import java.util.Arrays;

/** One way to lose time for each kind of advice, chosen by the argument. */
public final class Advised {
  private static final int SIZE = 2_000_000;
  private static final int ROUNDS = 30;

  private final double[] state = new double[SIZE];

  private Advised() {}

  static void look(double[] table, double[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] += table[i] + table[table.length - 1 - i] + table[(int) out[i] % table.length];
    }
  }

  static void scale(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = values[i] * 0.5 + 1;
    }
  }

  static double sum(double[] values) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += values[i];
    }
    return sum;
  }

  static void grow(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.exp(-values[i]);
    }
  }

  void step() {
    for (int i = 0; i < state.length; i++) {
      state[i] = state[i] * 0.5 + 1;
    }
  }

  /** A caller of a caller is no region, so nothing stays on the device from round to round. */
  static void repeat(int rounds, Runnable round) {
    for (int i = 0; i < rounds; i++) {
      round.run();
    }
  }

  public static void main(String[] arguments) {
    double[] large = new double[SIZE];
    double[] small = new double[8];
    Arrays.fill(large, 1);
    Advised model = new Advised();
    switch (arguments[0]) {
      case "look" -> repeat(ROUNDS, () -> look(large, small));
      case "scale" -> repeat(ROUNDS, () -> scale(large));
      case "tiny" -> repeat(20_000, () -> scale(small));
      case "sum" -> repeat(2, () -> small[0] += sum(large));
      case "grow" -> repeat(4, () -> grow(large));
      default -> repeat(ROUNDS, model::step);
    }
    System.out.println((float) (large[9] + small[0] + model.state[9]));
  }
}
