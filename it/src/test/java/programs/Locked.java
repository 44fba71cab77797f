package programs;

import java.util.Arrays;

/** Loops that run while a class is being initialised, and while monitors are held. */
public final class Locked {
  private static final int[] TABLE = new int[50_000];

  static {
    for (int i = 0; i < TABLE.length; i++) {
      TABLE[i] = square(i);
    }
  }

  private Locked() {}

  private static int square(int i) {
    return i * i;
  }

  static synchronized void shift() {
    for (int i = 0; i < TABLE.length; i++) {
      TABLE[i] += square(i + 1);
    }
    synchronized (TABLE) {
      for (int i = 0; i < TABLE.length; i++) {
        TABLE[i] ^= i;
      }
    }
  }

  public static void main(String[] arguments) {
    shift();
    System.out.println(Arrays.hashCode(TABLE));
  }
}
