package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.LargeAllocations;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Plans one iteration of a loop whose iterations each take other objects, as in
 *
 * <pre>{@code
 * for (Layer layer : layers) {
 *   float norm = 0;
 *   for (int i = 0; i < n; i++) norm += x[i] * x[i];
 *   for (int i = 0; i < n; i++) y[i] = x[i] * layer.scale[i] / norm;
 *   for (int i = 0; i < n; i++) x[i] += y[i];
 * }
 * }</pre>
 *
 * Each loop of the iteration becomes a parallel nest if it can, and all else runs in serial steps
 * on the device. So the host neither waits for a sum, nor pays for each small loop on its own.
 *
 * <p>Neighbouring loops of one length that have no inner loops are fused, if the fused loop is
 * parallel. That also proves the fusion legal, since every dependence then lies within one
 * iteration, which keeps the order of the statements.
 */
public final class Peeling {
  /** Fewer parallel loops do as well with a launch each. */
  private static final int FEWEST_LOOPS = 3;

  /** Each nest is a kernel or several, which all have to be compiled before the first can run. */
  private static final int MOST_LOOPS = 64;

  private final Exprs pool;
  private final Promises promises;
  private final ToLongFunction<Expr> sample;
  private final Consumer<Expr> assume;
  private final List<ScheduleTree> tree = new ArrayList<>();
  private final Set<Restructuring.Transformation> applied =
      EnumSet.of(Restructuring.Transformation.PEELING);
  private int parallelLoops;

  private Peeling(
      Exprs pool, Promises promises, ToLongFunction<Expr> sample, Consumer<Expr> assume) {
    this.assume = assume;
    this.pool = pool;
    this.promises = promises;
    this.sample = sample;
  }

  /**
   * Throws {@link Refused} if the iteration does not suit.
   *
   * @param iteration a nest whose root has one trip and carries nothing
   * @param sample the values of an entry, which decide what is taken for parallel
   * @param assume is given each condition that must have the sample's value for the plan to hold
   */
  public static Plan plan(
      Nest iteration, Promises promises, ToLongFunction<Expr> sample, Consumer<Expr> assume) {
    requireSuitable(iteration);
    Exprs pool = iteration.root().counter().pool();
    Peeling peeling = new Peeling(pool, promises, sample, assume);
    Statements.rewrite(iteration.root().body(), StoredTerms::distribute).forEach(peeling::add);
    peeling.fuseEpilogue();
    if (peeling.parallelLoops < FEWEST_LOOPS) {
      throw new Refused(Refusal.NO_EFFECT, "an iteration has too few parallel loops");
    }
    List<ScheduleTree> nests =
        KernelInputs.eachNest(
            KernelInputs.apply(pool, peeling.tree), nest -> nest.inPhases(promises));
    return Plan.of(iteration, new Restructuring(nests, List.of(), peeling.applied, null), promises);
  }

  private static void requireSuitable(Nest iteration) {
    List<Statement> body = iteration.root().body();
    if (body.stream().filter(Loop.class::isInstance).count() > MOST_LOOPS) {
      throw Refused.tooLarge("an iteration has over " + MOST_LOOPS + " loops");
    } else if (Statements.all(body, Loop.class).stream().anyMatch(loop -> loop.trips() == null)) {
      throw new Refused(Refusal.NOT_COUNTED, "a loop within an iteration has no bound");
    } else if (LargeAllocations.occurIn(body) || body.stream().anyMatch(Clear.class::isInstance)) {
      throw new Refused(Refusal.ALLOCATION, "the loops of an iteration share an array of its own");
    }
    for (Memory memory : iteration.memories()) {
      if (memory.layout() instanceof Layout.Results
          || memory.layout() instanceof Layout.ObjectFields) {
        throw new Refused(Refusal.OBJECTS, memory.name() + " would travel in each iteration");
      }
    }
  }

  private void add(Statement statement) {
    Loop loop = statement instanceof Loop inner ? parallel(inner) : null;
    if (loop == null) {
      tree.add(LoopCode.serial(pool, List.of(statement)));
      return;
    }
    parallelLoops++;
    tree.add(ScheduleTree.ParallelNest.of(loop));
    if (tree.size() > 1 && isFlat(fromEnd(2).root())) {
      fuseLastTwo();
    }
  }

  /**
   * A small loop that ends the iteration, such as a residual connection, has no other to share a
   * launch with. It joins a nest that has a thread for each of its iterations.
   */
  private void fuseEpilogue() {
    if (tree.size() > 1
        && Statements.all(fromEnd(2).root().body(), Loop.class).stream()
            .allMatch(inner -> !inner.carried().isEmpty())) {
      fuseLastTwo();
    }
  }

  private ScheduleTree.ParallelNest fromEnd(int place) {
    return (ScheduleTree.ParallelNest) tree.get(tree.size() - place);
  }

  /** The loop without a guard, or null unless it is parallel and the host knows its trips. */
  private @Nullable Loop parallel(Loop guarded) {
    if (!guarded.isCounted()
        || !guarded.carried().isEmpty()
        || !guarded.count().isKnownAtEntry()
        || promises.inOrder().contains(guarded.origin().text())) {
      return null;
    }
    Loop loop = LoopCode.unguarded(List.of(), guarded);
    Expr isSingle = loop.count().below(loop.count().like(2));
    if (!isSingle.isConstant() && sample.applyAsLong(isSingle) != 0) {
      // One iteration passes every dependence test, so this says nothing of longer entries.
      assume.accept(isSingle);
    }
    return isParallel(loop) ? loop : null;
  }

  private boolean isParallel(Loop loop) {
    return new LoopDependences(List.of(), loop, sample).isParallel();
  }

  private void fuseLastTwo() {
    Loop first = fromEnd(2).root();
    Loop loop = fromEnd(1).root();
    if (fromEnd(2).isSerial() || fromEnd(1).isSerial() || !isFlat(loop)) {
      return;
    }
    Expr differ = first.count().equalTo(loop.count()).not();
    Substitution counter = new Substitution().put(loop.counter(), first.counter());
    Loop fused =
        first.withBody(LoopCode.concat(first.body(), Statements.map(loop.body(), counter)));
    if (sample.applyAsLong(differ) == 0 && isParallel(fused)) {
      assume.accept(differ);
      tree.remove(tree.size() - 1);
      tree.set(tree.size() - 1, ScheduleTree.ParallelNest.of(fused));
      applied.add(Restructuring.Transformation.FUSION);
    }
  }

  private static boolean isFlat(Loop loop) {
    return loop.body().stream().noneMatch(one -> one instanceof Loop || one instanceof Clear);
  }
}
