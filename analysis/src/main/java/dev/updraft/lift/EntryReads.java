package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Reads at entry the integers that a loop keeps in arrays but never changes, as in {@code i <
 * size[0]}, so that they can be bounds and subscripts.
 */
public final class EntryReads {
  private EntryReads() {}

  public static RawNest substitute(RawNest nest) {
    Loop raw = nest.root;
    Substitution values = new Substitution();
    Set<Memory> written = Statements.written(raw.body());
    List<Statement> body = new ArrayList<>();
    for (Statement statement : raw.body()) {
      if (statement.map(values) instanceof Access load
          && load.memory().storage() == Memory.Storage.HOST
          && !(load.memory().layout() instanceof Layout.Results)
          && !(load.memory().layout() instanceof Layout.NativeSegment)
          && !written.contains(load.memory())
          && load.value().kind().isInteger()
          && load.subscripts().stream().allMatch(Expr::isKnownAtEntry)) {
        values.put(load.value(), load.atEntry());
        body.add(load.check());
      } else {
        body.add(statement);
      }
    }
    return new RawNest(nest.source, nest.preconditions, raw.withBody(body).map(values), values);
  }
}
