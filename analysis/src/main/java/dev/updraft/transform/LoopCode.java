package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Legality;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/** Makes the statements and expressions of which transformations build new loops. */
final class LoopCode {
  private LoopCode() {}

  /** A loop that always runs all its trips, and that messages call by the name of another. */
  static Loop counted(
      Loop like, Expr counter, Expr trips, List<Loop.Carried> carried, List<Statement> body) {
    Expr always = counter.pool().truth(true);
    return new Loop(always, counter, trips, always, carried, body, like.origin());
  }

  static Loop counted(Loop like, Expr counter, Expr trips, List<Statement> body) {
    return counted(like, counter, trips, List.of(), body);
  }

  /** Statements that one thread runs. */
  static ScheduleTree.ParallelNest serial(Exprs pool, List<Statement> body) {
    Expr always = pool.truth(true);
    return ScheduleTree.ParallelNest.of(
        new Loop(
            always,
            pool.variable(Kind.INT),
            pool.integer(1),
            always,
            List.of(),
            body,
            new Origin("", "")));
  }

  /** Another loop's iterations from the first on, with a counter that starts at 0 again. */
  static Loop part(Loop loop, Expr first, Expr trips) {
    Expr counter = counter(loop);
    Loop shifted = loop.map(new Substitution().put(loop.counter(), first.plus(counter)));
    return new Loop(
        loop.guard(),
        counter,
        trips,
        loop.again(),
        shifted.carried(),
        shifted.body(),
        loop.origin());
  }

  static Expr counter(Loop near) {
    return near.counter().pool().variable(Kind.INT);
  }

  /** A copy that defines other variables, so that it can stand beside the loop. */
  static Loop copy(Loop loop) {
    return loop.map(new Substitution().rename(List.of(loop)));
  }

  static BitSet variables(Collection<Expr> exprs) {
    BitSet variables = new BitSet();
    exprs.forEach(expr -> expr.addVariablesTo(variables));
    return variables;
  }

  /** Whether the host can compute a value in each iteration of some loops. */
  static boolean isKnown(Expr value, List<Loop> around) {
    return value.usesOnly(around.stream().map(Loop::counter).toList());
  }

  static List<Loop> within(List<Loop> around, Loop loop) {
    List<Loop> deeper = new ArrayList<>(around);
    deeper.add(loop.with(List.of(), List.of()));
    return deeper;
  }

  static List<Statement> guarded(List<? extends Statement> code, Expr guard) {
    return code.stream()
        .map(statement -> statement.guardedBy(guard.and(statement.guard())))
        .filter(statement -> !statement.guard().isFalse())
        .toList();
  }

  /** Moves a loop's guard into its trips if the host can compute it, and else into its body. */
  static Loop unguarded(List<Loop> around, Loop loop) {
    Expr guard = loop.guard();
    Loop always = loop.guardedBy(guard.like(1));
    return isKnown(guard, around)
        ? always.withTrips(guard.choose(loop.count(), loop.count().like(0)))
        : always.withBody(guarded(loop.body(), guard));
  }

  /** Replaces an inner loop, at any depth, by other statements. */
  static List<Statement> replace(List<Statement> code, Loop old, List<Statement> fresh) {
    return Statements.rewrite(
        code,
        one ->
            one instanceof Loop loop && loop.counter().equals(old.counter())
                ? fresh
                : List.of(one));
  }

  @SafeVarargs
  static <T> List<T> concat(List<? extends T>... lists) {
    List<T> all = new ArrayList<>();
    for (List<? extends T> list : lists) {
      all.addAll(list);
    }
    return List.copyOf(all);
  }

  /** An array for one launch. Its extents must be known at entry. */
  static Memory temporary(Element element, List<Expr> extents) {
    Expr root = extents.get(0).pool().variable(Kind.REF);
    return Memory.temporary("temporary", Memory.Storage.SCRATCH, root, element, extents);
  }

  static Memory temporary(Kind kind, Expr... extents) {
    return temporary(Element.holding(kind), List.of(extents));
  }

  static Access load(Expr variable, Memory memory, Expr... subscripts) {
    return access(Access.Mode.LOAD, variable, memory, subscripts);
  }

  /** Loads into a new variable. */
  static Access load(Memory memory, Expr... subscripts) {
    return load(memory.root().pool().variable(memory.element().kind()), memory, subscripts);
  }

  static Access store(Expr value, Memory memory, Expr... subscripts) {
    return access(Access.Mode.STORE, value, memory, subscripts);
  }

  static Expr min(Expr left, Expr right) {
    return left.pool().apply(Op.MIN, left, right);
  }

  static Expr max(Expr left, Expr right) {
    return left.pool().apply(Op.MAX, left, right);
  }

  static Expr atLeastZero(Expr value) {
    return max(value, value.like(0));
  }

  /**
   * The greatest value that an int takes in the first or the last iteration of each of some nested
   * loops. That is usually its greatest of all, which {@link #never} can make sure of.
   */
  static Expr greatestAtEnds(Expr value, List<Loop> loops) {
    Expr greatest = value;
    for (int i = loops.size() - 1; i >= 0; i--) {
      Loop loop = loops.get(i);
      Expr counter = loop.counter();
      if (greatest.uses(counter)) {
        greatest =
            max(
                greatest.replace(counter, counter.like(0)),
                greatest.replace(counter, loop.count().plus(-1)));
      }
    }
    return greatest;
  }

  /** The quotient of two positive ints, rounded up. */
  static Expr ceilDiv(Expr dividend, Expr divisor) {
    return dividend.pool().apply(Op.DIV, dividend.plus(-1), divisor).plus(1);
  }

  /** The claim that a condition holds in no iteration of a loop. */
  static Legality never(List<Loop> around, Loop loop, Expr condition) {
    return new Legality(
        around, loop.with(List.of(), List.of(bound(condition))), new Legality.NoFault());
  }

  /** A check for {@link Legality.NoFault}. */
  static Fault bound(Expr exceeded) {
    return new Fault(exceeded, new Refusal(Refusal.TOO_LARGE, "a bound does not hold"));
  }

  private static Access access(Access.Mode mode, Expr value, Memory memory, Expr[] subscripts) {
    Origin origin = new Origin("a temporary array", "");
    return new Access(mode, value.pool().truth(true), memory, List.of(subscripts), value, origin);
  }
}
