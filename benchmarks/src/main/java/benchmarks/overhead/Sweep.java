package benchmarks.overhead;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One JVM's run of a loop at growing sizes. Prints elements, ns per call and a checksum. */
final class Sweep {
  private static final long BATCH_NANOS = 1_000_000;
  private static final int LEAST_BATCHES = 8;

  /** Vector code is as quick as two arrays' places in a cache line let it be. These are all. */
  private static final int LAYOUTS = 8;

  private final int[] integers;
  private final float[] in;
  private final float[] out;
  private final int side;

  private Sweep(int elements, int layout) {
    integers = new SplittableRandom(1).ints(elements, 0, 1_000).toArray();
    // The loops end with 'out', so the tail only moves that along the heap.
    in = new float[elements + 2 * layout];
    for (int i = 0; i < elements; i++) {
      in[i] = integers[i] / 1_000f;
    }
    out = new float[elements];
    side = (int) Math.sqrt(elements);
  }

  /** Takes the loop's name, the most elements, and the seconds for each size. */
  public static void main(String[] arguments) {
    long budget = (long) (Double.parseDouble(arguments[2]) * 1e9);
    for (int elements = 10; elements <= Integer.parseInt(arguments[1]); elements *= 10) {
      Sweep sweep = new Sweep(elements, 0);
      Runnable call = sweep.call(arguments[0]);
      nanosPerCall(call, budget / 2);
      double nanos = 0;
      for (int layout = 0; layout < LAYOUTS; layout++) {
        Runnable laidOut = new Sweep(elements, layout).call(arguments[0]);
        nanos += nanosPerCall(laidOut, budget / 2 / LAYOUTS) / LAYOUTS;
      }
      Arrays.fill(sweep.out, 0);
      call.run();
      System.out.println(elements + " " + nanos + " " + Arrays.hashCode(sweep.out));
    }
  }

  /** Each call is a region of its own, so its results are back in the arrays when it returns. */
  private Runnable call(String loop) {
    return switch (loop) {
      case "saxpy" -> () -> Loops.saxpy(0.5f, in, out);
      case "matmul" -> () -> Loops.matmul(in, in, out, side);
      case "stencil" -> () -> Loops.stencil(in, out, side);
      case "sum" -> () -> out[0] = Loops.sum(integers) % 1_000_000;
      default -> throw new IllegalArgumentException(loop);
    };
  }

  /** The median of the later half of the batches. */
  private static double nanosPerCall(Runnable call, long budget) {
    List<Double> times = new ArrayList<>();
    call.run();
    long end = System.nanoTime() + budget;
    int calls = 1;
    do {
      long nanos = batch(call, calls);
      times.add((double) nanos / calls);
      calls *= nanos < BATCH_NANOS ? 2 : 1;
    } while (System.nanoTime() < end || times.size() < LEAST_BATCHES);
    List<Double> later = times.stream().skip(times.size() / 2).sorted().toList();
    return later.get(later.size() / 2);
  }

  private static long batch(Runnable call, int calls) {
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      call.run();
    }
    return System.nanoTime() - start;
  }
}
