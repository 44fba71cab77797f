package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether one entry of a loop goes on where another ends, as the chunks of a pool's tasks do.
 * That is so if its counters start with the values with which the other's end, and all else that
 * the iterations use is the same. Only the limit may differ, which a slice does not use.
 */
final class ChunkShape {
  private final Plan slice;

  /** The locals that change, by slot, with their values after a slice. */
  private final Map<Integer, Expr> counters;

  /** The variables, fields, elements and lengths that the iterations use. */
  private final List<Expr> inputs;

  /** What one entry has for them. */
  record Chunk(long[] start, long[] end, long[] numbers, List<@Nullable Object> references) {
    boolean isFollowedBy(Chunk next) {
      boolean follows = Arrays.equals(end, next.start) && Arrays.equals(numbers, next.numbers);
      for (int i = 0; follows && i < references.size(); i++) {
        follows = references.get(i) == next.references.get(i);
      }
      return follows;
    }
  }

  private ChunkShape(Plan slice, Map<Integer, Expr> counters, List<Expr> inputs) {
    this.slice = slice;
    this.counters = counters;
    this.inputs = inputs;
  }

  /**
   * Whether each entry's results in locals and fields follow from its own values, without any
   * launch.
   */
  static boolean suits(Plan plan) {
    Nest nest = plan.nest();
    return plan.restructuring() == null
        && plan.root().carried().isEmpty()
        && !nest.isSearch()
        && !nest.changesSharedCounter()
        && nest.outputs().stream().allMatch(Expr::isKnownAtEntry)
        && nest.memories().stream().noneMatch(one -> one.layout() instanceof Layout.Results);
  }

  /** Null if the entries of the loop cannot be merged. */
  static @Nullable ChunkShape of(Plan whole, Plan slice) {
    Map<Integer, Expr> counters = slice.nest().exits().get(0).outs();
    if (!suits(whole) || !suits(slice) || counters.isEmpty()) {
      return null;
    }
    Deque<Expr> open = new ArrayDeque<>(Statements.inputs(List.of(slice.root())));
    open.addAll(counters.values());
    for (Memory memory : slice.nest().memories()) {
      open.add(memory.root());
      open.addAll(memory.extents());
    }
    List<Expr> inputs = new ArrayList<>();
    for (Set<Expr> seen = new HashSet<>(); !open.isEmpty(); ) {
      Expr part = open.remove();
      if (!seen.add(part) || isCounter(part, counters) || isSetByLaunch(part)) {
        continue;
      } else if (part.op() != null || part.isChoice()) {
        open.addAll(part.operands());
      } else if (part.nodeKind() instanceof NodeKind.Call
          || !part.isKnownAtEntry()
          || Statements.parts(List.of(part)).stream().anyMatch(one -> isCounter(one, counters))) {
        return null;
      } else {
        inputs.add(part);
      }
    }
    // A field that the iterations both read and store has moved on by the end of a chunk.
    Set<Expr> stored = slice.nest().exits().get(0).stores().keySet();
    return Statements.parts(inputs).stream().anyMatch(stored::contains)
        ? null
        : new ChunkShape(slice, counters, inputs);
  }

  /** Reads the values of an entry that has so many iterations. */
  Chunk read(EntryValues values, LiveValues locals, int trips) {
    long[] numbers = new long[inputs.size()];
    List<@Nullable Object> references = new ArrayList<>();
    for (int i = 0; i < numbers.length; i++) {
      if (inputs.get(i).kind() == Kind.REF) {
        references.add(values.reference(inputs.get(i)));
      } else {
        numbers[i] = values.applyAsLong(inputs.get(i));
      }
    }
    EntryValues afterwards = values.copy();
    afterwards.define(slice.root().count(), trips);
    return new Chunk(
        counters.keySet().stream().mapToLong(locals::bits).toArray(),
        counters.values().stream().mapToLong(afterwards::applyAsLong).toArray(),
        numbers,
        references);
  }

  private static boolean isCounter(Expr part, Map<Integer, Expr> counters) {
    return part.nodeKind() instanceof NodeKind.Local local && counters.containsKey(local.slot());
  }

  private static boolean isSetByLaunch(Expr part) {
    return part.isVariable() || part.isConstant() || part.nodeKind() instanceof NodeKind.Parameter;
  }
}
