package programs;

/** Calls an accessor outside any region until it is compiled, and then inside one. */
public final class HotAccessor {
  public static final int N = 1 << 16;

  private HotAccessor() {}

  static void scale(int[] values, int by) {
    for (int i = 0; i < values.length; i++) {
      values[i] = values[i] * by + i;
    }
  }

  static int at(int[] values, int index) {
    return values[index];
  }

  static int pick(int[] values, int index) {
    return at(values, index) + 1;
  }

  static int solve(int[] values, boolean peek) {
    scale(values, 3);
    int seen = peek ? pick(values, N / 2) : 0;
    scale(values, 5);
    return seen;
  }

  /** The direct caller of a marked method is a region, which {@code main} must not be. */
  static void print(int[] values, boolean peek) {
    System.out.println(solve(values, peek));
  }

  public static void main(String[] args) {
    int[] values = new int[N];
    print(values, false);
    long sum = 0;
    for (int i = 0; i < 3_000_000; i++) {
      sum += pick(values, i % N);
    }
    System.out.println(sum);
    print(values, true);
    System.out.println(values[N - 1]);
  }
}
