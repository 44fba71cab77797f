package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * Proves a transformed nest for the values at one entry: each transformation is legal, and each
 * parallel nest is parallel. It accesses the same elements as the original nest, so the sections
 * and the checks that cannot fail are those of the original.
 */
final class TreeProof {
  private final Plan plan;
  private final Variant original;
  private final ToLongFunction<Expr> entry;
  private final Set<Origin> ofOriginal = new HashSet<>();
  private final Set<Origin> unproved;
  private final Set<Origin> mayWrap = new HashSet<>();
  private final Set<Expr> parallel = new HashSet<>();
  private final Map<Expr, Integer> extents;

  private TreeProof(Plan plan, Binding asWritten, ToLongFunction<Expr> entry) {
    this.plan = plan;
    this.original = asWritten.variant();
    this.entry = entry;
    this.unproved = new HashSet<>(original.unproved());
    this.extents = new HashMap<>(asWritten.extents());
    Statements.all(plan.root().body(), Access.class).forEach(one -> ofOriginal.add(one.origin()));
  }

  /** Throws {@link Refused} if the original loop must run. */
  static Binding of(
      Plan plan, Restructuring restructuring, Binding asWritten, ToLongFunction<Expr> entry) {
    for (Legality legality : restructuring.legality()) {
      if (!LoopDependences.holds(legality, entry)) {
        throw dependent();
      }
    }
    TreeProof proof = new TreeProof(plan, asWritten, entry);
    proof.prove(List.of(), restructuring.tree());
    Variant variant = proof.variant(restructuring);
    WorkProfile profile = WorkProfile.of(plan.root(), restructuring, variant, entry);
    return new Binding(variant, proof.extents, asWritten.sections(), asWritten.work(), profile);
  }

  private void prove(List<Loop> around, List<ScheduleTree> trees) {
    for (ScheduleTree tree : trees) {
      if (tree instanceof ScheduleTree.SequentialLoop sequential) {
        List<Loop> deeper = new ArrayList<>(around);
        deeper.add(sequential.loop());
        prove(deeper, sequential.body());
      } else if (tree instanceof ScheduleTree.ParallelNest nest) {
        prove(new LoopDependences(around, nest.root(), entry), nest);
      }
    }
  }

  private void prove(LoopDependences dependences, ScheduleTree.ParallelNest nest) {
    if (!nest.isSerial() && !dependences.isParallel(nest.disjoint())) {
      throw dependent();
    }
    AccessCollector collector = dependences.collector;
    parallel.addAll(dependences.parallelWithin(nest.phases(), plan.promises()));
    extents.putAll(collector.extents);
    if (collector.counters.containsKey(nest.root().counter())
        && !collector.extents.containsKey(nest.root().counter())) {
      throw Refused.tooLarge("the trips of a transformed loop have no bound");
    }
    collector.unproved.stream().filter(one -> !ofOriginal.contains(one)).forEach(unproved::add);
    Set<Origin> affine = collector.affineOrigins();
    for (Access access : Statements.all(nest.root().body(), Access.class)) {
      if (!affine.contains(access.origin())) {
        mayWrap.add(access.origin());
      }
      if (access.memory().storage() == Memory.Storage.SCRATCH
          && WorkProfile.elements(access.memory(), entry) > Integer.MAX_VALUE) {
        throw Refused.tooLarge("it would need a temporary array of over 2^31 elements");
      }
    }
  }

  private Variant variant(Restructuring restructuring) {
    // A transformation rewrites the guard of a fault, but keeps its reason.
    Set<Refusal> reasons = new HashSet<>();
    original.possible().forEach(fault -> reasons.add(fault.why()));
    Set<Fault> possible = new HashSet<>(Statements.all(restructuring.code(), Fault.class));
    possible.removeIf(fault -> !reasons.contains(fault.why()));
    Set<Origin> affine = new HashSet<>(original.affine());
    affine.removeAll(mayWrap);
    Variant variant =
        new Variant(
            unproved,
            possible,
            parallel,
            Map.of(),
            original.masked(),
            original.wide(),
            original.mayNotEnd(),
            affine);
    plan.phases().forEach(phase -> keepChecks(phase, variant));
    return variant;
  }

  /**
   * A kernel is not started in a step in which one of its axes has no trips. So a loop cannot be an
   * axis if a check outside it must still be made then.
   */
  private void keepChecks(Phase phase, Variant variant) {
    boolean checksOutside = false;
    for (Loop axis : phase.candidates()) {
      List<Statement> outside =
          Statements.rewrite(
              phase.body(),
              one ->
                  one instanceof Loop loop && loop.counter().equals(axis.counter())
                      ? List.of()
                      : List.of(one));
      checksOutside |= variant.mayFault(outside) && axis.count().isKnownAtEntry() && varies(axis);
      if (checksOutside) {
        parallel.remove(axis.counter());
      }
    }
  }

  private static boolean varies(Loop loop) {
    return Statements.parts(List.of(loop.count())).stream()
        .anyMatch(part -> part.nodeKind() instanceof NodeKind.Parameter);
  }

  private static Refused dependent() {
    return new Refused(
        Refusal.DEPENDENCE, "at these sizes it has a dependence that its transformation breaks");
  }
}
