package dev.updraft.codegen.operators;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** The operands at which C and Java part ways, as bits. */
final class Corners {
  private static final int RANDOM_ROWS = 4000;

  private Corners() {}

  static long[] of(Kind kind) {
    return switch (kind) {
      case INT -> integers().map(value -> (int) value).distinct().toArray();
      case LONG -> integers().distinct().toArray();
      case FLOAT -> reals().mapToLong(x -> Arithmetic.bits((float) x)).distinct().toArray();
      case DOUBLE -> reals().mapToLong(Arithmetic::bits).distinct().toArray();
      default -> new long[] {0, 1};
    };
  }

  /** Every corner with every other, and then random operands. */
  static List<long[]> rows(Operation operation) {
    Random random = new Random(operation.op().ordinal());
    int arity = operation.op().arity();
    long[] firsts = of(operation.kind());
    long[] seconds = arity == 1 ? new long[1] : of(operation.operand(1));
    List<long[]> rows = new ArrayList<>();
    for (long a : firsts) {
      for (long b : seconds) {
        long c = firsts[random.nextInt(firsts.length)];
        rows.add(LongStream.of(a, b, c).limit(arity).toArray());
      }
    }
    for (int n = 0; n < RANDOM_ROWS; n++) {
      long[] row = new long[arity];
      for (int i = 0; i < arity; i++) {
        row[i] = any(operation.operand(i), random);
      }
      rows.add(row);
    }
    return rows;
  }

  static long any(Kind kind, Random random) {
    double ordinary = Math.scalb(random.nextGaussian(), random.nextInt(-8, 30));
    return switch (kind) {
      case INT -> random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> random.nextBoolean() ? random.nextInt() : Arithmetic.bits((float) ordinary);
      case DOUBLE -> random.nextBoolean() ? random.nextLong() : Arithmetic.bits(ordinary);
      default -> random.nextInt(2);
    };
  }

  private static LongStream integers() {
    // The last rounds wrongly if it reaches float by way of double.
    return LongStream.concat(
        LongStream.of(0, 1, 3, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63)
            .map(n -> 1L << n)
            .flatMap(n -> LongStream.of(n - 1, n, n + 1, 1 - n, -n, -n - 1)),
        LongStream.of(3, -3, 0x4000004000000001L));
  }

  private static DoubleStream reals() {
    DoubleStream edges =
        DoubleStream.of(0.5, 1, 0x1p23, 0x1p31, 0x1p52, 0x1p63, 0x1p-126, Double.MIN_NORMAL)
            .flatMap(
                x ->
                    DoubleStream.of(
                        x,
                        Math.nextDown(x),
                        Math.nextUp(x),
                        Math.nextDown((float) x),
                        Math.nextUp((float) x)));
    DoubleStream others =
        DoubleStream.of(
            0,
            0.1,
            1.5,
            2,
            2.5,
            3,
            Float.MIN_VALUE,
            Float.MAX_VALUE,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NaN);
    return DoubleStream.concat(edges, others).flatMap(x -> DoubleStream.of(x, -x));
  }
}
