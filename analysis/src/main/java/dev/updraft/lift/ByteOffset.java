package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.List;

/**
 * An offset in bytes, as so many elements and a rest. For {@code (i * n + j) * 4} and floats the
 * elements are {@code i * n + j}, so that the later stages see the subscript that an array would
 * have had.
 *
 * @param elements a long
 * @param rest a long, in bytes
 * @param exact where the offset equals the two, because no int in it has wrapped around
 * @param mayBeWhole false if the rest is known, or likely, to be no multiple of an element
 */
record ByteOffset(Expr elements, Expr rest, Expr exact, boolean mayBeWhole) {

  /** Expressions share their operands, so a deep one could take exponential time. */
  private static final int MOST_LEVELS = 8;

  static ByteOffset of(NestBuilder builder, Expr offset, int size) {
    return of(builder, offset, size, MOST_LEVELS);
  }

  private static ByteOffset of(NestBuilder builder, Expr offset, int size, int levels) {
    Expr always = builder.pool.truth(true);
    Expr zero = offset.like(0);
    Op op = levels == 0 ? null : offset.op();
    if (size == 1) {
      return new ByteOffset(offset, zero, always, true);
    }
    if (offset.isKnownAtEntry()) {
      return isMultiple(builder, offset, size)
          ? new ByteOffset(quotient(offset, size), zero, always, true)
          : new ByteOffset(zero, offset, always, false);
    }
    if (op == Op.ADD || op == Op.SUB) {
      return of(builder, offset.operand(0), size, levels - 1)
          .with(op, of(builder, offset.operand(1), size, levels - 1));
    }
    if (op == Op.TO_LONG && offset.operand(0).kind() == Kind.INT) {
      ByteOffset narrow = of(builder, offset.operand(0), size, levels - 1);
      Expr elements = narrow.elements.as(Kind.LONG);
      Expr rest = narrow.rest.as(Kind.LONG);
      Expr exact = offset.equalTo(elements.times(offset.like(size)).plus(rest));
      return new ByteOffset(elements, rest, exact, narrow.mayBeWhole);
    }
    if (op == Op.SHL && offset.operand(1).isConstant()) {
      Expr factor = builder.pool.apply(op, offset.like(1), offset.operand(1));
      return of(builder, offset.operand(0).times(factor), size, levels - 1);
    }
    return op == Op.MUL
        ? ofProduct(builder, offset, size, levels - 1)
        : new ByteOffset(zero, offset, always, builder.unrolling.isCarried(offset));
  }

  private static ByteOffset ofProduct(NestBuilder builder, Expr product, int size, int levels) {
    Expr zero = product.like(0);
    // A factor that is known at entry comes last, since asking about it makes an assumption.
    Expr right = product.operand(1);
    for (int side : right.isKnownAtEntry() && !right.isConstant() ? List.of(0, 1) : List.of(1, 0)) {
      ByteOffset factor = of(builder, product.operand(side), size, levels);
      if (factor.rest.is(0)) {
        Expr elements = product.operand(1 - side).times(factor.elements);
        return new ByteOffset(elements, zero, factor.exact, true);
      }
    }
    return new ByteOffset(zero, product, builder.pool.truth(true), false);
  }

  private static boolean isMultiple(NestBuilder builder, Expr known, int size) {
    return builder.holds(misses(known, size).not(), true);
  }

  /** Where a number is no multiple of a power of two. */
  static Expr misses(Expr number, long power) {
    return power == 1
        ? number.pool().truth(false)
        : number.pool().apply(Op.AND, number, number.like(power - 1)).equalTo(number.like(0)).not();
  }

  private static Expr quotient(Expr multiple, int size) {
    return Bits.shifted(Op.SHR, multiple, Integer.numberOfTrailingZeros(size));
  }

  private ByteOffset with(Op op, ByteOffset other) {
    Exprs pool = elements.pool();
    return new ByteOffset(
        pool.apply(op, elements, other.elements),
        pool.apply(op, rest, other.rest),
        exact.and(other.exact),
        mayBeWhole && other.mayBeWhole);
  }

  /** Where it is not the start of an element, so that {@link #index} does not hold. */
  Expr isBroken(int size) {
    return exact.not().or(misses(rest, size));
  }

  /** The number of its element, as a long. */
  Expr index(int size) {
    return elements.plus(quotient(rest, size));
  }

  /** The low half of a long, computed in ints as far as its sums and products go. */
  static Expr narrow(Expr wide) {
    return narrow(wide, MOST_LEVELS + 2);
  }

  private static Expr narrow(Expr wide, int levels) {
    Op op = levels == 0 ? null : wide.op();
    if (wide.isKnownAtEntry() || (op != Op.ADD && op != Op.SUB && op != Op.MUL)) {
      return wide.as(Kind.INT);
    }
    return wide.pool()
        .apply(op, narrow(wide.operand(0), levels - 1), narrow(wide.operand(1), levels - 1));
  }
}
