package dev.updraft.lift;

import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * Unrolls an inner loop that walks over a few of the program's objects. In
 *
 * <pre>{@code
 * for (int b = 0; b < bands.length; b++) sum += bands[b].data[i];
 * }</pre>
 *
 * each band is then an object that is known at entry.
 */
final class Unrolling {
  private static final int MOST_ITERATIONS = 32;

  /** Each unrolled object has arrays of its own, of which a kernel can take only so many. */
  private static final int FEW_ITERATIONS = 8;

  private static final int MOST_CHOICES = 4;

  /** One loop as reached through some calls. */
  record Key(List<AbstractInsnNode> calls, NaturalLoop loop) {}

  /** A loop that is being lifted as a loop, and the variables that it carries. */
  private record Open(Key key, BitSet carried) {}

  private final NestBuilder builder;
  private final Deque<Open> open = new ArrayDeque<>();
  private int depth;

  Unrolling(NestBuilder builder) {
    this.builder = builder;
  }

  /** Whether an unrolled iteration is being lifted, whose tests must be settled. */
  boolean isActive() {
    return depth > 0;
  }

  /** Whether the root has been entered. */
  boolean isInLoop() {
    return !open.isEmpty();
  }

  /** Whether the current instruction is in a loop within the root. */
  boolean isInInnerLoop() {
    return open.size() > 1;
  }

  /** Whether a value is a variable that one of the open loops carries, such as a counter. */
  boolean isCarried(Expr value) {
    return value.isVariable() && open.stream().anyMatch(loop -> value.usesAny(loop.carried()));
  }

  void enter(InlinedCall inlined, NaturalLoop loop, BitSet carried) {
    open.push(new Open(new Key(inlined.calls(), loop), carried));
  }

  void leave() {
    open.pop();
  }

  /** Starts the lifting again if an inner loop alone makes this reference vary. */
  void consider(Expr reference) {
    consider(reference, MOST_ITERATIONS, 1);
  }

  /** As {@link #consider(Expr)}, for a reference that can as well stay on its path. */
  void prefer(Expr reference) {
    // The outermost loops of a peeled iteration get threads, as a root does.
    consider(reference, FEW_ITERATIONS, builder.prunedPaths.peels ? 2 : 1);
  }

  /** The outermost {@code kept} loops are not unrolled. */
  private void consider(Expr reference, int most, int kept) {
    BitSet unexplained = new BitSet();
    reference.addVariablesTo(unexplained);
    List<Open> inner = List.copyOf(open).subList(0, Math.max(0, open.size() - kept));
    inner.forEach(loop -> unexplained.andNot(loop.carried()));
    for (Open loop : inner) {
      if (unexplained.isEmpty()
          && reference.usesAny(loop.carried())
          && builder.prunedPaths.tooLong.getOrDefault(loop.key(), 0) < most
          && builder.prunedPaths.unrolled.putIfAbsent(loop.key(), most) == null) {
        throw new PrunedPaths.Retry();
      }
    }
  }

  /** Lifts a loop into the current body, unrolled if an earlier attempt asked for that. */
  List<BlockLifter.OutEdge> lift(InlinedCall inlined, NaturalLoop loop, Edge entry) {
    Key key = new Key(inlined.calls(), loop);
    Integer most = builder.prunedPaths.unrolled.get(key);
    if (most == null) {
      return LoopLifter.inner(builder, inlined, loop, entry);
    }
    List<BlockLifter.OutEdge> outEdges = new ArrayList<>();
    List<Edge> next = List.of(entry);
    depth++;
    for (int count = 0; !next.isEmpty(); count++) {
      Edge start = Edge.join(next);
      boolean selects = selectsAmongMany(start.frame(), entry.frame());
      if (count > most || selects) {
        builder.prunedPaths.unrolled.remove(key);
        builder.prunedPaths.tooLong.put(key, selects ? MOST_ITERATIONS : most);
        throw new PrunedPaths.Retry();
      }
      BlockLifter iteration = BlockLifter.ofPass(builder, inlined, loop, start);
      for (BlockLifter.OutEdge outEdge : iteration.exits) {
        Edge edge = new Edge(outEdge.edge().guard().given(entry.guard()), outEdge.edge().frame());
        outEdges.add(new BlockLifter.OutEdge(outEdge.from(), outEdge.to(), edge));
      }
      next = iteration.latches;
    }
    depth--;
    return outEdges;
  }

  /**
   * Whether each iteration has added to the objects between which some reference chooses. Every use
   * of it would be lifted once for each of them, whereas a loop carries it as a few numbers.
   */
  private static boolean selectsAmongMany(FrameState frame, FrameState before) {
    List<Expr> old = before.values();
    return frame.values().stream()
        .anyMatch(value -> value.kind() == Kind.REF && choices(value, old, 0) > MOST_CHOICES);
  }

  /** The depth of the choices that are not among some old values, up to one beyond the limit. */
  private static int choices(Expr reference, List<Expr> old, int above) {
    return !reference.isChoice() || above > MOST_CHOICES || old.contains(reference)
        ? above
        : Math.max(
            choices(reference.operand(1), old, above + 1),
            choices(reference.operand(2), old, above + 1));
  }
}
