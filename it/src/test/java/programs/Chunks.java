package programs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The tasks of a pool, each of which runs a loop on a part of one range. */
public final class Chunks {
  public static final int TASKS = 4;
  public static final int SIZE = 1001;
  private static final int ROUNDS = 6;

  private Chunks() {}

  public static void main(String[] arguments) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(TASKS);
    int[] in = new int[SIZE];
    Arrays.setAll(in, i -> 1 + i * 7 % 13);
    in[600] = arguments[0].equals("failing") ? 0 : 5;
    int[] out = new int[SIZE];
    for (int round = 0; round < ROUNDS; round++) {
      System.out.println(run(pool, arguments[0], in, out) + " " + Arrays.hashCode(out));
    }
    pool.shutdown();
  }

  private static List<String> run(ExecutorService pool, String kind, int[] in, int[] out)
      throws InterruptedException {
    CyclicBarrier together = new CyclicBarrier(TASKS);
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int task = 0; task < TASKS; task++) {
      int from = task * SIZE / TASKS + (kind.equals("apart") ? 1 : 0);
      int to = (task + 1) * SIZE / TASKS;
      int factor = kind.equals("unlike") ? task : 3;
      tasks.add(new Part(together, in, out, from, to, factor, kind.equals("relative")));
    }
    List<String> results = new ArrayList<>();
    for (Future<Integer> done : pool.invokeAll(tasks)) {
      try {
        results.add(done.get().toString());
      } catch (ExecutionException e) {
        results.add(e.getCause() + " at " + e.getCause().getStackTrace()[0]);
      }
    }
    return results;
  }

  private record Part(
      CyclicBarrier together, int[] in, int[] out, int from, int to, int factor, boolean isRelative)
      implements Callable<Integer> {
    @Override
    public Integer call() throws InterruptedException, BrokenBarrierException {
      together.await();
      int i = from;
      for (; i < to; i++) {
        out[i] = out[i] * factor + 1000 / in[i] + (isRelative ? i - from : i);
      }
      return i + out[to - 1];
    }
  }
}
