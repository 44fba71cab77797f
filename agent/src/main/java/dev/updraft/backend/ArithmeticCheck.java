package dev.updraft.backend;

import java.nio.LongBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;

/**
 * Runs, on a device, the expressions that a compiler changes when it may trade exactness for speed,
 * and compares the results with Java's.
 */
final class ArithmeticCheck {
  static final String ENTRY = "check_arithmetic";

  /** One expression, in both precisions. A float operand or result is held in a double. */
  private record Case(String text, DoubleBinaryOperator ofFloats, DoubleBinaryOperator ofDoubles) {}

  /** In the order in which {@code check_arithmetic.c} stores them. */
  private static final List<Case> CASES =
      List.of(
          new Case("a * b + a", (a, b) -> (float) a * (float) b + (float) a, (a, b) -> a * b + a),
          new Case("a + b - a", (a, b) -> (float) a + (float) b - (float) a, (a, b) -> a + b - a),
          new Case("a / b", (a, b) -> (float) a / (float) b, (a, b) -> a / b),
          new Case("b / 3", (a, b) -> (float) b / 3, (a, b) -> b / 3),
          new Case("sqrt(b)", (a, b) -> (float) Math.sqrt(b), (a, b) -> Math.sqrt(b)),
          new Case("b + 0", (a, b) -> b + 0, (a, b) -> b + 0),
          new Case("b * 0", (a, b) -> b * 0, (a, b) -> b * 0),
          new Case("b != b", (a, b) -> Double.isNaN(b) ? 1 : 0, (a, b) -> Double.isNaN(b) ? 1 : 0));

  private static final int ROWS = 128;

  /** A row has two operands and the results, as longs: first for floats, and then for doubles. */
  private static final int HALF = 2 + CASES.size();

  private static final int BYTES = ROWS * 2 * HALF * Long.BYTES;

  private ArithmeticCheck() {}

  static String source(DeviceInfo device) {
    return device.dialect().header()
        + (device.doubles() ? "#define HAS_DOUBLES\n" : "")
        + DeviceSources.read(ArithmeticCheck.class, ENTRY + ".c");
  }

  /** Names the first expression that differs. What the device does not claim is not checked. */
  static Optional<String> firstError(Device device, Device.Kernel kernel) {
    Device.Pinned host = device.pin(BYTES);
    LongBuffer values = host.bytes().asLongBuffer();
    for (int row = 0; row < ROWS; row++) {
      for (int i = 0; i < 2; i++) {
        values.put(2 * row * HALF + i, Float.floatToRawIntBits((float) operand(row, i, true)));
        values.put((2 * row + 1) * HALF + i, Double.doubleToRawLongBits(operand(row, i, false)));
      }
    }
    Device.Buffer buffer = device.allocate(BYTES);
    try {
      device.write(host, buffer, 0, BYTES).await();
      device.launch(kernel, List.of(buffer), Grid.line(ROWS, 1));
      device.read(buffer, 0, host, BYTES).await();
    } finally {
      device.free(buffer);
    }
    Optional<String> error = device.info().exactFloats() ? compare(values, true) : Optional.empty();
    return error.isEmpty() && device.info().doubles() ? compare(values, false) : error;
  }

  private static Optional<String> compare(LongBuffer values, boolean floats) {
    for (int row = 0; row < ROWS; row++) {
      for (int i = 0; i < CASES.size(); i++) {
        Case one = CASES.get(i);
        double expected =
            (floats ? one.ofFloats() : one.ofDoubles())
                .applyAsDouble(operand(row, 0, floats), operand(row, 1, floats));
        long bits = values.get((2 * row + (floats ? 0 : 1)) * HALF + 2 + i);
        double found = floats ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
        if (Double.compare(expected, found) != 0) {
          return Optional.of(one.text() + (floats ? " on floats" : " on doubles"));
        }
      }
    }
    return Optional.empty();
  }

  /** The first rows have special values as their second operand, and some rows have denormals. */
  private static double operand(int row, int position, boolean floats) {
    double[] special = {-0.0, Double.NaN, Double.POSITIVE_INFINITY, -1};
    if (position == 1 && row < special.length) {
      return special[row];
    }
    double digits = 1 / Math.sqrt(2.0 + 2 * row + position);
    double smallest = floats ? Float.MIN_NORMAL : Double.MIN_NORMAL;
    double value = row % 8 == 4 + position ? digits * smallest : digits;
    return floats ? (float) value : value;
  }
}
