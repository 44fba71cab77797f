package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Barrier;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import java.util.List;

/**
 * A group of threads that all run a kernel's body for the same tile, and share local memory. The
 * counters of the axes hold the tile's first point, and the tile may reach past their ends.
 *
 * @param member the variable that numbers the threads
 */
public record WorkGroup(Expr member) {
  /** The threads of such a group. */
  public static final int SIZE = 256;

  static WorkGroup of(Exprs pool) {
    return new WorkGroup(pool.variable(Kind.INT));
  }

  /** A thread's column if the threads are arranged in rows of a width that is a power of two. */
  Expr column(int width) {
    return member.pool().apply(Op.AND, member, member.like(width - 1));
  }

  /** A thread's row in the same arrangement. */
  Expr row(int width) {
    return member.pool().apply(Op.USHR, member, member.like(Integer.numberOfTrailingZeros(width)));
  }

  /** The quotient of a number that is not negative and a power of two, rounded up. */
  static Expr ceilDiv(Expr dividend, int divisor) {
    Expr bits = dividend.like(Integer.numberOfTrailingZeros(divisor));
    return dividend.pool().apply(Op.USHR, dividend.plus(divisor - 1), bits);
  }

  /** Whether an axis has the point at a distance from the tile's first. */
  static Expr has(Loop axis, Expr distance) {
    return distance.below(axis.count().minus(axis.counter()));
  }

  /** The same if that is also one of so many first points of the tile. */
  static Expr hasAmong(Expr distance, int length, Loop axis) {
    return distance.outside(distance.like(length)).not().and(has(axis, distance));
  }

  /** The point at that distance, clamped to the axis so that its loads are in bounds. */
  static Expr nearest(Loop axis, Expr distance) {
    Expr most = axis.count().plus(-1).minus(axis.counter());
    return axis.counter().plus(distance.pool().apply(Op.MIN, distance, most));
  }

  Memory local(Element element, int length) {
    Expr root = member.pool().variable(Kind.REF);
    return Memory.temporary(
        "shared", Memory.Storage.GROUP, root, element, List.of(member.like(length)));
  }

  /** Loads into a new variable. */
  Access load(Memory memory, Expr index) {
    Expr value = member.pool().variable(memory.element().kind());
    return new Access(Access.Mode.LOAD, always(), memory, List.of(index), value, nowhere());
  }

  Access store(Memory memory, Expr index, Expr value) {
    return new Access(Access.Mode.STORE, always(), memory, List.of(index), value, nowhere());
  }

  Barrier barrier() {
    return new Barrier(always());
  }

  Loop repeat(Expr counter, Expr trips, List<Loop.Carried> carried, List<Statement> body) {
    return new Loop(always(), counter, trips, always(), carried, body, nowhere());
  }

  private Expr always() {
    return member.pool().truth(true);
  }

  private static Origin nowhere() {
    return new Origin("", "");
  }
}
