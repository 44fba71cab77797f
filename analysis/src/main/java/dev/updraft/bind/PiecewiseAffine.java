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
 * that Java computes: where it might wrap around, it is replaced by an unknown.
 */
final class PiecewiseAffine {
  private static final int MOST_PIECES = 16;

  final SymbolicVariables symbols = new SymbolicVariables();
  final ConditionDomains conditions = new ConditionDomains(this);

  /** The loaded values that are known to lie within narrower bounds than those of their type. */
  final Map<Expr, Interval> loaded = new HashMap<>();

  private final ToLongFunction<Expr> entry;
  private final Map<Expr, List<AffinePiece>> known = new HashMap<>();
  private final QuasiAffine quotients = new QuasiAffine(symbols);

  PiecewiseAffine(ToLongFunction<Expr> entry) {
    this.entry = entry;
  }

  long valueAtEntry(Expr expr) {
    return expr.isConstant() ? expr.bits() : entry.applyAsLong(expr);
  }

  void define(Expr variable, List<AffinePiece> value) {
    known.put(variable, value);
  }

  /** The domains of the pieces cover all iterations. */
  List<AffinePiece> of(Expr expr) {
    List<AffinePiece> pieces = known.get(expr);
    if (pieces == null) {
      Interval type = Interval.of(expr.kind());
      try {
        pieces = compute(expr);
      } catch (ArithmeticException e) {
        pieces = symbols.opaque(type);
      }
      Interval range = symbols.range(pieces);
      if (!type.contains(range) || (range.equals(Interval.LONG) && !expr.isVariable())) {
        pieces = symbols.opaque(type);
      } else if (pieces.size() > MOST_PIECES) {
        pieces = symbols.opaque(range);
      }
      known.put(expr, pieces);
    }
    return pieces;
  }

  private List<AffinePiece> compute(Expr expr) {
    if (expr.isKnownAtEntry()) {
      return AffinePiece.constant(valueAtEntry(expr));
    }
    if (expr.isChoice()) {
      List<AffinePiece> pieces = new ArrayList<>();
      for (int side = 1; side <= 2; side++) {
        for (IterationDomain domain : conditions.where(expr.operand(0), side == 1)) {
          for (AffinePiece piece : of(expr.operand(side))) {
            pieces.add(new AffinePiece(domain.and(piece.domain()), piece.value()));
          }
        }
      }
      return pieces;
    }
    Op op = expr.op();
    if (op == null || !expr.operand(0).kind().isInteger()) {
      return symbols.opaque(Interval.of(expr.kind()));
    }
    return op.arity() == 1 ? unary(op, expr) : binary(op, expr);
  }

  private List<AffinePiece> unary(Op op, Expr expr) {
    List<AffinePiece> operand = of(expr.operand(0));
    return switch (op) {
      case TO_INT, TO_LONG -> operand;
      case TO_BYTE -> within(operand, Interval.of(Element.BYTE));
      case TO_CHAR -> within(operand, Interval.of(Element.CHAR));
      case TO_SHORT -> within(operand, Interval.of(Element.SHORT));
      case NEG -> scale(operand, -1);
      case ABS -> {
        List<AffinePiece> pieces = new ArrayList<>();
        operand.forEach(one -> addLarger(pieces, one.domain(), one.value(), one.value().times(-1)));
        yield pieces;
      }
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> symbols.opaque(new Interval(0, Long.SIZE));
      default -> symbols.opaque(Interval.of(expr.kind()));
    };
  }

  private List<AffinePiece> binary(Op op, Expr expr) {
    List<AffinePiece> left = of(expr.operand(0));
    List<AffinePiece> right = of(expr.operand(1));
    return switch (op) {
      case ADD -> sums(left, right);
      case SUB -> sums(left, scale(right, -1));
      case MUL -> product(left, right);
      case MAX -> larger(left, right);
      case MIN -> scale(larger(scale(left, -1), scale(right, -1)), -1);
      case SHL ->
          expr.operand(1).isKnownAtEntry()
              ? scale(left, Arithmetic.apply(op, expr.kind(), 1, valueAtEntry(expr.operand(1))))
              : symbols.opaque(Interval.of(expr.kind()));
      default -> quotients.of(op, expr, left, right);
    };
  }

  static List<AffinePiece> sums(List<AffinePiece> left, List<AffinePiece> right) {
    List<AffinePiece> pieces = new ArrayList<>();
    for (AffinePiece a : left) {
      for (AffinePiece b : right) {
        IterationDomain domain = a.domain().and(b.domain());
        if (left.size() == 1 || right.size() == 1 || !domain.points().isEmpty()) {
          pieces.add(new AffinePiece(domain, a.value().plus(b.value())));
        }
      }
    }
    return pieces;
  }

  static List<AffinePiece> scale(List<AffinePiece> pieces, long factor) {
    return pieces.stream()
        .map(one -> new AffinePiece(one.domain(), one.value().times(factor)))
        .toList();
  }

  private List<AffinePiece> product(List<AffinePiece> left, List<AffinePiece> right) {
    List<AffinePiece> pieces = new ArrayList<>();
    for (AffinePiece a : left) {
      for (AffinePiece b : right) {
        IterationDomain domain = a.domain().and(b.domain());
        Linear first = a.value();
        Linear second = b.value();
        if (!first.isConstant() && !second.isConstant()) {
          first = simplified(first, a.domain());
          second = simplified(second, b.domain());
        }
        if (!first.isConstant() && !second.isConstant()) {
          return symbols.opaque(product(symbols.range(left), symbols.range(right)));
        }
        Linear value =
            first.isConstant() ? second.times(first.constant()) : first.times(second.constant());
        pieces.add(new AffinePiece(domain, value));
      }
    }
    return pieces;
  }

  /**
   * The form as a constant, if it has only one value in a domain. The width of the last block of a
   * matrix is an example: it follows from the block's number, which that case fixes.
   */
  private Linear simplified(Linear form, IterationDomain domain) {
    Interval range = symbols.range(form);
    long least = Math.max(range.low(), domain.points().min(form).orElse(Long.MIN_VALUE));
    long most = Math.min(range.high(), domain.points().max(form).orElse(Long.MAX_VALUE));
    return least == most ? Linear.constant(least) : form;
  }

  private static Interval product(Interval a, Interval b) {
    long[] corners = {
      Math.multiplyExact(a.low(), b.low()), Math.multiplyExact(a.low(), b.high()),
      Math.multiplyExact(a.high(), b.low()), Math.multiplyExact(a.high(), b.high())
    };
    Arrays.sort(corners);
    return new Interval(corners[0], corners[3]);
  }

  private List<AffinePiece> larger(List<AffinePiece> left, List<AffinePiece> right) {
    Interval a = symbols.range(left);
    Interval b = symbols.range(right);
    if (Stream.concat(left.stream(), right.stream()).anyMatch(one -> !one.domain().exact())) {
      // Only the bounds of a clamped value from memory matter, and the pieces would lose them.
      return symbols.opaque(new Interval(Math.max(a.low(), b.low()), Math.max(a.high(), b.high())));
    }
    List<AffinePiece> pieces = new ArrayList<>();
    for (AffinePiece one : left) {
      for (AffinePiece other : right) {
        addLarger(pieces, one.domain().and(other.domain()), one.value(), other.value());
      }
    }
    return pieces;
  }

  private void addLarger(List<AffinePiece> pieces, IterationDomain domain, Linear a, Linear b) {
    Linear excess = a.minus(b);
    if (symbols.range(excess).high() <= 0) {
      pieces.add(new AffinePiece(domain, b));
      return;
    }
    symbols.atLeastZero(domain, excess).forEach(part -> pieces.add(new AffinePiece(part, a)));
    symbols
        .atLeastZero(domain, excess.times(-1).minus(1))
        .forEach(part -> pieces.add(new AffinePiece(part, b)));
  }

  private List<AffinePiece> within(List<AffinePiece> pieces, Interval type) {
    return type.contains(symbols.range(pieces)) ? pieces : symbols.opaque(type);
  }
}
