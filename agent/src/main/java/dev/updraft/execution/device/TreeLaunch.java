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
  private final Map<Expr, List<CompiledKernel>> kernels = new HashMap<>();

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
      for (Expr axis : schedule.nests().get(i).axes()) {
        kernels.computeIfAbsent(axis, counter -> new ArrayList<>()).add(kernel);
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
          for (CompiledKernel kernel : kernels.getOrDefault(nest.root().counter(), List.of())) {
            int[] extents = GridSelection.extents(kernel.kernel(), launch.binding());
            boolean hasPoints = true;
            for (int i = 0; i < extents.length; i++) {
              Expr trips = kernel.kernel().axes().get(i).count();
              extents[i] = trips.isKnownAtEntry() ? (int) walk.applyAsLong(trips) : extents[i];
              hasPoints &= extents[i] > 0;
            }
            if (hasPoints) {
              submit.accept(kernel.call(launch, extents, walk));
            }
          }
          return ++steps % MOST_QUEUED != 0 || await.getAsBoolean();
        });
  }
}
