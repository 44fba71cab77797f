package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Runs a nest iteration by iteration, and notes every element that it accesses. */
public final class Enumeration {
  private record Cell(Memory memory, long index) {}

  private record Visit(Access access, Map<Expr, Long> counters) {}

  /** The accesses that went out of bounds. The run goes on without them. */
  final Set<Origin> outOfBounds = new HashSet<>();

  private final List<Long> locals;
  private final Map<Expr, Long> variables = new HashMap<>();
  private final Map<Expr, Long> counters = new HashMap<>();
  private final Map<Cell, Long> stored = new HashMap<>();
  private final Map<Cell, List<Visit>> visits = new HashMap<>();

  public Enumeration(Loop root, List<Long> locals) {
    this.locals = locals;
    run(root);
  }

  long value(Expr expr) {
    if (expr.isConstant()) {
      return expr.bits();
    } else if (expr.isVariable()) {
      return variables.getOrDefault(expr, 0L);
    } else if (expr.nodeKind() instanceof NodeKind.Local local) {
      return locals.get(local.slot());
    } else if (expr.isChoice()) {
      return value(expr.operand(value(expr.operand(0)) != 0 ? 1 : 2));
    }
    long[] operands = expr.operands().stream().mapToLong(this::value).toArray();
    return Arithmetic.apply(expr.op(), expr.operand(0).kind(), operands);
  }

  Set<Long> written(Memory memory) {
    return cells(memory, cell -> cell.stream().anyMatch(visit -> !visit.access.isLoad()));
  }

  public Set<Long> readBeforeWritten(Memory memory) {
    return cells(memory, cell -> cell.get(0).access.mode() != Access.Mode.STORE);
  }

  /**
   * Whether two of some accesses meet, one to store, where one counter differs and others agree.
   */
  boolean conflicts(List<Access> accesses, List<Expr> same, Expr differing) {
    for (List<Visit> cell : visits.values()) {
      List<Visit> own = cell.stream().filter(visit -> accesses.contains(visit.access)).toList();
      for (Visit a : own) {
        for (Visit b : a.access.isLoad() ? List.<Visit>of() : own) {
          boolean commute =
              a.access.mode() == Access.Mode.ADD && b.access.mode() == Access.Mode.ADD;
          if (!commute
              && !agree(a, b, differing)
              && same.stream().allMatch(counter -> agree(a, b, counter))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /**
   * For each time that one access is followed by another on the same element, how far each of some
   * counters has moved in between.
   */
  Set<List<Long>> distances(Access source, Access sink, List<Expr> loops) {
    Set<List<Long>> distances = new HashSet<>();
    for (List<Visit> cell : visits.values()) {
      List<Visit> earlier = new ArrayList<>();
      for (Visit visit : cell) {
        for (Visit first : visit.access.equals(sink) ? earlier : List.<Visit>of()) {
          distances.add(
              loops.stream()
                  .map(loop -> visit.counters.get(loop) - first.counters.get(loop))
                  .toList());
        }
        if (visit.access.equals(source)) {
          earlier.add(visit);
        }
      }
    }
    return distances;
  }

  private static boolean agree(Visit a, Visit b, Expr counter) {
    return a.counters.containsKey(counter)
        && a.counters.get(counter).equals(b.counters.get(counter));
  }

  private Set<Long> cells(Memory memory, Predicate<List<Visit>> wanted) {
    Set<Long> indices = new TreeSet<>();
    visits.forEach(
        (cell, list) -> {
          if (cell.memory.equals(memory) && wanted.test(list)) {
            indices.add(cell.index);
          }
        });
    return indices;
  }

  private void run(Statement statement) {
    if (value(statement.guard()) == 0) {
      return;
    }
    if (statement instanceof Loop loop) {
      for (long i = 0, trips = value(loop.count()); i < trips; i++) {
        variables.put(loop.counter(), i);
        counters.put(loop.counter(), i);
        loop.body().forEach(this::run);
      }
      counters.remove(loop.counter());
    } else if (statement instanceof Access access) {
      visit(access);
    }
  }

  private void visit(Access access) {
    if (value(access.outOfRange()) != 0) {
      outOfBounds.add(access.origin());
      return;
    }
    Cell cell = new Cell(access.memory(), value(access.memory().flatten(access.subscripts())));
    visits
        .computeIfAbsent(cell, key -> new ArrayList<>())
        .add(new Visit(access, Map.copyOf(counters)));
    long old = stored.getOrDefault(cell, cell.index * 2654435761L >> 13);
    if (access.isLoad()) {
      variables.put(access.value(), old);
    } else {
      stored.put(cell, value(access.value()) + (access.mode() == Access.Mode.ADD ? old : 0));
    }
  }
}
