package programs;

/** Reads thread-local variables between launches. Some of them read the array themselves. */
public final class PerThread {
  private static final int[] DATA = new int[5000];
  private static final ThreadLocal<Integer> FIRST = ThreadLocal.withInitial(() -> DATA[7]);
  private static final ThreadLocal<Integer> OVERRIDING =
      new ThreadLocal<>() {
        @Override
        public Integer get() {
          return DATA[9];
        }
      };

  static void step(int[] data, int amount) {
    for (int i = 0; i < data.length; i++) {
      data[i] += amount + i;
    }
  }

  public static void main(String[] args) {
    OVERRIDING.set(0);
    int amount = 1;
    for (int round = 0; round < 20; round++) {
      step(DATA, amount);
      amount = FIRST.get() + (round == 12 ? OVERRIDING.get() : 0);
      if (round == 5) {
        FIRST.remove();
        step(DATA, amount);
      }
    }
    System.out.println(amount + " " + DATA[4999]);
  }
}
