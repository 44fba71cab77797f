package dev.updraft.execution.threads;

import dev.updraft.bind.Variant;
import dev.updraft.bind.WorkProfile;
import dev.updraft.codegen.Lowering;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.TreeWalk;
import dev.updraft.induction.FirstMatch;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import dev.updraft.schedule.BlockedSum;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.KernelBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleFunction;

/**
 * The bytecode of one variant of a plan. It stores straight into the program's arrays, unless it
 * may fault afterwards: then it works on copies, which are committed if it did not. Each worker has
 * its own copy of a private array. The last chunk has one more, which is committed.
 */
public final class ThreadProgram {
  /** A step of a transformed nest with less work is over before a second thread has woken. */
  private static final double LEAST_SHARED_WORK = 100_000;

  /** Each step makes a few short-lived objects, for which the heap must have room to the end. */
  private static final long HEAP_FOR_STEPS = 1 << 20;

  private final LaunchArrays.Treatment treatment;
  private final List<Refusal> faults = new ArrayList<>();
  private final List<Memory> memories;

  /** The memories that the code stores to. */
  private final Set<Memory> written = new HashSet<>();

  /** The code of each parallel loop, by its counter. A transformed nest has several. */
  private final Map<Expr, CompiledLoop> loops = new LinkedHashMap<>();

  /** Throws {@link Refused} if no class has room for the code. */
  public ThreadProgram(Plan plan, Variant variant) {
    Restructuring restructuring = plan.restructuring();
    Map<Expr, Loop> roots = new LinkedHashMap<>();
    if (restructuring == null) {
      roots.put(plan.root().counter(), plan.root());
    } else {
      ScheduleTree.nests(restructuring.launched()).stream()
          .filter(nest -> !variant.isIdle(nest.onThreads().body()))
          .forEach(nest -> roots.put(nest.root().counter(), nest.onThreads()));
    }
    treatment = treatment(List.copyOf(roots.values()), plan, variant);
    KernelBuilder builder = new KernelBuilder(plan, variant, PassObserver.NONE);
    int cores = Runtime.getRuntime().availableProcessors();
    roots.forEach(
        (name, root) -> loops.put(name, compile(builder.forThreads(root, cores), variant)));
    memories =
        loops.values().stream().flatMap(loop -> loop.memories().stream()).distinct().toList();
  }

  private static LaunchArrays.Treatment treatment(List<Loop> code, Plan plan, Variant variant) {
    Set<Memory> privates = variant.privateArrays(plan);
    Set<Memory> atRisk = variant.storedBeforeAFault(plan);
    Set<Memory> copied = new HashSet<>(privates);
    Set<Memory> counted = new HashSet<>();
    Set<Memory> masked = new HashSet<>();
    for (Access access : Statements.all(code, Access.class)) {
      Memory memory = access.memory();
      if (access.mode() == Access.Mode.ADD) {
        counted.add(memory);
        copied.add(memory);
      } else if (!access.isLoad()
          && atRisk.contains(memory)
          && memory.storage() == Memory.Storage.HOST) {
        copied.add(memory);
        if (variant.masked().contains(memory)) {
          masked.add(memory);
        }
      }
    }
    return new LaunchArrays.Treatment(copied, counted, privates, masked, new ConcurrentHashMap<>());
  }

  private CompiledLoop compile(Kernel kernel, Variant variant) {
    // To the code, a copy that starts at zero is like the program's array.
    Set<Memory> copied = new HashSet<>(treatment.copied());
    copied.removeIf(treatment::startsAtZero);
    written.addAll(Statements.written(kernel.body()));
    // No index needs to be a long. A row's number and a column each fit an int. A working copy is
    // a Java array, so the distance from its start does too, even if both ends have wrapped around.
    Lowering lowering =
        new Lowering(
            kernel,
            variant,
            memory -> memory.storage() == Memory.Storage.HOST && !copied.contains(memory),
            Set.of(),
            faults);
    ThreadKernel code =
        new ThreadKernelClass(kernel, lowering, copied, treatment.masked()).instantiate();
    return new CompiledLoop(
        code, kernel.axes().get(0).count(), lowering.memories(), lowering.arguments());
  }

  /**
   * The heap that a launch on so many threads needs for its working copies and its private arrays.
   */
  public long heapBytes(ProvedEntry launch, int threads) {
    return LaunchArrays.bytes(launch, memories, treatment, threads)
        + (launch.plan().restructuring() == null ? 0 : HEAP_FOR_STEPS);
  }

  /**
   * Runs a launch whose arrays are current on the host, on at most so many threads. Throws {@link
   * Refused}, with the arrays as they were, if it faults.
   */
  public void run(ProvedEntry launch, Workers pool, int threads) {
    launch.finish(launch.whileOpen(() -> compute(launch, pool, threads)));
  }

  /** The heap that {@link #runDry} needs. */
  public long heapBytesOfDryRun(ProvedEntry launch) {
    return heapBytes(launch, 1)
        + launch.data().stream()
            .filter(
                data ->
                    written.contains(data.memory()) && !treatment.copied().contains(data.memory()))
            .mapToLong(LaunchArrays::standInBytes)
            .sum();
  }

  /**
   * Runs a launch again and again without any effect. Its data must all lie in Java arrays, which
   * the program may go on to use.
   *
   * @param threads those that a real launch would have
   */
  public void runDry(ProvedEntry launch, DryRun dry, int threads) {
    LaunchArrays arrays = new LaunchArrays(launch, memories, treatment, 1, written);
    arrays.fill(dry.thread(0));
    int pieces = DryRun.pieces(launch.trips(), launch.binding().work());
    do {
      runKernels(launch, arrays, dry::thread, threads, pieces, dry.stop);
    } while (dry.isRunning());
  }

  private long[] compute(ProvedEntry launch, Workers pool, int threads) {
    boolean isTransformed = launch.plan().restructuring() != null;
    int workers = isTransformed ? threads : Math.min(launch.trips(), threads);
    LaunchArrays arrays = new LaunchArrays(launch, memories, treatment, workers, Set.of());
    AtomicInteger fault = new AtomicInteger();
    Workers.WorkerSet all = pool.upTo(threads);
    arrays.fill(all);
    long[] sums =
        runKernels(
            launch,
            arrays,
            work -> isTransformed && work < LEAST_SHARED_WORK ? pool.upTo(1) : all,
            threads,
            BlockedSum.appliesTo(launch.plan(), launch.binding())
                ? BlockedSum.blocks(launch.trips())
                : CompiledLoop.chunks(launch.trips(), launch.binding().work(), threads),
            fault);
    if (fault.get() != 0) {
      throw new Refused(faults.get(fault.get() - 1));
    }
    arrays.commit(all);
    return sums;
  }

  /**
   * Runs a launch once.
   *
   * @param workers gives the threads for a loop with so much work
   * @param chunks those of the root, if it is parallel
   */
  private long[] runKernels(
      ProvedEntry launch,
      LaunchArrays arrays,
      DoubleFunction<Workers.WorkerSet> workers,
      int threads,
      int chunks,
      AtomicInteger fault) {
    Restructuring restructuring = launch.plan().restructuring();
    return restructuring == null
        ? runWhole(launch, arrays, workers.apply(launch.binding().work()), chunks, fault)
        : runSteps(launch, restructuring, arrays, workers, threads, fault);
  }

  /** Runs a nest whose root is parallel, and returns the sums of each chunk. */
  private long[] runWhole(
      ProvedEntry launch,
      LaunchArrays arrays,
      Workers.WorkerSet workers,
      int chunks,
      AtomicInteger fault) {
    Loop root = launch.plan().root();
    long[] sums = new long[chunks * root.carried().size()];
    Workers.WorkerSet runner =
        launch.plan().nest().isSearch() ? untilMatch(workers, sums) : workers;
    CompiledLoop loop = Objects.requireNonNull(loops.get(root.counter()));
    loop.new Call(arrays).run(launch.values(), runner, chunks, sums, fault);
    return sums;
  }

  /** Leaves out the chunks of a search that come after one that is seen to have a match. */
  private static Workers.WorkerSet untilMatch(Workers.WorkerSet workers, long[] matches) {
    Arrays.fill(matches, FirstMatch.NONE);
    return (chunks, work) ->
        workers.run(
            chunks,
            (worker, chunk) -> {
              int earlier = 0;
              while (earlier < chunk && matches[earlier] == FirstMatch.NONE) {
                earlier++;
              }
              if (earlier == chunk) {
                work.run(worker, chunk);
              }
            });
  }

  /** Runs a transformed nest, and returns the results of its root. */
  private long[] runSteps(
      ProvedEntry launch,
      Restructuring restructuring,
      LaunchArrays arrays,
      DoubleFunction<Workers.WorkerSet> workers,
      int threads,
      AtomicInteger fault) {
    WorkProfile profile = Objects.requireNonNull(launch.binding().profile());
    EntryValues values = launch.values().copy();
    values.define(
        ScheduleTree.ParallelNest.threads(launch.plan().root().counter().pool()), threads);
    List<Expr> needed = new ArrayList<>();
    Map<Expr, CompiledLoop.Call> calls = new HashMap<>();
    loops.forEach(
        (name, loop) -> {
          needed.add(loop.trips());
          needed.addAll(loop.arguments());
          calls.put(name, loop.new Call(arrays));
        });
    TreeWalk walk = new TreeWalk(restructuring, needed, values);
    long[] noSums = {};
    walk.forEachStep(
        nest -> {
          CompiledLoop.Call call = calls.get(nest.root().counter());
          if (call != null && call.trips(walk) > 0) {
            double work = profile.workOfOneRun(nest.root().counter());
            int chunks = CompiledLoop.chunks(call.trips(walk), work, threads);
            call.run(walk, workers.apply(work), chunks, noSums, fault);
          }
          return fault.get() == 0;
        });
    Memory results = restructuring.results();
    return results == null ? noSums : (long[]) arrays.elements(results);
  }
}
