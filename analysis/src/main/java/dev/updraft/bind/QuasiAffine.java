package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Division, remainder, shifts and masks. With a constant divisor they stay affine: {@code p / 8} is
 * an unknown {@code q} with {@code 8*q <= p <= 8*q + 7}, and {@code p % 8} is {@code p - 8*q}.
 */
final class QuasiAffine {
  /** The longs beyond an int's range that are divided exactly: offsets into large segments. */
  private static final Interval OFFSETS = new Interval(0, 1L << 40);

  private record Key(Expr dividend, long divisor, boolean floors) {}

  private final SymbolicVariables symbols;
  private final Map<Key, Linear> variables = new HashMap<>();

  QuasiAffine(SymbolicVariables symbols) {
    this.symbols = symbols;
  }

  List<AffinePiece> of(Op op, Expr expr, List<AffinePiece> left, List<AffinePiece> right) {
    Interval a = symbols.range(left);
    Interval b = symbols.range(right);
    long divisor = b.low() == b.high() ? divisor(op, expr.kind(), b.low(), a) : 0;
    boolean remainder = op == Op.REM || op == Op.FLOOR_MOD || op == Op.AND;
    if (divisor > 0 && left.stream().allMatch(piece -> isMultiple(piece.value(), divisor))) {
      return left.stream()
          .map(
              one ->
                  new AffinePiece(
                      one.domain(), remainder ? Linear.ZERO : divide(one.value(), divisor)))
          .toList();
    }
    boolean isOffset = OFFSETS.contains(a) && left.stream().allMatch(one -> one.domain().exact());
    if (divisor <= 0 || !(Interval.INT.contains(a) || isOffset)) {
      return symbols.opaque(bounds(op, expr.kind(), a, b));
    }
    boolean floors = a.low() >= 0 || (op != Op.DIV && op != Op.REM);
    if (left.stream().anyMatch(piece -> !piece.domain().exact()) && remainder) {
      return symbols.opaque(new Interval(floors ? 0 : 1 - divisor, divisor - 1));
    }
    Interval range =
        floors
            ? new Interval(Math.floorDiv(a.low(), divisor), Math.floorDiv(a.high(), divisor))
            : new Interval(a.low() / divisor, a.high() / divisor);
    Linear quotient =
        range.low() == range.high()
            ? Linear.constant(range.low())
            : variables.computeIfAbsent(
                new Key(expr.operand(0), divisor, floors), key -> symbols.fresh(range));
    List<AffinePiece> pieces = new ArrayList<>();
    for (AffinePiece piece : left) {
      Linear rest = piece.value().minus(quotient.times(divisor));
      IterationDomain domain = piece.domain();
      if (floors) {
        pieces.add(piece(domain, rest, new Interval(0, divisor - 1), remainder ? null : quotient));
      } else {
        IterationDomain ahead = domain.atLeastZero(piece.value());
        IterationDomain behind = domain.atLeastZero(piece.value().times(-1).minus(1));
        pieces.add(piece(ahead, rest, new Interval(0, divisor - 1), remainder ? null : quotient));
        pieces.add(piece(behind, rest, new Interval(1 - divisor, 0), remainder ? null : quotient));
      }
    }
    return pieces;
  }

  /** Whether every term is a multiple, as in a byte offset, so that no unknown is needed. */
  private static boolean isMultiple(Linear value, long divisor) {
    return value.constant() % divisor == 0
        && Arrays.stream(value.variables()).allMatch(one -> value.coefficient(one) % divisor == 0);
  }

  private static Linear divide(Linear multiple, long divisor) {
    Linear quotient = Linear.constant(multiple.constant() / divisor);
    for (int variable : multiple.variables()) {
      quotient =
          quotient.plus(Linear.variable(variable).times(multiple.coefficient(variable) / divisor));
    }
    return quotient;
  }

  /** The quotient or, if that is null, the remainder as an unknown with bounds of its own. */
  private AffinePiece piece(
      IterationDomain domain, Linear rest, Interval range, @Nullable Linear quotient) {
    Polyhedron points = domain.points().between(range.low(), rest, range.high());
    if (quotient != null) {
      return new AffinePiece(new IterationDomain(points, domain.exact()), quotient);
    }
    Linear value = symbols.fresh(range);
    return new AffinePiece(
        new IterationDomain(points.zero(value.minus(rest)), domain.exact()), value);
  }

  /** What the operator divides by. It is not positive if the operator is no such division. */
  private static long divisor(Op op, Kind kind, long operand, Interval dividend) {
    long power = 1L << (operand & (kind == Kind.INT ? Integer.SIZE - 1 : Long.SIZE - 1));
    return switch (op) {
      case DIV, REM, FLOOR_DIV, FLOOR_MOD -> operand;
      case SHR -> power;
      case USHR -> dividend.low() >= 0 ? power : 0;
      case AND -> (operand & (operand + 1)) == 0 ? operand + 1 : 0;
      default -> 0;
    };
  }

  private static Interval bounds(Op op, Kind kind, Interval a, Interval b) {
    Interval type = Interval.of(kind);
    boolean natural = a.low() >= 0 && b.low() >= 0;
    return switch (op) {
      case AND ->
          a.low() < 0 && b.low() < 0
              ? type
              : new Interval(
                  0,
                  Math.min(a.low() < 0 ? b.high() : a.high(), b.low() < 0 ? a.high() : b.high()));
      case OR, XOR ->
          natural
              ? new Interval(0, Math.max(0, Long.highestOneBit(a.high() | b.high()) * 2 - 1))
              : type;
      case DIV, FLOOR_DIV -> natural ? new Interval(0, a.high()) : type;
      case REM, FLOOR_MOD ->
          b.low() > 0
              ? new Interval(op == Op.REM && a.low() < 0 ? 1 - b.high() : 0, b.high() - 1)
              : type;
      case SHR -> new Interval(Math.min(a.low(), 0), Math.max(a.high(), 0));
      case USHR ->
          b.low() == b.high() && Arithmetic.apply(op, kind, -1, b.low()) >= 0
              ? new Interval(0, Arithmetic.apply(op, kind, -1, b.low()))
              : type;
      case CMPL, CMPG -> new Interval(-1, 1);
      default -> type;
    };
  }
}
