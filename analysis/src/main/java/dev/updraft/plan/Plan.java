package dev.updraft.plan;

import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.IrPrinter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Statements;
import java.util.List;
import java.util.Set;

/**
 * A nest whose iterations are independent for at least some values at entry.
 *
 * @param nest its root's carried values are those of {@code reductions}
 * @param scratch the program's arrays that each iteration seems to fill before it reads them
 */
public record Plan(
    Nest nest, ReductionLoop reductions, Set<Memory> scratch, List<Phase> phases, Promises promises)
    implements Printable {
  public Loop root() {
    return nest.root();
  }

  /** The operators that depend on the iteration, and so must be computed where the loop runs. */
  public List<Expr> operations() {
    return Statements.partsWithCallees(Statements.inputs(List.of(root()))).stream()
        .filter(part -> !part.isKnownAtEntry() && part.op() != null)
        .toList();
  }

  @Override
  public void printTo(IrPrinter printer) {
    printer.statements(nest.preconditions());
    scratch.forEach(array -> printer.line("may privatise " + array.name()));
    for (Phase phase : phases) {
      printer.block(
          "phase for " + printer.range(root()),
          () -> {
            boolean isLast = phase.equals(phases.get(phases.size() - 1));
            printer.iteration(isLast ? root().carried() : List.of(), phase.body());
            for (Loop candidate : phase.candidates()) {
              printer.line("may spread " + printer.expr(candidate.counter()));
            }
          });
    }
    printer.exits(nest.exits());
  }
}
