package programs.shapes;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Calls, objects and paths that are seldom taken. */
public final class Callees {
  private static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
  private static volatile boolean cancelled;
  private static int progress;

  private Callees() {}

  private enum Mode {
    ADD,
    SCALE
  }

  private record Complex(double re, double im) {
    Complex squarePlus(Complex c) {
      return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
    }
  }

  private static final class Sum {
    private float total;

    void add(float value) {
      total += value;
    }
  }

  public static void valuesCarriedByAnInnerLoop(double[] x, int[] steps) {
    for (int i = 0; i < x.length; i++) { // expect launch
      Complex c = new Complex(x[i], 0.6);
      Complex z = new Complex(0, 0);
      int step = 0;
      for (; step < 50 && z.re() < 2; step++) {
        z = z.squarePlus(c);
      }
      steps[i] = step;
    }
  }

  public static void objectThatChanges(float[][] m, float[] out) {
    new Sum().add(0);
    for (int i = 0; i < m.length; i++) { // expect launch
      Sum sum = new Sum();
      for (float value : m[i]) {
        if (value > 0) {
          sum.add(value);
        }
      }
      out[i] = sum.total;
    }
  }

  public static void composedFunctions(double[] a) {
    DoubleUnaryOperator absolute = Math::abs;
    DoubleUnaryOperator both = absolute.andThen(Math::sqrt).compose(x -> x - 0.25);
    for (int i = 0; i < a.length; i++) { // expect launch
      a[i] = both.applyAsDouble(a[i]);
    }
  }

  public static void boxes(float[] a) {
    Function<Float, Integer> sign = x -> x < 0 ? -1000 : 1000;
    for (int i = 0; i < a.length; i++) { // expect launch
      a[i] = sign.apply(a[i]);
    }
  }

  public static void lambdaMadeInTheLoop(double[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      double own = a[i];
      a[i] = twice(x -> x * own + 1, i);
    }
  }

  private static double twice(DoubleUnaryOperator function, double x) {
    return function.applyAsDouble(function.applyAsDouble(x));
  }

  public static void switches(int[] a, char[] out, int n) {
    Mode mode = Mode.values()[n % 2];
    for (int i = 0; i < a.length; i++) { // expect launch
      int value =
          switch (a[i]) {
            case 0, 1 -> 7;
            case 2 -> TABLE[i & 7];
            case 1000 -> -1;
            default -> a[i];
          };
      switch (mode) {
        case ADD -> out[i] += value;
        default -> out[i] *= value;
      }
    }
  }

  public static void helpersOfTheJdk(long[] a, float[] b, boolean[] flags) {
    for (int i = 0; i < a.length; i++) { // expect launch
      a[i] = Long.rotateLeft(Math.addExact(a[i], 1), i) + Integer.compare(i, 9);
      flags[i] ^= Float.isNaN(b[Objects.checkIndex(i, 999)]) || Math.signum(b[i]) > 0;
    }
  }

  public static void bandsInAList(float[] red, float[] grey) {
    List<float[]> bands = List.of(red, grey, red);
    for (int i = 0; i < red.length; i++) { // expect launch
      bands.get(1)[i] = bands.get(0)[i] / 3;
    }
  }

  private record Band(float[] data, float weight) {}

  public static void fewObjects(float[] red, float[] green, float[] grey) {
    Band[] bands = {new Band(red, 0.3f), null, new Band(green, 0.6f), new Band(red, 0.1f)};
    bands[1] = bands[2];
    for (int i = 0; i < grey.length; i++) { // expect launch
      float sum = 0;
      for (Band band : bands) {
        if (sum > 0.2f) {
          break;
        }
        sum += band.weight() * band.data()[i];
      }
      grey[i] = sum;
    }
  }

  public static void listOfFunctions(double[] a) {
    List<DoubleUnaryOperator> steps = new ArrayList<>(List.of(Math::abs, x -> x + 1, Math::sqrt));
    for (int i = 0; i < a.length; i++) { // expect launch
      for (DoubleUnaryOperator step : steps) {
        a[i] = step.applyAsDouble(a[i]);
      }
    }
  }

  public static void manyObjects(float[] a, float[] out) {
    Band[] bands = new Band[99];
    Arrays.setAll(bands, b -> new Band(a, b));
    for (int i = 0; i < out.length; i++) { // expect launch
      for (Band band : bands) {
        out[i] += band.weight();
      }
    }
  }

  public static void heapBuffers(float[] a, float[] b) {
    FloatBuffer in = FloatBuffer.wrap(a, 5, 200).slice();
    FloatBuffer out = FloatBuffer.wrap(b);
    for (int i = 0; i < in.limit(); i++) { // expect launch
      out.put(i, in.get(i) + 1);
    }
  }

  public static void bytesOfABuffer(byte[] a) {
    ByteBuffer bytes = ByteBuffer.wrap(a);
    for (int i = 0; i < bytes.capacity(); i++) { // expect launch
      bytes.put(i, (byte) ~bytes.get(i));
    }
  }

  public static void cancelFlags(float[] a) {
    AtomicBoolean stop = new AtomicBoolean();
    for (int i = 0; i < a.length && !cancelled; i++) { // expect launch
      if (stop.get() || Thread.currentThread().isInterrupted()) {
        break;
      }
      a[i]++;
    }
  }

  public static void logsWhatNeverHappens(float[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      assert a[i] < 9;
      if (a[i] > 5) {
        System.out.println("odd value " + a[i]);
      }
      a[i] = -a[i];
    }
  }

  public static void asksALogger(float[] a) {
    Logger log = Logger.getLogger("shapes");
    for (int i = 0; i < a.length; i++) { // expect launch
      if (log.isLoggable(Level.FINE)) {
        log.fine("at " + i);
      }
      log.finest("next");
      if (a[i] > 5) {
        log.warning("odd value");
      }
      a[i] = "digits".charAt(i % 6);
    }
  }

  public static void tellsAListener(float[] a) {
    IntConsumer listener = a.length > 9999 ? System.out::println : null;
    for (int i = 0; i < a.length; i++) { // expect launch
      if (Thread.interrupted()) {
        throw new IllegalStateException("interrupted at " + i);
      }
      if (listener != null && i % 10 == 0) {
        listener.accept(i);
      }
      a[i] = i;
    }
  }

  public static int reportsProgress(float[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      if (i % 100 == 0) {
        progress = i;
      }
      a[i] = i;
    }
    return progress;
  }

  public static int storesAFieldRarely(float[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      if (a[i] > 5) {
        progress = progress * 31 + i;
      }
      a[i] = i;
    }
    return progress;
  }

  public static int cursorInAField(float[] a, float[] b) {
    FloatBuffer in = FloatBuffer.wrap(a, 5, 200);
    for (int i = 0; in.hasRemaining(); i++) { // expect launch
      b[i] = in.get();
    }
    return in.position();
  }

  public static void storesAVolatile(float[] a) {
    for (int i = 0; i < a.length; i++) { // expect field-store
      cancelled = false;
      a[i] = i;
    }
  }

  public static void catchesItsOwn(int[] a, int[] out) {
    for (int i = 0; i < a.length; i++) { // expect exception
      try {
        out[i] = 100 / a[i];
      } catch (ArithmeticException e) {
        out[i] = -1;
      }
    }
  }

  public static void recursion(int[] a) {
    for (int i = 0; i < a.length; i++) { // expect call
      a[i] = fibonacci(a[i] % 8);
    }
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  public static void locks(int[] a) {
    for (int i = 0; i < a.length; i++) { // expect synchronized
      synchronized (TABLE) {
        a[i]++;
      }
    }
  }
}
