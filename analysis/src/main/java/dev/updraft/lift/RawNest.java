package dev.updraft.lift;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.ir.Fault;
import dev.updraft.ir.IrPrinter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.optimise.Hoisting;
import java.util.ArrayList;
import java.util.List;

/**
 * A nest whose root is still as the bytecode has it: it has no trip count, and it carries every
 * local that it changes. The inner loops are solved already.
 */
public final class RawNest implements Printable {
  /** The state of the lifting, which the root's exits are made from once it is solved. */
  record Source(
      NestBuilder builder,
      InlinedCall method,
      LoopBoundary boundary,
      FrameState entry,
      LoopLifter loop) {}

  final Source source;
  final List<Fault> preconditions;
  final Loop root;

  /** The values of the loads that {@link EntryReads} has taken out of the root. */
  final Substitution entryReads;

  RawNest(Source source, List<Fault> preconditions, Loop root, Substitution entryReads) {
    this.source = source;
    this.preconditions = preconditions;
    this.root = root;
    this.entryReads = entryReads;
  }

  /**
   * Moves the invariant faults before the root. A check in the exit test, as in {@code i <
   * size[0]}, would otherwise hide that the loop tests before it does anything.
   */
  public RawNest hoistChecks() {
    Hoisting hoisting = new Hoisting(root).invariants(false);
    List<Fault> checks = new ArrayList<>(preconditions);
    checks.addAll(Statements.all(hoisting.before(), Fault.class));
    return new RawNest(source, checks, hoisting.loop(), entryReads);
  }

  @Override
  public void printTo(IrPrinter printer) {
    printer.statements(preconditions);
    printer.statements(List.of(root));
  }
}
