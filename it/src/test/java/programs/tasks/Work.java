package programs.tasks;

import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;

/** Tasks as a library has them. No config names them, so their loops are reached only as tasks. */
public final class Work {
  private Work() {}

  /** A part of an array, for an executor. */
  public record Chunk(float[] a, int from, int to) implements Callable<Void> {
    @Override
    public Void call() {
      for (int i = from; i < to; i++) { // expect launch
        a[i] = a[i] * a[i] + i;
      }
      return null;
    }
  }

  /** Splits itself until its part is short. */
  @SuppressWarnings("serial")
  public static final class Halves extends RecursiveAction {
    private final float[] all;
    private final int from;
    private final int to;

    public Halves(float[] all, int from, int to) {
      this.all = all;
      this.from = from;
      this.to = to;
    }

    @Override
    protected void compute() {
      if (to - from > 200) {
        int middle = (from + to) / 2;
        invokeAll(new Halves(all, from, middle), new Halves(all, middle, to));
        return;
      }
      for (int i = from; i < to; i++) { // expect launch
        all[i] -= i;
      }
    }
  }

  /** A fork-join task that extends none of the JDK's kinds of such tasks. */
  @SuppressWarnings("serial")
  public static final class Direct extends ForkJoinTask<Void> {
    private final float[] all;

    public Direct(float[] all) {
      this.all = all;
    }

    @Override
    public Void getRawResult() {
      return null;
    }

    @Override
    protected void setRawResult(Void nothing) {}

    @Override
    protected boolean exec() {
      for (int i = 0; i < all.length; i++) { // expect launch
        all[i] *= 3;
      }
      return true;
    }
  }

  /** A thread that is its own task. */
  public static final class Worker extends Thread {
    private final float[] all;

    public Worker(float[] all) {
      this.all = all;
    }

    @Override
    public void run() {
      for (int i = 0; i < all.length; i++) { // expect launch
        all[i] += 2;
      }
    }
  }

  public static void onAnotherThread(float[] a) throws InterruptedException {
    Thread thread = new Thread(() -> triple(a));
    thread.start();
    thread.join();
  }

  private static void triple(float[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      a[i] *= 3;
    }
  }
}
