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
import org.jspecify.annotations.Nullable;

/**
 * A nest that can run in parallel for at least some values at entry.
 *
 * @param nest its root's carried values are those of {@code reductions}
 * @param scratch the program's arrays that each iteration seems to fill before it reads them
 * @param restructuring what runs in the nest's place, or null if its root is parallel as it is
 */
public record Plan(
    Nest nest,
    ReductionLoop reductions,
    Set<Memory> scratch,
    List<Phase> phases,
    Promises promises,
    @Nullable Restructuring restructuring)
    implements Printable {

  /** A plan whose root is parallel. */
  public Plan(
      Nest nest,
      ReductionLoop reductions,
      Set<Memory> scratch,
      List<Phase> phases,
      Promises promises) {
    this(nest, reductions, scratch, phases, promises, null);
  }

  /** A plan that runs a transformed nest. The root may carry any values. */
  public static Plan of(Nest nest, Restructuring restructuring, Promises promises) {
    List<Phase> phases =
        ScheduleTree.nests(restructuring.launched()).stream()
            .flatMap(parallel -> parallel.phases().stream())
            .toList();
    ReductionLoop none = ReductionLoop.of(nest.root().with(List.of(), List.of()), false);
    return new Plan(nest, none, Set.of(), phases, promises, restructuring);
  }

  public Loop root() {
    return nest.root();
  }

  /** Whether it runs one iteration of its loop, as a sequence of nests. */
  public boolean isPeeled() {
    return restructuring != null
        && restructuring.applied().contains(Restructuring.Transformation.PEELING);
  }

  /** Whether the host runs the root's iterations in their order, for all of its body or a part. */
  public boolean repeatsRoot() {
    // A peeled iteration has no loop on the host, so its many launches need not search its tree.
    return restructuring != null
        && !isPeeled()
        && restructuring.tree().stream()
            .anyMatch(
                tree ->
                    tree instanceof ScheduleTree.SequentialLoop sequential
                        && sequential.loop().origin().equals(root().origin())
                        && sequential.loop().count().equals(root().count()));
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
    if (restructuring != null) {
      restructuring.printTo(printer);
    }
    for (Phase phase : restructuring == null ? phases : List.<Phase>of()) {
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
