package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Integer expressions as piecewise affine forms, for the values at one entry. A form is the value
 * that Java computes: where it might wrap around, it gives way to an unknown.
 */
final class Affine {
  private static final int MOST_PIECES = 16;

  final Unknowns unknowns = new Unknowns();
  final Truths truths = new Truths(this);

  private final ToLongFunction<Expr> entry;
  private final Map<Expr, List<Piece>> known = new HashMap<>();
  private final Quotients quotients = new Quotients(unknowns);

  Affine(ToLongFunction<Expr> entry) {
    this.entry = entry;
  }

  long valueAtEntry(Expr expr) {
    return expr.isConstant() ? expr.bits() : entry.applyAsLong(expr);
  }

  void define(Expr variable, List<Piece> value) {
    known.put(variable, value);
  }

  /** The zones of the pieces cover all iterations. */
  List<Piece> of(Expr expr) {
    List<Piece> pieces = known.get(expr);
    if (pieces == null) {
      Interval type = Interval.of(expr.kind());
      try {
        pieces = compute(expr);
      } catch (ArithmeticException e) {
        pieces = unknowns.opaque(type);
      }
      Interval range = unknowns.range(pieces);
      if (!type.contains(range) || (range.equals(Interval.LONG) && !expr.isVariable())) {
        pieces = unknowns.opaque(type);
      } else if (pieces.size() > MOST_PIECES) {
        pieces = unknowns.opaque(range);
      }
      known.put(expr, pieces);
    }
    return pieces;
  }

  private List<Piece> compute(Expr expr) {
    if (expr.isKnownAtEntry()) {
      return Piece.constant(valueAtEntry(expr));
    }
    if (expr.isChoice()) {
      List<Piece> pieces = new ArrayList<>();
      for (int side = 1; side <= 2; side++) {
        for (Zone zone : truths.where(expr.operand(0), side == 1)) {
          for (Piece piece : of(expr.operand(side))) {
            pieces.add(new Piece(zone.and(piece.zone()), piece.value()));
          }
        }
      }
      return pieces;
    }
    Op op = expr.op();
    if (op == null || !expr.operand(0).kind().isInteger()) {
      return unknowns.opaque(Interval.of(expr.kind()));
    }
    return op.arity() == 1 ? unary(op, expr) : binary(op, expr);
  }

  private List<Piece> unary(Op op, Expr expr) {
    List<Piece> operand = of(expr.operand(0));
    return switch (op) {
      case TO_INT, TO_LONG -> operand;
      case TO_BYTE -> within(operand, Interval.of(Element.BYTE));
      case TO_CHAR -> within(operand, Interval.of(Element.CHAR));
      case TO_SHORT -> within(operand, Interval.of(Element.SHORT));
      case NEG -> scale(operand, -1);
      case ABS -> {
        List<Piece> pieces = new ArrayList<>();
        operand.forEach(one -> addLarger(pieces, one.zone(), one.value(), one.value().times(-1)));
        yield pieces;
      }
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> unknowns.opaque(new Interval(0, Long.SIZE));
      default -> unknowns.opaque(Interval.of(expr.kind()));
    };
  }

  private List<Piece> binary(Op op, Expr expr) {
    List<Piece> left = of(expr.operand(0));
    List<Piece> right = of(expr.operand(1));
    return switch (op) {
      case ADD -> sums(left, right);
      case SUB -> sums(left, scale(right, -1));
      case MUL -> product(left, right);
      case MAX -> larger(left, right);
      case MIN -> scale(larger(scale(left, -1), scale(right, -1)), -1);
      case SHL ->
          expr.operand(1).isKnownAtEntry()
              ? scale(left, Arithmetic.apply(op, expr.kind(), 1, valueAtEntry(expr.operand(1))))
              : unknowns.opaque(Interval.of(expr.kind()));
      default -> quotients.of(op, expr, left, right);
    };
  }

  static List<Piece> sums(List<Piece> left, List<Piece> right) {
    List<Piece> pieces = new ArrayList<>();
    for (Piece a : left) {
      for (Piece b : right) {
        Zone zone = a.zone().and(b.zone());
        if (left.size() == 1 || right.size() == 1 || !zone.points().isEmpty()) {
          pieces.add(new Piece(zone, a.value().plus(b.value())));
        }
      }
    }
    return pieces;
  }

  static List<Piece> scale(List<Piece> pieces, long factor) {
    return pieces.stream().map(one -> new Piece(one.zone(), one.value().times(factor))).toList();
  }

  private List<Piece> product(List<Piece> left, List<Piece> right) {
    List<Piece> pieces = new ArrayList<>();
    for (Piece a : left) {
      for (Piece b : right) {
        if (!a.value().isConstant() && !b.value().isConstant()) {
          return unknowns.opaque(product(unknowns.range(left), unknowns.range(right)));
        }
        Linear value =
            a.value().isConstant()
                ? b.value().times(a.value().constant())
                : a.value().times(b.value().constant());
        pieces.add(new Piece(a.zone().and(b.zone()), value));
      }
    }
    return pieces;
  }

  private static Interval product(Interval a, Interval b) {
    long[] corners = {
      Math.multiplyExact(a.low(), b.low()), Math.multiplyExact(a.low(), b.high()),
      Math.multiplyExact(a.high(), b.low()), Math.multiplyExact(a.high(), b.high())
    };
    Arrays.sort(corners);
    return new Interval(corners[0], corners[3]);
  }

  private List<Piece> larger(List<Piece> left, List<Piece> right) {
    Interval a = unknowns.range(left);
    Interval b = unknowns.range(right);
    if (Stream.concat(left.stream(), right.stream()).anyMatch(one -> !one.zone().exact())) {
      // A clamp of data: its bounds are all that matters, and they would be lost in the pieces.
      return unknowns.opaque(
          new Interval(Math.max(a.low(), b.low()), Math.max(a.high(), b.high())));
    }
    List<Piece> pieces = new ArrayList<>();
    for (Piece one : left) {
      for (Piece other : right) {
        addLarger(pieces, one.zone().and(other.zone()), one.value(), other.value());
      }
    }
    return pieces;
  }

  private void addLarger(List<Piece> pieces, Zone zone, Linear a, Linear b) {
    Linear excess = a.minus(b);
    if (unknowns.range(excess).high() <= 0) {
      pieces.add(new Piece(zone, b));
      return;
    }
    unknowns.atLeastZero(zone, excess).forEach(part -> pieces.add(new Piece(part, a)));
    unknowns
        .atLeastZero(zone, excess.times(-1).minus(1))
        .forEach(part -> pieces.add(new Piece(part, b)));
  }

  private List<Piece> within(List<Piece> pieces, Interval type) {
    return type.contains(unknowns.range(pieces)) ? pieces : unknowns.opaque(type);
  }
}
