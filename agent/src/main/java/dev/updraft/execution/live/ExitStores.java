package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.scope.Scope;
import java.util.Map;

/** The stores to the fields and elements that a loop has kept in variables. */
public record ExitStores(EntryValues values, Scope scope, String site) {
  /**
   * Stores the values that a loop left. A place that keeps its value is not stored to, since the
   * original loop may never have. The {@link SharedCounters} are left out.
   */
  public void store(Map<Expr, Expr> stores) {
    // Reading everything first keeps the stores out of each other's values.
    stores.keySet().forEach(values::applyAsLong);
    stores.values().forEach(values::applyAsLong);
    stores.forEach(
        (target, value) -> {
          if (!(target.nodeKind() instanceof NodeKind.SharedCounter)
              && values.applyAsLong(value) != values.applyAsLong(target)) {
            store(target, values.applyAsLong(value));
          }
        });
  }

  /** Makes the host ready for code without guards to read and store a field or an element. */
  public void release(Expr target) {
    if (target.nodeKind() instanceof NodeKind.Item) {
      Object array = values.reference(target.operand(0));
      int index = (int) values.applyAsLong(target.operand(1));
      scope.read(array, index, site);
      scope.write(array, index, site);
    }
  }

  private void store(Expr target, long bits) {
    if (target.nodeKind() instanceof NodeKind.Field field) {
      values.heap.reader(field).setBits(values.heap.holder(target), bits);
    } else {
      Object array = values.array(target.operand(0));
      int index = (int) values.applyAsLong(target.operand(1));
      scope.write(array, index, site);
      HostElements.setBits(array, index, bits);
    }
  }
}
