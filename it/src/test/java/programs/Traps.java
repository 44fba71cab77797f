package programs;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Relies on the JVM's signal handlers on other threads while a driver starts, and afterwards. */
public final class Traps {
  private static final AtomicBoolean DONE = new AtomicBoolean();

  static volatile int zero;
  static volatile int[] nothing;
  static volatile boolean missed;

  private Traps() {}

  static void square(int[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = i * i;
    }
  }

  private static void trap() {
    try {
      zero = 7 / zero * zero;
      missed = true;
    } catch (ArithmeticException expected) {
      try {
        missed = nothing.length >= 0;
      } catch (NullPointerException alsoExpected) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    Thread other =
        new Thread(
            () -> {
              while (!DONE.get()) {
                trap();
              }
            });
    other.start();
    int[] values = new int[10_000];
    square(values);
    DONE.set(true);
    other.join();
    trap();
    System.out.println(values[9_999] + (missed ? " with a missed exception" : ""));
  }
}
