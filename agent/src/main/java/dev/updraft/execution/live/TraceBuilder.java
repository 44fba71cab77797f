package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprValues;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists the steps of a {@link ValueTrace}. The assumptions come first and in their order, so that a
 * run reads nothing more once one has failed. Expressions of different pools that compute the same
 * share a step.
 */
final class TraceBuilder {
  private static final int UNTRACED = -1;

  /** {@code number} is its value in the traced entry, unless it is a reference. */
  record Step(ValueTrace.Action action, Expr expr, List<Integer> operands, long number) {}

  private record Meaning(NodeKind node, Kind kind, List<Integer> operands) {}

  final List<Step> steps = new ArrayList<>();
  final ExprValues slots = new ExprValues();
  final BitSet assumed = new BitSet();
  private final EntryValues values;
  private final Set<Expr> evaluated;
  private final Map<Expr, Integer> visited = new HashMap<>();
  private final Map<Meaning, Integer> byMeaning = new HashMap<>();
  private boolean isComplete = true;

  TraceBuilder(EntryValues values, Assumptions assumptions) {
    this.values = values;
    List<Expr> all = values.evaluated();
    evaluated = new HashSet<>(all);
    assumptions.forEach(this::assume);
    all.sort(Comparator.comparingInt(Expr::id));
    all.forEach(this::slotOf);
  }

  /** Whether the steps agree with each other, and check every assumption. */
  boolean isComplete() {
    return isComplete;
  }

  private void assume(Expr expr, @Nullable Long answer) {
    int slot = slotOf(expr);
    if (slot == UNTRACED || (answer != null && answer != steps.get(slot).number())) {
      isComplete = false;
    } else if (answer != null) {
      assumed.set(slot);
    }
  }

  private int slotOf(Expr expr) {
    Integer known = visited.get(expr);
    if (known == null) {
      known = add(expr);
      visited.put(expr, known);
      if (known != UNTRACED) {
        slots.put(expr, known);
      }
    }
    return known;
  }

  private int add(Expr expr) {
    ValueTrace.Action action = actionOf(expr);
    if (action == null) {
      return UNTRACED;
    }
    List<Integer> operands = new ArrayList<>();
    for (Expr operand :
        expr.isChoice() ? List.of(expr.operand(0), values.chosen(expr)) : expr.operands()) {
      operands.add(slotOf(operand));
    }
    if (operands.contains(UNTRACED)) {
      return UNTRACED;
    }
    long number = expr.kind() == Kind.REF ? 0 : values.applyAsLong(expr);
    int slot =
        byMeaning.computeIfAbsent(
            new Meaning(expr.nodeKind(), expr.kind(), operands),
            fresh -> {
              steps.add(new Step(action, expr, operands, number));
              return steps.size() - 1;
            });
    // Another thread may have changed a field between the readings of two pools.
    isComplete &= steps.get(slot).number() == number;
    return slot;
  }

  /** Null for a value that the entry has not needed, has been given, or must not read twice. */
  private ValueTrace.@Nullable Action actionOf(Expr expr) {
    NodeKind node = expr.nodeKind();
    if (expr.isConstant()) {
      return ValueTrace.Action.CONSTANT;
    } else if (node instanceof NodeKind.Local) {
      return ValueTrace.Action.LOCAL;
    } else if (!evaluated.contains(expr)
        || expr.isVariable()
        || node instanceof NodeKind.Parameter
        || node instanceof NodeKind.SharedCounter
        || node instanceof NodeKind.Time) {
      return null;
    } else if (expr.op() != null || expr.function() != null) {
      return ValueTrace.Action.OPERATOR;
    } else if (expr.isChoice()) {
      return ValueTrace.Action.CHOICE;
    } else if (node instanceof NodeKind.Is is) {
      return is.exactly() ? ValueTrace.Action.IS_EXACTLY : ValueTrace.Action.IS_INSTANCE;
    }
    return node instanceof NodeKind.Same ? ValueTrace.Action.SAME : ValueTrace.Action.READ;
  }
}
