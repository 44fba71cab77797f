package dev.updraft.codegen.operators;

import static dev.updraft.ir.Arithmetic.asDouble;
import static dev.updraft.ir.Arithmetic.bits;

import dev.updraft.backend.Device;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Holds a device's {@code exp}, {@code sin} and the like to what {@code Math}'s Javadoc says. */
final class InexactFunctions {
  static final List<Op> ALL = Arrays.stream(Op.values()).filter(Intrinsics::isInexact).toList();

  /** The double that lies closest to a multiple of pi / 2. */
  private static final double HARDEST_ANGLE = Math.scalb(6381956970095103.0, 797);

  private static final int NEIGHBOURS = 8;

  private final MathMode mode;
  private final Calculator calculator;

  InexactFunctions(Device device, MathMode mode) {
    this.mode = mode;
    calculator = Calculator.of(device, mode, ALL.stream().map(InexactFunctions::of).toList());
  }

  /** The largest error in ulps, against 35 digits. */
  double largestError(Op op, int samples) {
    List<long[]> rows = new ArrayList<>(samples(op, samples));
    rows.add(Arrays.copyOf(new long[] {bits(HARDEST_ANGLE), bits(0.5)}, op.arity()));
    rows.removeIf(row -> !isOrdinary(strict(op, row)));
    long[] results = apply(op, rows);
    double largest = 0;
    for (int i = 0; i < results.length; i++) {
      largest = Math.max(largest, error(op, rows.get(i), asDouble(results[i])));
    }
    return largest;
  }

  /**
   * The results that are further from StrictMath's than allowed. Where an operand is zero, infinite
   * or NaN, or the result is NaN, the Javadoc fixes the result, and nothing is allowed.
   */
  List<String> strays(Op op, int samples, int ulps) {
    List<long[]> rows = Corners.rows(of(op));
    rows.addAll(samples(op, samples));
    long[] results = apply(op, rows);
    List<String> strays = new ArrayList<>();
    for (int i = 0; i < results.length && strays.size() < 3; i++) {
      double expected = strict(op, rows.get(i));
      boolean free = Arrays.stream(rows.get(i)).allMatch(x -> isOrdinary(asDouble(x)));
      double result = asDouble(results[i]);
      // StrictMath.pow itself errs by hundreds of ulps for some exponents above 2^31.
      if (!isNear(expected, result, free ? ulps : 0)
          && !(free && isOrdinary(expected) && error(op, rows.get(i), result) <= ulps)) {
        strays.add(of(op).describe(rows.get(i), results[i]) + ", " + Double.toHexString(expected));
      }
    }
    return strays;
  }

  /** Powers of integers that a double can hold, and logarithms of powers of ten, must be exact. */
  List<String> inexactIntegers() {
    List<long[]> powers = new ArrayList<>();
    List<Double> expected = new ArrayList<>();
    for (int base = -40; base <= 40; base++) {
      for (int n = 0; n < 1024 && Double.isFinite(Math.pow(base, n)); n++) {
        BigDecimal power = BigDecimal.valueOf(base).pow(n);
        if (new BigDecimal(power.doubleValue()).compareTo(power) == 0) {
          powers.add(new long[] {bits((double) base), bits((double) n)});
          expected.add(power.doubleValue());
        }
      }
    }
    List<String> wrong = unlike(Op.POW, powers, expected);
    List<Double> exponents = Stream.iterate(0.0, n -> n + 1).limit(309).toList();
    List<long[]> tens = new ArrayList<>();
    exponents.forEach(n -> tens.add(new long[] {bits(Double.parseDouble("1e" + n.intValue()))}));
    wrong.addAll(unlike(Op.LOG10, tens, exponents));
    return wrong;
  }

  /**
   * The places where the results go up and down. A flat function could do so only where its result
   * steps to the next double, so each sample is first moved to such a step by bisection.
   */
  List<String> wobbles(Op op, int operand, int samples) {
    List<long[]> rows = new ArrayList<>(samples(op, samples));
    rows.removeIf(row -> !isOrdinary(strict(op, row)) || Math.abs(asDouble(row[operand])) > 1e300);
    long[] before = apply(op, rows);
    for (long step = 1L << 50; step > 0; step /= 2) {
      long[] after = apply(op, moved(rows, operand, step));
      for (int i = 0; i < after.length; i++) {
        rows.get(i)[operand] += after[i] == before[i] ? step : 0;
      }
    }
    if (op == Op.SIN || op == Op.COS || op == Op.TAN) {
      rows.removeIf(row -> nearTurningPoint(asDouble(row[0])));
    }
    int[] directions = new int[rows.size()];
    long[] last = apply(op, moved(rows, operand, -NEIGHBOURS));
    List<String> wobbles = new ArrayList<>();
    for (int offset = 1 - NEIGHBOURS; offset <= NEIGHBOURS; offset++) {
      List<long[]> neighbours = moved(rows, operand, offset);
      long[] next = apply(op, neighbours);
      for (int i = 0; i < next.length; i++) {
        int direction = (int) Math.signum(asDouble(next[i]) - asDouble(last[i]));
        if (direction * directions[i] < 0 && wobbles.size() < 3) {
          wobbles.add(of(op).describe(neighbours.get(i), next[i]));
        }
        directions[i] = direction == 0 ? directions[i] : direction;
      }
      last = next;
    }
    return wobbles;
  }

  /** A device's own function may lose the sign of a result that is all but zero. */
  private boolean isNear(double expected, double result, int ulps) {
    if (Double.isNaN(expected) || Double.isNaN(result)) {
      return Double.isNaN(expected) && Double.isNaN(result);
    }
    return (bits(expected) ^ bits(result)) >= 0
        ? Math.abs(bits(expected) - bits(result)) <= ulps
        : mode == MathMode.FAST && Math.abs(expected - result) < ulps * Double.MIN_VALUE;
  }

  private static boolean nearTurningPoint(double x) {
    return Math.abs(Math.sin(2 * x)) < 4 * NEIGHBOURS * Math.ulp(x);
  }

  private static List<long[]> moved(List<long[]> rows, int operand, long ulps) {
    List<long[]> moved = rows.stream().map(long[]::clone).toList();
    moved.forEach(row -> row[operand] += ulps);
    return moved;
  }

  private List<String> unlike(Op op, List<long[]> rows, List<Double> expected) {
    long[] results = apply(op, rows);
    List<String> wrong = new ArrayList<>();
    for (int i = 0; i < results.length; i++) {
      if (results[i] != bits(expected.get(i))) {
        wrong.add(of(op).describe(rows.get(i), results[i]));
      }
    }
    return wrong;
  }

  private long[] apply(Op op, List<long[]> rows) {
    return calculator.apply(ALL.indexOf(op), rows);
  }

  private static List<long[]> samples(Op op, int count) {
    Random random = new Random(op.ordinal());
    return Stream.generate(() -> sample(op, random)).limit(count).toList();
  }

  private static long[] sample(Op op, Random random) {
    double a = operand(random);
    double b = operand(random);
    if (op == Op.POW && random.nextBoolean()) {
      a = Math.abs(a);
      b = Math.scalb(random.nextDouble(-750, 712), -random.nextInt(3) * 6) / Math.log(a);
    } else if (random.nextInt(3) == 0) {
      b = a * random.nextGaussian();
    }
    return Arrays.copyOf(new long[] {bits(a), bits(Double.isFinite(b) ? b : 1)}, op.arity());
  }

  private static double operand(Random random) {
    double size =
        switch (random.nextInt(8)) {
          case 0 -> Math.scalb(random.nextDouble(1, 2), random.nextInt(-1074, 1024));
          case 1 -> Math.scalb(random.nextDouble(1, 2), random.nextInt(-64, 64));
          case 2 -> 1 + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(53));
          case 3 -> Math.PI / 2 * (1 + (random.nextInt(1 << 30) >> random.nextInt(30)));
          case 4 -> random.nextDouble(750);
          case 5 -> random.nextDouble(8);
          default -> random.nextDouble();
        };
    return random.nextInt(3) == 0 ? -size : size;
  }

  private static boolean isOrdinary(double x) {
    return x != 0 && Double.isFinite(x);
  }

  private static double error(Op op, long[] row, double result) {
    return Precise.error(op, asDouble(row[0]), asDouble(row[row.length - 1]), result);
  }

  private static double strict(Op op, long[] row) {
    return asDouble(Arithmetic.apply(Op.valueOf("STRICT_" + op), Kind.DOUBLE, row));
  }

  private static Operation of(Op op) {
    return new Operation(op, Kind.DOUBLE);
  }
}
