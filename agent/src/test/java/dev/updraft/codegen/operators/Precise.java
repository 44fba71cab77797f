package dev.updraft.codegen.operators;

import static java.math.BigDecimal.ONE;

import dev.updraft.ir.Op;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Math's functions to about 35 digits, for finite operands with finite results. */
final class Precise {
  private static final MathContext DIGITS = new MathContext(40);
  private static final MathContext LARGEST_ANGLE = new MathContext(380);
  private static final BigDecimal TWO = BigDecimal.valueOf(2);
  private static final BigDecimal HALF = new BigDecimal("0.5");
  private static final BigDecimal RIGHT_ANGLE = rightAngle();
  private static final BigDecimal LN2 = logNearOne(ONE);
  private static final BigDecimal LN10 = log(BigDecimal.TEN);

  private Precise() {}

  /** How many units in the last place of the true value a result is off. */
  static double error(Op op, double a, double b, double result) {
    BigDecimal truth = value(op, new BigDecimal(a), new BigDecimal(b));
    double nearest = Math.abs(truth.doubleValue());
    boolean roundedUp = new BigDecimal(nearest).compareTo(truth.abs()) > 0;
    BigDecimal ulp = new BigDecimal(Math.ulp(roundedUp ? Math.nextDown(nearest) : nearest));
    return new BigDecimal(result).subtract(truth).abs().divide(ulp, DIGITS).doubleValue();
  }

  private static BigDecimal value(Op op, BigDecimal x, BigDecimal y) {
    return switch (op) {
      case SIN -> sin(x);
      case COS -> sin(x.add(RIGHT_ANGLE));
      case TAN -> sin(x).divide(sin(x.add(RIGHT_ANGLE)), DIGITS);
      case ASIN -> atan2(x, root(ONE.subtract(x.pow(2))));
      case ACOS -> atan2(root(ONE.subtract(x.pow(2))), x);
      case ATAN -> atan2(x, ONE);
      case ATAN2 -> atan2(x, y);
      case SINH -> expm1(x).subtract(expm1(x.negate())).multiply(HALF);
      case COSH -> exp(x).add(exp(x.negate())).multiply(HALF);
      case TANH -> tanh(x.min(BigDecimal.valueOf(99)).max(BigDecimal.valueOf(-99)));
      case EXP -> exp(x);
      case EXPM1 -> expm1(x.max(BigDecimal.valueOf(-99)));
      case LOG -> log(x);
      case LOG10 -> log(x).divide(LN10, DIGITS);
      case LOG1P -> log(ONE.add(x));
      case POW -> signed(exp(log(x.abs()).multiply(y, DIGITS)), x.signum() < 0 && isOdd(y));
      case CBRT -> signed(exp(log(x.abs()).divide(BigDecimal.valueOf(3), DIGITS)), x.signum() < 0);
      case HYPOT -> root(x.pow(2, DIGITS).add(y.pow(2, DIGITS), DIGITS));
      default -> throw new IllegalArgumentException(op.name());
    };
  }

  private static BigDecimal tanh(BigDecimal x) {
    BigDecimal e = expm1(x.multiply(TWO));
    return e.divide(e.add(TWO), DIGITS);
  }

  private static BigDecimal exp(BigDecimal x) {
    int k = x.divide(LN2, 0, RoundingMode.HALF_EVEN).intValueExact();
    BigDecimal r = x.subtract(LN2.multiply(BigDecimal.valueOf(k)), DIGITS);
    return ONE.add(taylor(r, r, 1), DIGITS).multiply(TWO.pow(k, DIGITS), DIGITS);
  }

  private static BigDecimal expm1(BigDecimal x) {
    return x.abs().compareTo(HALF) < 0 ? taylor(x, x.round(DIGITS), 1) : exp(x).subtract(ONE);
  }

  private static BigDecimal log(BigDecimal x) {
    int k = (int) Math.round(Math.log(x.doubleValue()) / Math.log(2));
    BigDecimal m = k == 0 ? x : x.multiply(TWO.pow(-k, DIGITS));
    return logNearOne(m.subtract(ONE)).add(LN2.multiply(BigDecimal.valueOf(k)), DIGITS);
  }

  /** log(1 + x). */
  private static BigDecimal logNearOne(BigDecimal x) {
    BigDecimal s = x.divide(x.add(TWO), DIGITS);
    return oddSeries(s, s.pow(2, DIGITS), DIGITS).multiply(TWO);
  }

  private static BigDecimal sin(BigDecimal x) {
    BigDecimal pi = RIGHT_ANGLE.multiply(TWO);
    BigDecimal halfTurns = x.divide(pi, 0, RoundingMode.HALF_EVEN);
    BigDecimal r = x.subtract(halfTurns.multiply(pi), DIGITS);
    return signed(taylor(r, r.pow(2, DIGITS).negate(), 2), isOdd(halfTurns));
  }

  private static BigDecimal atan2(BigDecimal y, BigDecimal x) {
    if (y.signum() < 0) {
      return atan2(y.negate(), x).negate();
    } else if (x.signum() < 0) {
      return RIGHT_ANGLE.multiply(TWO).subtract(atan2(y, x.negate()));
    } else if (y.compareTo(x) > 0) {
      return RIGHT_ANGLE.subtract(atan2(x, y));
    }
    BigDecimal t = y.divide(x, DIGITS);
    BigDecimal ofHalf = t.divide(ONE.add(root(ONE.add(t.pow(2), DIGITS))), DIGITS);
    return oddSeries(ofHalf, ofHalf.pow(2, DIGITS).negate(), DIGITS).multiply(TWO);
  }

  /** By Euler's pi / 4 = atan(1 / 2) + atan(1 / 3). */
  private static BigDecimal rightAngle() {
    BigDecimal third = ONE.divide(BigDecimal.valueOf(3), LARGEST_ANGLE);
    return oddSeries(HALF, HALF.pow(2).negate(), LARGEST_ANGLE)
        .add(oddSeries(third, third.pow(2, LARGEST_ANGLE).negate(), LARGEST_ANGLE))
        .multiply(TWO);
  }

  /** The sum of first x^i / (1 + i step)!. */
  private static BigDecimal taylor(BigDecimal first, BigDecimal x, int step) {
    BigDecimal sum = first.round(DIGITS);
    BigDecimal term = sum;
    for (long n = 1 + step; matters(term, sum, DIGITS); n += step) {
      term = term.multiply(x).divide(BigDecimal.valueOf(step == 1 ? n : n * (n - 1)), DIGITS);
      sum = sum.add(term, DIGITS);
    }
    return sum;
  }

  /** The sum of first x^i / (2i + 1). */
  private static BigDecimal oddSeries(BigDecimal first, BigDecimal x, MathContext digits) {
    BigDecimal sum = first;
    BigDecimal power = first;
    for (int n = 3; matters(power, sum, digits); n += 2) {
      power = power.multiply(x, digits);
      sum = sum.add(power.divide(BigDecimal.valueOf(n), digits), digits);
    }
    return sum;
  }

  private static boolean matters(BigDecimal term, BigDecimal sum, MathContext digits) {
    return term.abs().scaleByPowerOfTen(digits.getPrecision()).compareTo(sum.abs()) > 0;
  }

  private static BigDecimal root(BigDecimal x) {
    return x.round(DIGITS).sqrt(DIGITS);
  }

  private static boolean isOdd(BigDecimal whole) {
    return whole.toBigInteger().testBit(0);
  }

  private static BigDecimal signed(BigDecimal x, boolean negative) {
    return negative ? x.negate() : x;
  }
}
