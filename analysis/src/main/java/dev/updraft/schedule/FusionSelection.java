package dev.updraft.schedule;

import dev.updraft.bind.OperationCount;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the kernels of a peeled iteration that a {@link KernelFusion} joins. */
final class FusionSelection {
  /** The local memory of so many cooperative reductions fits a work-group together. */
  private static final int MOST_SMALL_PARTS = 4;

  /** These keep a kernel well within the limits on its parameters and its length. */
  private static final int MOST_MEMORIES = 24;

  private static final int MOST_OPERATIONS = 4_000;

  private final KernelBuilder builder;
  private final FusibleNests fusible;

  private FusionSelection(KernelBuilder builder, FusibleNests fusible) {
    this.builder = builder;
    this.fusible = fusible;
  }

  /** The same kernels in the same order, with some of them joined. They must not fault. */
  static List<Schedule.NestSchedule> apply(
      List<Schedule.NestSchedule> nests, KernelBuilder builder, FusibleNests fusible) {
    FusionSelection selection = new FusionSelection(builder, fusible);
    List<Schedule.NestSchedule> fused = new ArrayList<>();
    for (int at = 0; at < nests.size(); ) {
      Schedule.NestSchedule first = nests.get(at);
      boolean byIteration = fusible.narrow().contains(selection.root(first).counter());
      List<Schedule.NestSchedule> parts =
          selection.leadingParts(nests.subList(at, nests.size()), byIteration);
      Schedule.Fused mapping = new Schedule.Fused(parts, byIteration);
      fused.add(
          parts.size() < 2
              ? first
              : new Schedule.NestSchedule(first.phase(), List.of(), Map.of(), mapping));
      at += Math.max(1, parts.size());
    }
    return fused;
  }

  private List<Schedule.NestSchedule> leadingParts(
      List<Schedule.NestSchedule> nests, boolean byIteration) {
    List<Schedule.NestSchedule> parts = new ArrayList<>();
    Set<Memory> memories = new HashSet<>();
    double operations = 0;
    for (Schedule.NestSchedule nest : nests) {
      Schedule.NestSchedule part = byIteration ? asPhase(nest, root(nests.get(0))) : asWhole(nest);
      Loop code = root(nest).withBody(builder.phases().get(nest.phase()).body());
      Statements.all(code.body(), Access.class).forEach(access -> memories.add(access.memory()));
      for (Loop loop : Statements.all(List.of(code), Loop.class)) {
        operations += OperationCount.ofIteration(loop);
      }
      if (part == null
          || memories.size() > MOST_MEMORIES
          || operations > MOST_OPERATIONS
          || (!byIteration && parts.size() == MOST_SMALL_PARTS)) {
        break;
      }
      parts.add(part);
    }
    return List.copyOf(parts);
  }

  private Schedule.@Nullable NestSchedule asPhase(Schedule.NestSchedule nest, Loop root) {
    Schedule.NestSchedule plain = plain(nest, nest.axes());
    return root(nest).counter().equals(root.counter())
            && KernelFusion.suits(root, builder.kernel(plain))
        ? plain
        : null;
  }

  private Schedule.@Nullable NestSchedule asWhole(Schedule.NestSchedule nest) {
    Loop root = root(nest);
    if (!fusible.small().contains(root.counter())) {
      return null;
    } else if (root.count().is(1) && nest.mapping() instanceof Schedule.SharedReduction) {
      return nest;
    }
    boolean hasLanes = nest.mapping() instanceof Schedule.LanePerThread;
    return hasLanes ? null : plain(nest, List.of(root.counter()));
  }

  private static Schedule.NestSchedule plain(Schedule.NestSchedule nest, List<Expr> axes) {
    return new Schedule.NestSchedule(nest.phase(), axes, Map.of(), new Schedule.PointPerThread());
  }

  private Loop root(Schedule.NestSchedule nest) {
    return builder.phases().get(nest.phase()).root();
  }
}
