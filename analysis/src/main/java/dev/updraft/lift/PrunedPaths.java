package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * What earlier attempts to lift a loop found out. A path that cannot be lifted is struck off, and
 * the next attempt puts a fault where it branches off, so that it weighs on no other path.
 */
final class PrunedPaths {
  /** Ends an attempt that has learned something. */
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

  /** See {@link ScalarPromotion}. */
  final Set<Expr> places = new LinkedHashSet<>();

  final Set<NodeKind.Member> changedFields = new HashSet<>();
  final Set<Expr> keptArrays = new HashSet<>();

  /** True for the loops to be written out, false for those that proved too long. */
  final Map<Unrolling.Key, Boolean> unrolled = new HashMap<>();

  final NaturalLoop root;
  final boolean carriesPlaces;

  PrunedPaths(NaturalLoop root, boolean carriesPlaces) {
    this.root = root;
    this.carriesPlaces = carriesPlaces;
  }

  /** Strikes off an edge, or with a null {@code from} every way into a block. */
  void prune(InlinedCall activation, @Nullable Block from, Block to, Refusal why) {
    whyPruned.put(new PrunedEdge(activation.calls(), from, to), why);
  }

  @Nullable Refusal whyPruned(InlinedCall activation, @Nullable Block from, Block to) {
    Refusal why = whyPruned.get(new PrunedEdge(activation.calls(), from, to));
    return why != null ? why : whyPruned.get(new PrunedEdge(activation.calls(), null, to));
  }
}
