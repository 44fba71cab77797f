package dev.updraft.execution.threads;

import dev.updraft.bind.Variant;
import dev.updraft.codegen.Lowering;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.RowSnapshot;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The bytecode of one variant of a plan. It stores straight into the program's arrays, unless it
 * may fault: then it works on copies, which are committed if it did not. Each worker has its own
 * copy of a private array. The last chunk has one more, which is committed.
 */
public final class ThreadProgram {
  /** More chunks than threads even out iterations of unequal length. */
  private static final int CHUNKS_PER_THREAD = 8;

  private static final double LEAST_WORK_PER_CHUNK = 50_000;

  private final Set<Memory> counted = new HashSet<>();
  private final Set<Memory> copied = new HashSet<>();
  private final Set<Memory> masked = new HashSet<>();
  private final Set<Memory> privates;
  private final List<Refusal> faults = new ArrayList<>();

  /**
   * The elements of each memory's last working copy. Reusing them spares one thread the clearing of
   * a new array.
   */
  private final Map<Memory, Reference<Object>> spares = new ConcurrentHashMap<>();

  private final List<Memory> memories;
  private final List<Expr> arguments;
  private final ThreadKernel code;

  /** Throws {@link Refused} if no class has room for the code. */
  public ThreadProgram(Plan plan, Variant variant) {
    Kernel kernel = new KernelBuilder(plan, variant, PassObserver.NONE).forThreads();
    privates = variant.privateArrays(plan);
    copied.addAll(privates);
    for (Access access : Statements.all(kernel.body(), Access.class)) {
      Memory memory = access.memory();
      if (access.mode() == Access.Mode.ADD) {
        counted.add(memory);
        copied.add(memory);
      } else if (!access.isLoad()
          && variant.mayFault()
          && memory.storage() == Memory.Storage.HOST) {
        copied.add(memory);
        if (variant.masked().contains(memory)) {
          masked.add(memory);
        }
      }
    }
    // No index needs to be a long. A row's number and a column each fit an int. A working copy is
    // a Java array, so the distance from its start does too, even if both ends have wrapped around.
    Lowering lowering =
        new Lowering(
            kernel,
            variant,
            memory -> memory.storage() == Memory.Storage.HOST && !copied.contains(memory),
            Set.of(),
            faults);
    code = new ThreadKernelClass(kernel, lowering, copied, masked).instantiate();
    memories = lowering.memories();
    arguments = lowering.arguments();
  }

  /**
   * The heap that a launch on so many threads needs for its working copies and its private arrays.
   */
  public long heapBytes(ProvedEntry launch, int threads) {
    long bytes = 0;
    for (Memory memory : memories) {
      long copies = privates.contains(memory) ? threads + 1 : isPerWorker(memory) ? threads : 1;
      if (memory.storage() == Memory.Storage.PRIVATE
          || memory.storage() == Memory.Storage.SCRATCH) {
        bytes += copies * launch.size(memory) * memory.element().bytes();
      } else if (copied.contains(memory)) {
        int width = memory.element().bytes() + (masked.contains(memory) ? 1 : 0);
        bytes += copies * WorkingCopy.extent(launch.binding().section(memory)).size() * width;
      }
    }
    return bytes;
  }

  /**
   * Runs a launch whose arrays are current on the host, on at most so many threads. Throws {@link
   * Refused}, with the arrays as they were, if it faults.
   */
  public void run(ProvedEntry launch, Workers pool, int threads) {
    Workers.WorkerSet workers = pool.upTo(threads);
    int trips = launch.trips();
    double worthwhile = Math.max(threads, launch.binding().work() / LEAST_WORK_PER_CHUNK);
    int chunks = (int) Math.min(Math.min(trips, worthwhile), threads * CHUNKS_PER_THREAD);
    Run run = new Run(launch, Math.min(chunks, threads));
    run.copies.forEach(copy -> copy.fill(workers));
    int sumCount = launch.plan().root().carried().size();
    long[] sums = new long[chunks * sumCount];
    AtomicInteger fault = new AtomicInteger();

    workers.run(
        chunks,
        (worker, chunk) -> {
          if (fault.get() == 0) {
            int from = (int) ((long) trips * chunk / chunks);
            int to = (int) ((long) trips * (chunk + 1) / chunks);

            @Nullable Object[] arrays =
                chunk == chunks - 1 ? run.forLastChunk(worker) : run.arrays[worker];
            run.kernels[worker].run(from, to, arrays, run.numbers, sums, chunk * sumCount, fault);
          }
        });
    if (fault.get() != 0) {
      throw new Refused(faults.get(fault.get() - 1));
    }
    for (WorkingCopy copy : run.copies) {
      copy.commit(workers);
      spares.put(copy.memory(), new WeakReference<>(copy.elements));
    }
    run.counts.forEach(copy -> copy.addUp(workers));
    launch.finish(sums);
  }

  private boolean isPerWorker(Memory memory) {
    return memory.storage() == Memory.Storage.PRIVATE
        || counted.contains(memory)
        || privates.contains(memory);
  }

  /**
   * All that a launch allocates. It is made before the first store, so that running out of heap
   * does no harm.
   */
  private final class Run {
    final List<WorkingCopy> copies = new ArrayList<>();
    final List<WorkingCopy> counts = new ArrayList<>();
    final @Nullable Object[][] arrays;
    private final @Nullable Object[] ofLastChunk = new Object[2 * memories.size()];
    final ThreadKernel[] kernels;
    final long[] numbers = new long[memories.size() + arguments.size()];

    Run(ProvedEntry launch, int workers) {
      arrays = new Object[workers][2 * memories.size()];
      kernels = new ThreadKernel[workers];
      for (int worker = 0; worker < workers; worker++) {
        kernels[worker] = code.copy();
        for (int i = 0; i < memories.size(); i++) {
          Memory memory = memories.get(i);
          if (worker == 0 || isPerWorker(memory)) {
            place(launch, i, arrays[worker]);
          } else {
            System.arraycopy(arrays[0], 2 * i, arrays[worker], 2 * i, 2);
          }
        }
      }
      for (int i = 0; i < memories.size(); i++) {
        if (privates.contains(memories.get(i))) {
          WorkingCopy copy = workingCopy(launch, i);
          copies.add(copy);
          ofLastChunk[2 * i] = copy.elements;
        }
      }
      for (int i = 0; i < arguments.size(); i++) {
        numbers[memories.size() + i] = launch.values().applyAsLong(arguments.get(i));
      }
    }

    /** A worker may run other chunks after the last, so that one cannot use the worker's copies. */
    @Nullable Object[] forLastChunk(int worker) {
      for (int i = 0; i < ofLastChunk.length; i++) {
        if (ofLastChunk[i] == null) {
          ofLastChunk[i] = arrays[worker][i];
        }
      }
      return ofLastChunk;
    }

    private WorkingCopy workingCopy(ProvedEntry launch, int index) {
      Memory memory = memories.get(index);
      Reference<Object> spare = spares.remove(memory);
      return new WorkingCopy(
          launch.data().get(launch.indexOf(memory)),
          launch.binding().section(memory),
          masked.contains(memory),
          spare == null ? null : spare.get());
    }

    private void place(ProvedEntry launch, int index, @Nullable Object[] own) {
      Memory memory = memories.get(index);
      if (memory.storage() == Memory.Storage.PRIVATE
          || memory.storage() == Memory.Storage.SCRATCH) {
        own[2 * index] =
            WorkingCopy.newArray(
                memory.element(), WorkingCopy.arrayLength(memory, launch.size(memory)));
        return;
      }
      HostData data = launch.data().get(launch.indexOf(memory));
      RowSnapshot rows = data.rows();
      if (copied.contains(memory)) {
        WorkingCopy copy = workingCopy(launch, index);
        if (!privates.contains(memory)) {
          (counted.contains(memory) ? counts : copies).add(copy);
        }
        own[2 * index] = copy.elements;
        own[2 * index + 1] = copy.mask;
        numbers[index] = copy.offset;
      } else {
        own[2 * index] = rows == null ? data.owner() : rows.leaves();
      }
    }
  }
}
