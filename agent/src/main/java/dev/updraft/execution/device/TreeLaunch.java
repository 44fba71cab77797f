package dev.updraft.execution.device;

import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.TreeWalk;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.plan.Restructuring;
import dev.updraft.schedule.GridSelection;
import dev.updraft.schedule.Schedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Queues the kernels of a transformed nest, step by step. */
final class TreeLaunch {
  /** After so many steps the host waits, so that the driver's queue cannot grow without end. */
  private static final int MOST_QUEUED = 2048;

  private final ProvedEntry launch;
  private final TreeWalk walk;
  private long steps;

  /**
   * The kernels that have a loop as an axis, by its counter. A nest's root is one of all its own.
   */
  private final Map<Expr, List<Repeated>> kernels = new HashMap<>();

  /** A kernel with its first call, of which later steps change only what they must. */
  private final class Repeated {
    private final CompiledKernel kernel;
    private final int[] widest;
    private CompiledKernel.@Nullable Call first;
    private int[] changing = {};

    Repeated(CompiledKernel kernel) {
      this.kernel = kernel;
      widest = GridSelection.extents(kernel.kernel(), launch.binding());
    }

    void call(Consumer<CompiledKernel.Call> submit) {
      int[] extents = widest.clone();
      for (int i = 0; i < extents.length; i++) {
        Expr trips = kernel.kernel().axes().get(i).count();
        extents[i] = trips.isKnownAtEntry() ? (int) walk.applyAsLong(trips) : extents[i];
        if (extents[i] <= 0) {
          return;
        }
      }
      if (first == null) {
        List<Expr> arguments = kernel.arguments();
        changing =
            IntStream.range(0, arguments.size())
                .filter(i -> walk.varies(arguments.get(i)))
                .toArray();
        first = kernel.call(launch, extents, walk);
        submit.accept(first);
      } else {
        submit.accept(kernel.again(first, launch, extents, changing, walk));
      }
    }
  }

  /** {@code compiled} has one kernel for each nest of the schedule. */
  TreeLaunch(
      ProvedEntry launch,
      Restructuring restructuring,
      Schedule schedule,
      List<CompiledKernel> compiled) {
    this.launch = launch;
    List<Expr> needed = new ArrayList<>();
    for (int i = 0; i < compiled.size(); i++) {
      CompiledKernel kernel = compiled.get(i);
      Repeated repeated = new Repeated(kernel);
      for (Expr axis : schedule.nests().get(i).axes()) {
        kernels.computeIfAbsent(axis, counter -> new ArrayList<>()).add(repeated);
      }
      needed.addAll(kernel.arguments());
      kernel.kernel().axes().stream()
          .map(Loop::count)
          .filter(Expr::isKnownAtEntry)
          .forEach(needed::add);
    }
    walk = new TreeWalk(restructuring, needed, launch.values());
  }

  /**
   * Makes the call of each kernel in each step, unless it has no points then.
   *
   * @param await waits for the kernels so far, and returns false if one has faulted
   */
  void forEachCall(Consumer<CompiledKernel.Call> submit, BooleanSupplier await) {
    walk.forEachStep(
        nest -> {
          for (Repeated kernel : kernels.getOrDefault(nest.root().counter(), List.of())) {
            kernel.call(submit);
          }
          return ++steps % MOST_QUEUED != 0 || await.getAsBoolean();
        });
  }
}
