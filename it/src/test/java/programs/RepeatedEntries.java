package programs;

import java.util.Arrays;

/** A time step whose loop mostly repeats its values, and now and then finds one of them changed. */
public final class RepeatedEntries {
  public static final int STEPS = 60;
  private static final int SIZE = 200;
  private static int shift = 1;

  private final int[] limits = {SIZE - 9};
  private long[][] rows = new long[4][SIZE];
  private long[] out = new long[SIZE];
  private Rule rule = new Rule();
  private long factor = 3;

  static class Rule {
    long offset = 5;

    long apply(long value) {
      return value + offset;
    }
  }

  static final class Opposite extends Rule {
    @Override
    long apply(long value) {
      return offset - value;
    }
  }

  long sweep(int first, long scale) {
    long sum = 0;
    for (int i = first; i < limits[0]; i++) {
      out[i] = rule.apply(out[i] * factor + rows[i & 3][i + shift] * scale + i);
      sum += out[i];
    }
    return sum;
  }

  long run() {
    long hash = 0;
    int first = 0;
    long scale = 2;
    for (int step = 0; step < STEPS; step++) {
      switch (step) {
        case 4 -> first = 3;
        case 8 -> scale = 7;
        case 12 -> factor = 5;
        case 16 -> shift = 4;
        case 20 -> limits[0] -= 10;
        case 24 -> rows[2] = filled(step);
        case 28 -> rows = new long[][] {filled(1), filled(2), filled(3), filled(4)};
        case 32 -> out = out.clone();
        case 36 -> rule.offset = 11;
        case 40 -> rule = new Opposite();
        case 44 -> rows[1][50] = 99;
        case 48 -> first = 0;
        default -> hash++;
      }
      hash = hash * 31 + sweep(first, scale);
    }
    return hash;
  }

  private static long[] filled(long value) {
    long[] row = new long[SIZE];
    Arrays.fill(row, value);
    return row;
  }

  public static void main(String[] arguments) {
    RepeatedEntries program = new RepeatedEntries();
    Arrays.setAll(program.rows, row -> filled(row + 1));
    System.out.println(program.run() + " " + Arrays.hashCode(program.out));
  }
}
