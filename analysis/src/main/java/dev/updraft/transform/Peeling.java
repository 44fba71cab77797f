package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.bind.WorkProfile;
import dev.updraft.ir.Access;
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
 * <p>Neighbouring loops of one length are fused where that saves a launch, if the fused loop is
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
    peeling.fuseEpilogues();
    if (peeling.parallelLoops < FEWEST_LOOPS) {
      throw new Refused(Refusal.NO_EFFECT, "an iteration has too few parallel loops");
    }
    List<ScheduleTree> nests =
        KernelInputs.eachNest(
            KernelInputs.apply(pool, peeling.tree), nest -> nest.inPhases(promises));
    return Plan.of(iteration, new Restructuring(nests, List.of(), peeling.applied, null), promises);
  }

  /** Whether each iteration of a loop has several inner loops, and reads another matrix in one. */
  public static boolean hasLayers(Loop root) {
    Set<Memory> written = Statements.written(root.body());
    List<Loop> loops =
        root.body().stream().filter(Loop.class::isInstance).map(Loop.class::cast).toList();
    return loops.size() >= FEWEST_LOOPS
        && loops.stream()
            .flatMap(outer -> Statements.all(outer.body(), Loop.class).stream())
            .flatMap(inner -> Statements.all(inner.body(), Access.class).stream())
            .filter(access -> !written.contains(access.memory()))
            .anyMatch(load -> load.subscripts().stream().anyMatch(root.counter()::uses));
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
    int last = tree.size() - 1;
    if (isFlat(last - 1) && isFlat(last)) {
      fuseWithPrevious(last);
    }
  }

  /**
   * A flat loop between larger nests, such as an activation or a residual connection, has no other
   * to share a launch with. It joins the nests before it that have a thread for each iteration.
   */
  private void fuseEpilogues() {
    for (int at = tree.size() - 1; at > 0; at--) {
      if (isFlat(at) && (at == tree.size() - 1 || onlySums(at + 1))) {
        while (onlySums(at - 1) && keepsThreads(at) && fuseWithPrevious(at)) {
          at--;
        }
      }
    }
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

  /**
   * Whether a nest that joins the one before it costs no threads. Only sums with lanes can share a
   * kernel, and others do better in a batch with their neighbour.
   */
  private boolean keepsThreads(int at) {
    int lanes = mostCarried(at - 1);
    return lanes >= WorkProfile.FEWEST_LANES
        ? isFlat(at) || mostCarried(at) == lanes
        : isFlat(at) && !onlySums(at - 2);
  }

  private int mostCarried(int at) {
    return innerLoops(at).stream().mapToInt(inner -> inner.carried().size()).max().orElse(0);
  }

  private boolean fuseWithPrevious(int at) {
    Loop first = nest(at - 1).root();
    Loop second = nest(at).root();
    Expr differ = first.count().equalTo(second.count()).not();
    Substitution counter = new Substitution().put(second.counter(), first.counter());
    Loop fused =
        first.withBody(LoopCode.concat(first.body(), Statements.map(second.body(), counter)));
    if (sample.applyAsLong(differ) != 0 || !isParallel(fused)) {
      return false;
    }
    assume.accept(differ);
    tree.remove(at);
    tree.set(at - 1, ScheduleTree.ParallelNest.of(fused));
    applied.add(Restructuring.Transformation.FUSION);
    return true;
  }

  /** Whether there is a parallel nest at a position, and it has no inner loops. */
  private boolean isFlat(int at) {
    return isSimple(at) && innerLoops(at).isEmpty();
  }

  /** The same for one that has inner loops, all of which carry values, as those of a mat-vec do. */
  private boolean onlySums(int at) {
    return isSimple(at)
        && !innerLoops(at).isEmpty()
        && innerLoops(at).stream().noneMatch(inner -> inner.carried().isEmpty());
  }

  private boolean isSimple(int at) {
    return at >= 0
        && !nest(at).isSerial()
        && nest(at).root().body().stream().noneMatch(Clear.class::isInstance);
  }

  private List<Loop> innerLoops(int at) {
    return Statements.all(nest(at).root().body(), Loop.class);
  }

  private ScheduleTree.ParallelNest nest(int at) {
    return (ScheduleTree.ParallelNest) tree.get(at);
  }
}
