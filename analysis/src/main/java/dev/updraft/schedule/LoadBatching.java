package dev.updraft.schedule;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;

/**
 * Unrolls a loop that waits for memory. A batch of iterations is written out with all its loads
 * first, since compilers do not move a load across the branches of an earlier iteration.
 */
final class LoadBatching {
  private LoadBatching() {}

  /** A loop over batches, and one for the rest. The loop must be counted. */
  static List<Statement> apply(Loop loop, int factor) {
    Exprs pool = loop.counter().pool();
    Expr batch = pool.variable(Kind.INT);
    Expr length = batch.like(factor);
    Expr batches = pool.apply(Op.DIV, loop.count(), length);
    List<Expr> before =
        loop.carried().stream().map(one -> pool.variableLike(one.current())).toList();
    List<Expr> values = before;
    List<Statement> body = new ArrayList<>();
    for (int i = 0; i < factor; i++) {
      Substitution own = new Substitution().put(loop.counter(), batch.times(length).plus(i));
      own.rename(loop.body());
      for (int at = 0; at < values.size(); at++) {
        own.put(loop.carried().get(at).current(), values.get(at));
      }
      body.addAll(Statements.map(loop.body(), own));
      values = loop.carried().stream().map(one -> own.apply(one.next())).toList();
    }
    Substitution inRest =
        new Substitution().put(loop.counter(), batches.times(length).plus(loop.counter()));
    List<Loop.Carried> whole = new ArrayList<>();
    List<Loop.Carried> rest = new ArrayList<>();
    for (int i = 0; i < loop.carried().size(); i++) {
      Loop.Carried value = loop.carried().get(i);
      Expr result = pool.variableLike(value.current());
      whole.add(new Loop.Carried(before.get(i), value.first(), values.get(i), result));
      rest.add(
          new Loop.Carried(value.current(), result, inRest.apply(value.next()), value.result()));
    }
    Expr left = pool.apply(Op.REM, loop.count(), length);
    List<Statement> ofRest = Statements.map(loop.body(), inRest);
    return List.of(
        new Loop(loop.guard(), batch, batches, loop.again(), whole, body, loop.origin()),
        loop.withTrips(left).with(rest, ofRest));
  }
}
