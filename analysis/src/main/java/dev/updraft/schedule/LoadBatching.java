package dev.updraft.schedule;

import dev.updraft.ir.Access;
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
import java.util.function.IntFunction;

/**
 * Unrolls a loop that waits for memory. A batch of iterations is written out with all its loads
 * first, since compilers do not move a load across the branches of an earlier iteration.
 */
final class LoadBatching {
  private LoadBatching() {}

  /**
   * A loop over batches, and one for the rest. The loop must be counted. If it only loads, the rest
   * is a batch too, whose places beyond the end repeat the last loads and count for nothing.
   */
  static List<Statement> apply(Loop loop, int factor) {
    Exprs pool = loop.counter().pool();
    Expr batch = pool.variable(Kind.INT);
    Expr length = batch.like(factor);
    Expr batches = pool.apply(Op.DIV, loop.count(), length);
    Expr left = pool.apply(Op.REM, loop.count(), length);
    Expr done = batches.times(length);
    List<Loop.Carried> whole = new ArrayList<>();
    List<Loop.Carried> rest = new ArrayList<>();
    for (Loop.Carried value : loop.carried()) {
      Expr result = pool.variableLike(value.current());
      whole.add(new Loop.Carried(value.current(), value.first(), value.next(), result));
      rest.add(new Loop.Carried(value.current(), result, value.next(), value.result()));
    }
    Loop first = loop.with(whole, loop.body());
    Loop last = loop.with(rest, loop.body());
    Loop inBatches =
        writtenOut(
            first, batch, batches, factor, i -> batch.times(length).plus(i), i -> pool.truth(true));
    if (!onlyLoads(loop)) {
      Substitution later = new Substitution().put(loop.counter(), done.plus(loop.counter()));
      List<Loop.Carried> shifted = rest.stream().map(value -> value.map(later)).toList();
      return List.of(
          inBatches, last.withTrips(left).with(shifted, Statements.map(loop.body(), later)));
    }
    // This counter is 0. Without it, each place would be known at entry and cost two arguments.
    Expr zero = pool.variable(Kind.INT);
    return List.of(
        inBatches,
        writtenOut(
            last,
            zero,
            pool.apply(Op.MIN, left, left.like(1)),
            factor - 1,
            i -> done.plus(pool.apply(Op.MIN, zero.plus(i), left.plus(-1))),
            i -> zero.plus(i).below(left)));
  }

  /** A subscript that followed a carried value could leave its array beyond the end. */
  private static boolean onlyLoads(Loop loop) {
    return loop.body().stream().allMatch(one -> one instanceof Access load && load.isLoad())
        && !Statements.used(loop.body()).intersects(loop.carriedVariables());
  }

  /**
   * A loop each of whose trips holds several iterations of another.
   *
   * @param iteration gives the other's counter at each place
   * @param counts gives the condition under which a place changes the carried values
   */
  private static Loop writtenOut(
      Loop loop,
      Expr counter,
      Expr trips,
      int places,
      IntFunction<Expr> iteration,
      IntFunction<Expr> counts) {
    List<Loop.Carried> original = loop.carried();
    List<Expr> before =
        original.stream().map(one -> counter.pool().variableLike(one.current())).toList();
    List<Expr> values = new ArrayList<>(before);
    List<Statement> body = new ArrayList<>();
    for (int i = 0; i < places; i++) {
      Substitution own = new Substitution().put(loop.counter(), iteration.apply(i));
      own.rename(loop.body());
      for (int at = 0; at < values.size(); at++) {
        own.put(original.get(at).current(), values.get(at));
      }
      body.addAll(Statements.map(loop.body(), own));
      for (int at = 0; at < values.size(); at++) {
        values.set(at, counts.apply(i).choose(own.apply(original.get(at).next()), values.get(at)));
      }
    }
    List<Loop.Carried> carried = new ArrayList<>();
    for (int at = 0; at < values.size(); at++) {
      Loop.Carried value = original.get(at);
      carried.add(new Loop.Carried(before.get(at), value.first(), values.get(at), value.result()));
    }
    return new Loop(loop.guard(), counter, trips, loop.again(), carried, body, loop.origin());
  }
}
