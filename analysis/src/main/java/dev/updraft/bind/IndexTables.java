package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * Tables of indices that a nest only reads. Their least and greatest elements can show that
 * iterations keep to their own parts of an array, as in
 *
 * <pre>{@code
 * for (row...) { for (i...) line[i] = x[row * n + reversed[i]]; for (i...) x[row * n + i] = line[i]; }
 * }</pre>
 */
final class IndexTables {
  /** The host scans a table at each entry. */
  private static final int LONGEST = 1 << 16;

  private IndexTables() {}

  /**
   * The bounds of each value that is loaded from such a table for a subscript of a written array.
   */
  static Map<Expr, Interval> bounds(Loop root, ToLongFunction<Expr> entry) {
    Set<Memory> written = Statements.written(root.body());
    List<Access> accesses = Statements.all(root.body(), Access.class);
    BitSet inSubscripts = new BitSet();
    accesses.stream()
        .filter(access -> written.contains(access.memory()))
        .forEach(
            access -> access.subscripts().forEach(index -> index.addVariablesTo(inSubscripts)));
    Map<Expr, Interval> bounds = new HashMap<>();
    for (Access load : accesses) {
      Memory table = load.memory();
      if (table.layout() instanceof Layout.FlatArray
          && !written.contains(table)
          && load.value().kind() == Kind.INT
          && load.value().usesAny(inSubscripts)
          && entry.applyAsLong(table.extents().get(0)) <= LONGEST) {
        bounds.put(
            load.value(), new Interval(extreme(table, false, entry), extreme(table, true, entry)));
      }
    }
    return bounds;
  }

  private static long extreme(Memory table, boolean greatest, ToLongFunction<Expr> entry) {
    Expr root = table.root();
    return entry.applyAsLong(
        root.pool().make(new NodeKind.Extreme(greatest), Kind.INT, List.of(root)));
  }
}
