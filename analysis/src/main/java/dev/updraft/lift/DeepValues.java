package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps the expressions of a long chain of arithmetic shallow, because passes recurse over them.
 *
 * <p>A chain such as {@code sum += a; sum += b; ...} on integers is regrouped, so that it can still
 * be a reduction. Any other value is stored to a private array of one element and loaded again.
 */
final class DeepValues {
  private static final int DEEPEST = 300;

  private static final Set<Op> ASSOCIATIVE =
      EnumSet.of(Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.MIN, Op.MAX);

  private DeepValues() {}

  /** The same value where the builder's guard holds, as an expression of limited depth. */
  static Expr limit(NestBuilder builder, Expr value, FrameState frame) {
    if (value.depth() <= DEEPEST || value.kind() == Kind.REF) {
      return value;
    }
    Expr regrouped = regroup(value);
    if (regrouped.depth() <= DEEPEST * 3 / 4) {
      return regrouped;
    }
    Element element = Element.holding(value.kind());
    Expr first = builder.pool.integer(0);
    Expr cell = builder.newArrays.allocate(element, builder.pool.integer(1));
    builder.arrays.store(cell, first, element, value, frame);
    return builder.arrays.load(cell, first, element, frame);
  }

  /** Turns {@code ((s + a) + b) + c} into {@code s + (a + (b + c))}, with a balanced tree. */
  private static Expr regroup(Expr value) {
    Op op = value.op() == Op.SUB ? Op.ADD : value.op();
    if (op == null || !value.kind().isInteger() || !ASSOCIATIVE.contains(op)) {
      return value;
    }
    List<Expr> terms = new ArrayList<>();
    Expr start = value;
    while (start.op() == op || (op == Op.ADD && start.op() == Op.SUB)) {
      Expr term = start.operand(1);
      terms.add(start.op() == op ? term : value.pool().apply(Op.NEG, term));
      start = start.operand(0);
    }
    Collections.reverse(terms);
    return value.pool().apply(op, start, balanced(op, terms));
  }

  private static Expr balanced(Op op, List<Expr> terms) {
    int half = terms.size() / 2;
    if (half == 0) {
      return terms.get(0);
    }
    Expr left = balanced(op, terms.subList(0, half));
    return left.pool().apply(op, left, balanced(op, terms.subList(half, terms.size())));
  }
}
