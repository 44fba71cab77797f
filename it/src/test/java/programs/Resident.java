package programs;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Keeps arrays on the device in each of the ways there are, and exits from inside a region. */
public final class Resident {
  public static final int N = 50_000;

  private final float[] state = new float[N];

  private Resident() {}

  public static void main(String[] args) throws ExecutionException, InterruptedException {
    Resident model = new Resident();
    ExecutorService other = Executors.newSingleThreadExecutor();
    for (int i = 0; i < 5; i++) {
      other.submit(model::step).get();
    }
    other.shutdown();
    show(model.state.clone());

    int[] picks = new Random(2).ints(N, 0, 100).toArray();
    float[] picked = new float[N];
    gather(floats(), picks, picked, 100);
    show(picked);

    float[] scaled = floats();
    scaleInAPool(scaled);
    show(scaled);

    float[] last = floats();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> show(last)));
    solveAndExit(last);
  }

  void step() {
    for (int i = 0; i < state.length; i++) {
      state[i] = state[i] * 0.5f + i;
    }
  }

  static void gather(float[] table, int[] picks, float[] out, int used) {
    for (int i = 0; i < out.length; i++) {
      out[i] = table[picks[i]];
    }
  }

  static void scaleInAPool(float[] values) throws ExecutionException, InterruptedException {
    Library.loopFor(1, values.length, i -> values[i] *= 3);
  }

  static void solveAndExit(float[] field) {
    float[] next = new float[field.length];
    for (int sweep = 0; sweep < 10; sweep++) {
      Library.smooth(field, next);
      System.arraycopy(next, 1, field, 1, field.length - 2);
      System.out.println("sweep " + sweep + ": " + field[9]);
    }
    System.exit(0);
  }

  private static float[] floats() {
    Random random = new Random(1);
    float[] values = new float[N];
    for (int i = 0; i < N; i++) {
      values[i] = random.nextFloat();
    }
    return values;
  }

  private static void show(float[] values) {
    System.out.println(Arrays.hashCode(values));
  }

  private static final class Library {
    static void smooth(float[] from, float[] to) {
      for (int i = 1; i < from.length - 1; i++) {
        to[i] = (from[i - 1] + from[i + 1]) / 2;
      }
    }

    static void loopFor(int from, int to, IntConsumer body)
        throws ExecutionException, InterruptedException {
      ForkJoinPool pool = new ForkJoinPool(2);
      pool.submit(
              () -> IntStream.range(0, to - from).parallel().forEach(i -> body.accept(from + i)))
          .get();
      pool.shutdown();
    }
  }
}
