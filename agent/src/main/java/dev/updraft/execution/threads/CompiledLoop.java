package dev.updraft.execution.threads;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Memory;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The class of one parallel loop, and what a call of it must be given. */
record CompiledLoop(ThreadKernel kernel, Expr trips, List<Memory> memories, List<Expr> arguments) {
  /** More chunks than threads even out iterations of unequal length. */
  private static final int CHUNKS_PER_THREAD = 8;

  private static final double LEAST_WORK_PER_CHUNK = 50_000;

  /** Into how many chunks a run with so many trips and so much work is cut. */
  static int chunks(long trips, double work, int threads) {
    double worthwhile = Math.max(threads, work / LEAST_WORK_PER_CHUNK);
    return (int) Math.min(Math.min((double) trips, worthwhile), threads * CHUNKS_PER_THREAD);
  }

  /** The loop with the arrays of one launch. It may run several times, with other values. */
  final class Call {
    private final ThreadKernel[] kernels;
    private final @Nullable Object[][] arrays;
    private final @Nullable Object[][] ofLastChunk;
    private final long[] numbers = new long[memories.size() + arguments.size()];

    Call(LaunchArrays all) {
      kernels = new ThreadKernel[all.workers()];
      arrays = new Object[kernels.length][];
      ofLastChunk = new Object[kernels.length][];
      for (int worker = 0; worker < kernels.length; worker++) {
        // The values that several of its methods use are its fields.
        all.padding.add();
        kernels[worker] = kernel.copy();
        all.padding.add();
        arrays[worker] = all.of(memories, worker, false);
        ofLastChunk[worker] = all.hasPrivates() ? all.of(memories, worker, true) : arrays[worker];
      }
      for (int i = 0; i < memories.size(); i++) {
        numbers[i] = all.offset(memories.get(i));
      }
    }

    long trips(ExprInterpreter values) {
      return values.applyAsLong(trips);
    }

    /**
     * Runs all iterations, unless one faults.
     *
     * @param sums gets the sums of each chunk
     */
    void run(
        ExprInterpreter values,
        Workers.WorkerSet workers,
        int chunks,
        long[] sums,
        AtomicInteger fault) {
      for (int i = 0; i < arguments.size(); i++) {
        numbers[memories.size() + i] = values.applyAsLong(arguments.get(i));
      }
      long count = trips(values);
      workers.run(
          chunks,
          (worker, chunk) -> {
            if (fault.get() == 0) {
              int from = (int) (count * chunk / chunks);
              int to = (int) (count * (chunk + 1) / chunks);
              @Nullable Object[] own = chunk == chunks - 1 ? ofLastChunk[worker] : arrays[worker];
              int sumsAt = chunk * (sums.length / chunks);
              kernels[worker].run(from, to, own, numbers, sums, sumsAt, fault);
            }
          });
    }
  }
}
