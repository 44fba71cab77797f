package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the steps of a {@link ValueTrace} whose values can differ between two iterations of one
 * entry. No code of the program runs between those, so a field that the loop does not store to need
 * not be read again. The JVM may hoist such a read out of the loop too, unless the loop
 * synchronises.
 */
final class VaryingSteps {
  private VaryingSteps() {}

  /** Their indices in order, for a loop of which {@code iteration} is one iteration. */
  static int[] of(List<TraceBuilder.Step> steps, Nest iteration) {
    boolean allVary =
        storesToObjects(iteration) || steps.stream().anyMatch(step -> isVolatile(step.expr()));
    BitSet varying = new BitSet();
    for (int i = 0; i < steps.size(); i++) {
      TraceBuilder.Step step = steps.get(i);
      varying.set(
          i,
          allVary
              || variesItself(step, iteration)
              || step.operands().stream().anyMatch(varying::get));
    }
    return varying.stream().toArray();
  }

  private static boolean storesToObjects(Nest iteration) {
    return iteration.exits().stream().anyMatch(exit -> !exit.stores().isEmpty())
        || Statements.written(iteration.root().body()).stream()
            .map(Memory::layout)
            .anyMatch(one -> one instanceof Layout.Results || one instanceof Layout.ObjectFields);
  }

  private static boolean isVolatile(Expr expr) {
    return expr.nodeKind() instanceof NodeKind.Field field
        && LoadedField.readerOf(field.member()).isVolatile();
  }

  private static boolean variesItself(TraceBuilder.Step step, Nest iteration) {
    NodeKind node = step.expr().nodeKind();
    if (node instanceof NodeKind.Local local) {
      return iteration.exits().stream().anyMatch(exit -> exit.outs().containsKey(local.slot()));
    }
    boolean staysTheSame =
        node instanceof NodeKind.Field
            || (node instanceof NodeKind.Item && step.expr().kind() == Kind.REF)
            || (node instanceof NodeKind.Extent extent && extent.path().length() == 0);
    return step.action() == ValueTrace.Action.READ && !staysTheSame;
  }
}
