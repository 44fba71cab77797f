package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives each part of a split body the variables of the earlier parts. A part loads a variable again
 * if that is safe. Otherwise it is spilled to scratch memory, with an element for each iteration of
 * the loops around the body.
 */
final class Spills {
  private final List<Expr> counters;
  private final List<Expr> counts;
  private final Set<Memory> written;
  private final Set<Expr> spilled = new HashSet<>();

  /**
   * Prepares for one body.
   *
   * @param around the loops around the body, the root first. Their trips must be known at entry
   */
  Spills(List<Loop> around) {
    counters = around.stream().map(Loop::counter).toList();
    counts = around.stream().map(Loop::count).toList();
    written = Statements.written(around.get(0).body());
  }

  /** Whether a statement is a load that gives the same value whenever it runs. */
  boolean canReload(Statement statement) {
    return statement instanceof Access load && !written.contains(load.memory());
  }

  /** Adds loads and stores to the parts. */
  void supply(List<List<Statement>> parts) {
    for (int index = parts.size() - 1; index > 0; index--) {
      List<Statement> part = parts.get(index);
      BitSet used = Statements.used(part);
      for (int earlier = index - 1; earlier >= 0; earlier--) {
        supply(part, used, parts.get(earlier));
      }
    }
  }

  private void supply(List<Statement> part, BitSet used, List<Statement> source) {
    for (int at = source.size() - 1; at >= 0; at--) {
      Statement statement = source.get(at);
      for (Expr result : statement.results()) {
        if (result.usesAny(used)) {
          Statement load = canReload(statement) ? statement : spill(result, source);
          load.inputs().forEach(input -> input.addVariablesTo(used));
          part.add(0, load);
        }
      }
    }
  }

  private Access spill(Expr variable, List<Statement> source) {
    Element element = Element.holding(variable.kind());
    Memory memory = Memory.temporary("kept", Memory.Storage.SCRATCH, variable, element, counts);
    Expr always = variable.pool().truth(true);
    Origin origin = new Origin(variable.toString(), "");
    if (spilled.add(variable)) {
      source.add(new Access(Access.Mode.STORE, always, memory, counters, variable, origin));
    }
    return new Access(Access.Mode.LOAD, always, memory, counters, variable, origin);
  }
}
