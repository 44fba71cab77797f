package dev.updraft.driver;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Statements;
import dev.updraft.lift.InitialValues;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;

/**
 * Stands in for the values at an entry where no program is running. Numbers are small, a loop's
 * limit lies above its start, and arrays are long enough for any index that is computed from them.
 */
final class TypicalSizes implements ToLongFunction<Expr> {
  private static final int SIZE = 256;
  private static final int COUNTER = 64;
  private static final long LONG_ENOUGH = 1 << 26;

  /** An array of rows may have at most 2^40 elements, which its dimensions have to share. */
  private static final int BITS_OF_ALL_DIMENSIONS = 39;

  private final InitialValues starts;
  private final BitSet counters = new BitSet();
  private final int step;
  private final Map<Expr, Long> numbers = new HashMap<>();
  private final Map<Expr, Long> lengths = new HashMap<>();

  /**
   * Chooses values for the inputs of a nest.
   *
   * @param step by how much each size differs from the one that was met before it
   */
  TypicalSizes(MethodFlow flow, NaturalLoop loop, Loop root, int step) {
    this.step = step;
    starts = new InitialValues(flow, loop, root.counter().pool());
    for (AbstractInsnNode instruction : flow.method().instructions) {
      if (instruction instanceof IincInsnNode increment) {
        counters.set(increment.var);
      }
    }
    for (Access access : Statements.all(root.body(), Access.class)) {
      List<Expr> extents = access.memory().extents();
      long length = Math.min(LONG_ENOUGH, 1L << (BITS_OF_ALL_DIMENSIONS / extents.size()));
      extents.forEach(extent -> lengths.merge(extent, length, Math::min));
    }
    for (Expr count : counts(root)) {
      if (count.isKnownAtEntry()) {
        lengthen(count);
      }
    }
  }

  /** The length of an array is asked for on its own only to check subscripts against it. */
  @Override
  public long applyAsLong(Expr expr) {
    return expr.nodeKind() instanceof NodeKind.Extent
        ? lengths.getOrDefault(expr, LONG_ENOUGH)
        : new Values().applyAsLong(starts.apply(expr));
  }

  /** The numbers in the subscripts of written arrays about which no trip count says anything. */
  Set<Expr> unconstrained(Loop root) {
    Set<Memory> written = Statements.written(root.body());
    List<Expr> subscripts = new ArrayList<>();
    for (Access access : Statements.all(root.body(), Access.class)) {
      if (written.contains(access.memory())) {
        subscripts.addAll(access.subscripts());
      }
    }
    Set<Expr> free = inputs(subscripts);
    free.removeAll(inputs(counts(root)));
    free.removeIf(this::isCounter);
    return free;
  }

  /** Makes those inputs small that shorten a loop, such as its start and its stride. */
  private void lengthen(Expr count) {
    for (Expr input : inputs(List.of(count))) {
      long before = applyAsLong(count);
      Long usual = numbers.put(input, 1L);
      if (isCounter(input) || applyAsLong(count) <= before || before > COUNTER) {
        numbers.compute(input, (key, small) -> usual);
      }
    }
  }

  private static List<Expr> counts(Loop root) {
    return Statements.all(List.of(root), Loop.class).stream()
        .filter(loop -> loop.trips() != null)
        .map(Loop::count)
        .toList();
  }

  private Set<Expr> inputs(List<Expr> values) {
    Set<Expr> inputs = new LinkedHashSet<>();
    for (Expr part : Statements.parts(values.stream().map(starts).toList())) {
      NodeKind node = part.nodeKind();
      boolean isInput =
          node instanceof NodeKind.Local
              || node instanceof NodeKind.Field
              || node instanceof NodeKind.Item;
      if (isInput && (part.kind() == Kind.INT || part.kind() == Kind.LONG)) {
        inputs.add(part);
      }
    }
    return inputs;
  }

  private boolean isCounter(Expr input) {
    return input.nodeKind() instanceof NodeKind.Local local && counters.get(local.slot());
  }

  private final class Values extends ExprInterpreter {
    @Override
    protected long input(Expr expr) {
      if (expr.kind() == Kind.BOOL) {
        return expr.nodeKind() instanceof NodeKind.Same ? 0 : 1;
      }
      if (isCounter(expr)) {
        return COUNTER;
      }
      long next = Math.max(2 * COUNTER, SIZE + (long) step * numbers.size());
      return expr.nodeKind() instanceof NodeKind.Extent
          ? SIZE
          : numbers.computeIfAbsent(expr, key -> next);
    }
  }
}
