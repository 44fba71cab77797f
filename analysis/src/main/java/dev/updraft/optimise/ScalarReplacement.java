package dev.updraft.optimise;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Turns an array that the nest makes and indexes only with constants into variables. In
 *
 * <pre>{@code
 * double[] z = new double[2];
 * for (int j = 0; j < n; j++) { z[0] = x[2 * j]; z[1] = x[2 * j + 1]; ... }
 * }</pre>
 *
 * the iterations over {@code j} then share nothing.
 */
public final class ScalarReplacement {
  private static final int MOST_ELEMENTS = 32;

  /** The lifter cuts deeper values with such arrays, because passes recurse over expressions. */
  private static final int DEEPEST = 100;

  private record Cell(Memory array, long index) {}

  private final Set<Memory> arrays;
  private final Map<Cell, Expr> values = new LinkedHashMap<>();
  private final Substitution loaded = new Substitution();
  private boolean isTooDeep;

  private ScalarReplacement(Set<Memory> arrays) {
    this.arrays = arrays;
    for (Memory array : arrays) {
      for (int i = 0; i < array.extents().get(0).bits(); i++) {
        values.put(new Cell(array, i), array.root().pool().constant(array.element().kind(), 0));
      }
    }
  }

  public static Nest apply(Nest nest) {
    Loop root = nest.root();
    Set<Memory> arrays = new LinkedHashSet<>();
    Statements.all(root.body(), Clear.class).forEach(clear -> arrays.add(clear.memory()));
    arrays.removeIf(array -> array.isLarge() || array.extents().get(0).bits() > MOST_ELEMENTS);
    for (Access access : Statements.all(root.body(), Access.class)) {
      if (arrays.contains(access.memory())
          && (!access.subscripts().get(0).isConstant()
              || !access.outOfRange().isFalse()
              || access.value().depth() > DEEPEST)) {
        arrays.remove(access.memory());
      }
    }
    if (arrays.isEmpty()) {
      return nest;
    }
    ScalarReplacement replacement = new ScalarReplacement(arrays);
    List<Statement> body = replacement.block(root.body());
    return replacement.isTooDeep
        ? nest
        : nest.withRoot(root.withBody(List.of()).map(replacement.loaded).withBody(body));
  }

  private List<Statement> block(List<Statement> body) {
    List<Statement> rest = new ArrayList<>();
    for (Statement statement : body) {
      if (isTooDeep) {
        break;
      } else if (statement instanceof Loop loop) {
        rest.add(loop(loop));
      } else if (statement instanceof Clear clear && arrays.contains(clear.memory())) {
        Expr guard = loaded.apply(clear.guard());
        values.replaceAll(
            (cell, old) ->
                cell.array().equals(clear.memory()) ? set(guard, old.like(0), old) : old);
      } else if (statement instanceof Access access && arrays.contains(access.memory())) {
        access(access.map(loaded));
      } else {
        rest.add(statement.map(loaded));
      }
    }
    return rest;
  }

  private void access(Access access) {
    Cell cell = new Cell(access.memory(), access.subscripts().get(0).bits());
    if (access.isLoad()) {
      loaded.put(access.value(), where(access.guard(), valueOf(cell)));
    } else {
      values.put(cell, set(access.guard(), access.value(), valueOf(cell)));
      isTooDeep |= valueOf(cell).depth() > DEEPEST;
    }
  }

  /** The loop carries each element that it may change. Dead code removal drops the unused. */
  private Loop loop(Loop loop) {
    Set<Memory> written = Statements.written(loop.body());
    Expr guard = loaded.apply(loop.guard());
    Map<Cell, Expr> before = new LinkedHashMap<>(values);
    before.keySet().removeIf(cell -> !written.contains(cell.array()));
    Map<Cell, Expr> currents = new HashMap<>();
    before.forEach((cell, first) -> currents.put(cell, first.pool().variable(first.kind())));
    values.putAll(currents);
    List<Statement> body = block(loop.body());
    Loop mapped = loop.withBody(List.of()).map(loaded);
    List<Loop.Carried> carried = new ArrayList<>(mapped.carried());
    before.forEach(
        (cell, first) -> {
          Expr result = first.pool().variable(first.kind());
          Expr current = Objects.requireNonNull(currents.get(cell));
          carried.add(new Loop.Carried(current, where(guard, first), valueOf(cell), result));
          values.put(cell, set(guard, result, first));
        });
    return mapped.with(carried, body);
  }

  private Expr valueOf(Cell cell) {
    return Objects.requireNonNull(values.get(cell));
  }

  private static Expr set(Expr guard, Expr fresh, Expr old) {
    return guard.choose(fresh, where(guard.not(), old));
  }

  /** A value without the choices that a condition settles. */
  private static Expr where(Expr condition, Expr value) {
    if (value.isChoice() && condition.implies(value.operand(0))) {
      return where(condition, value.operand(1));
    }
    return value.isChoice() && condition.implies(value.operand(0).not())
        ? where(condition, value.operand(2))
        : value;
  }
}
