package dev.updraft.schedule;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Cuts a counted loop into strips of one length, and a remainder loop. Its carried values pass
 * through.
 */
final class StripMining {
  /** The variable that counts the whole strips. */
  final Expr strip;

  private final WorkGroup group;
  private final Loop loop;
  private final Expr length;

  StripMining(WorkGroup group, Loop loop, int length) {
    this.group = group;
    this.loop = loop;
    this.length = loop.counter().like(length);
    this.strip = loop.counter().pool().variable(Kind.INT);
  }

  /** The number of whole strips, which is also the index of the rest. */
  Expr count() {
    return strip.pool().apply(Op.DIV, loop.count(), length);
  }

  /** The first iteration of a strip. */
  Expr start(Expr index) {
    return index.times(length);
  }

  /**
   * The loop over the whole strips, and the loop over the rest.
   *
   * @param whole a version of the loop that does one strip; its trips and first values are set here
   * @param around makes the body of a strip from that version
   * @param rest a version that does the remaining iterations, which is completed in the same way
   */
  List<Loop> loops(Loop whole, Function<Loop, List<Statement>> around, Loop rest) {
    List<Loop.Carried> inner = new ArrayList<>();
    List<Loop.Carried> outer = new ArrayList<>();
    List<Loop.Carried> last = new ArrayList<>();
    for (int i = 0; i < loop.carried().size(); i++) {
      Loop.Carried value = loop.carried().get(i);
      Expr before = strip.pool().variable(value.current().kind());
      Expr after = strip.pool().variable(before.kind());
      Expr sofar = strip.pool().variable(before.kind());
      inner.add(new Loop.Carried(value.current(), before, whole.carried().get(i).next(), after));
      outer.add(new Loop.Carried(before, value.first(), after, sofar));
      last.add(
          new Loop.Carried(value.current(), sofar, rest.carried().get(i).next(), value.result()));
    }
    Loop one = group.repeat(whole.counter(), length, inner, whole.body());
    Expr left = loop.count().minus(start(count()));
    return List.of(
        group.repeat(strip, count(), outer, around.apply(one)).guardedBy(loop.guard()),
        group.repeat(rest.counter(), left, last, rest.body()).guardedBy(loop.guard()));
  }

  /** The loop itself, with its counter moved on by some iterations. */
  Loop from(Expr first) {
    return loop.with(
        loop.carried().stream().map(value -> value.map(shift(first))).toList(),
        Statements.map(loop.body(), shift(first)));
  }

  private Substitution shift(Expr first) {
    return new Substitution().put(loop.counter(), loop.counter().plus(first));
  }
}
