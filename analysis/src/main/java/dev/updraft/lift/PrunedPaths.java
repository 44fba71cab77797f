package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NewValue;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.pipeline.PipelineShape;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * What earlier attempts to lift a loop found out. A path that cannot be lifted is pruned, and the
 * next attempt puts a fault where it branches off, so that the other paths can still be offloaded.
 */
final class PrunedPaths {
  /** Ends an attempt that has recorded something which the next must know from its start. */
  static final class Retry extends RuntimeException {
    private static final long serialVersionUID = 1;

    Retry() {
      super(null, null, false, false);
    }
  }

  private record PrunedEdge(List<AbstractInsnNode> calls, @Nullable Block from, Block to) {}

  private final Map<PrunedEdge, Refusal> whyPruned = new HashMap<>();

  /**
   * For each array known at entry that is a row of another, its {@link NodeKind.Position} there.
   */
  final Map<Expr, Expr> parents = new HashMap<>();

  /** The fields and elements that {@link ScalarPromotion} treats as variables. */
  final Set<Expr> promoted = new LinkedHashSet<>();

  final Set<NodeKind.Member> changedFields = new HashSet<>();
  final Set<Expr> promotedArrays = new HashSet<>();

  /** The primitive fields that are accessed in objects known at entry. */
  final Set<FieldColumns.Single> singleFields = new LinkedHashSet<>();

  /** Those of them that lie in a column, with the route to their object. */
  final Map<FieldColumns.Single, Route> inColumns = new HashMap<>();

  /** What is stored in the elements at the end of each path. */
  final Map<Route, NewValue> results = new HashMap<>();

  /** The trips of the root, once an attempt has found them. */
  @Nullable Expr rootTrips;

  /** The loops to be unrolled, each with the most iterations that it may have. */
  final Map<Unrolling.Key, Integer> unrolled = new HashMap<>();

  /** For the loops that proved too long to unroll, the limit that they passed. */
  final Map<Unrolling.Key, Integer> tooLong = new HashMap<>();

  /** What the references that inner loops change refer to. */
  final ReferenceForms forms = new ReferenceForms();

  /** For each loop whose locals rotate arrays, the slot from which each slot gets its next. */
  final Map<Unrolling.Key, Map<Object, Object>> rotations = new HashMap<>();

  /** The code that stands for each kind of stream. Each attempt must meet the same blocks. */
  final Map<PipelineShape, MethodFlow> pipelines = new HashMap<>();

  /** Likewise the code of each callee without its {@link TailCalls}. */
  final Map<MethodFlow, MethodFlow> withoutTailCalls = new HashMap<>();

  /** False once the values that an atomic gives have proved not to be the root's indices. */
  boolean mayClaim;

  /** False once a recursion has proved to branch out. */
  boolean inlinesRecursion = true;

  /** Whether inlining has made the nest so large that {@link Functions} are lifted instead. */
  boolean makesFunctions;

  /** The elements through which the nest sees each native segment. */
  final Map<Expr, SegmentElements.Unit> units = new HashMap<>();

  /** Null if a method is lifted on its own, in which every loop is pruned. */
  final @Nullable NaturalLoop root;

  final boolean promotesScalars;

  /** Whether only one iteration of the root is lifted. */
  final boolean peels;

  PrunedPaths(@Nullable NaturalLoop root, boolean promotesScalars, boolean peels) {
    this.peels = peels;
    this.mayClaim = !peels;
    this.root = root;
    this.promotesScalars = promotesScalars;
  }

  /**
   * Ends an attempt that has assumed something wrong, such as that a reference stays null. The
   * paths that were pruned meanwhile may fare otherwise.
   */
  Retry startAfresh() {
    whyPruned.clear();
    return new Retry();
  }

  /** The promoted atomic whose values the loop uses. */
  Optional<Expr> claim() {
    return promoted.stream().filter(one -> one.nodeKind() instanceof NodeKind.Claim).findFirst();
  }

  /** The claim or the tally of an object, which is given by its first name. */
  Optional<Expr> counterOf(Expr holder) {
    return promoted.stream()
        .filter(one -> one.nodeKind() instanceof NodeKind.SharedCounter)
        .filter(one -> one.operand(0).equals(holder))
        .findFirst();
  }

  /** Prunes an edge, or every edge into a block if {@code from} is null. */
  void prune(InlinedCall inlined, @Nullable Block from, Block to, Refusal why) {
    whyPruned.put(new PrunedEdge(inlined.calls(), from, to), why);
  }

  @Nullable Refusal whyPruned(InlinedCall inlined, @Nullable Block from, Block to) {
    Refusal why = whyPruned.get(new PrunedEdge(inlined.calls(), from, to));
    return why != null ? why : whyPruned.get(new PrunedEdge(inlined.calls(), null, to));
  }
}
