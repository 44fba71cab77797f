package dev.updraft.codegen.operators;

import dev.updraft.backend.Device;
import dev.updraft.backend.Grid;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** One kernel that computes any of a list of expressions over rows of operands. */
final class Calculator {
  private static final int GROUP = 64;
  private static final int BATCH = 1 << 14;
  private static final int ROW = 3;
  private static final String KERNEL =
      """
      KERNEL void calculate(GLOBAL jlong *values, jint which) {
        GLOBAL jlong *row = values + 3 * (GROUP_X * WIDTH + LOCAL_X);
        switch (which) {
      %s  }
      }
      """;

  private final Device device;
  private final Device.Kernel kernel;
  private final Device.Buffer buffer;
  private final Device.Pinned staging;

  /** Each expression gives bits, and may read the operands {@code row[0]} to {@code row[2]}. */
  Calculator(Device device, MathMode mode, List<String> expressions) {
    this(device, mode, expressions, "");
  }

  /** {@code macros} comes before all other source. */
  Calculator(Device device, MathMode mode, List<String> expressions, String macros) {
    StringBuilder cases = new StringBuilder();
    for (int i = 0; i < expressions.size(); i++) {
      cases.append("    case %d: row[0] = %s; break;\n".formatted(i, expressions.get(i)));
    }
    String text = KERNEL.formatted(cases);
    String prelude = COperators.prelude(device.info().dialect(), mode, text);
    this.device = device;
    kernel = device.compile(macros + prelude + text, "calculate");
    buffer = device.allocate(BATCH * ROW * Long.BYTES);
    staging = device.pin(BATCH * ROW * Long.BYTES);
  }

  static Calculator of(Device device, MathMode mode, List<Operation> operations) {
    return new Calculator(device, mode, operations.stream().map(o -> spell(o, mode)).toList());
  }

  static String operand(Kind kind, int position) {
    String bits = "row[" + position + "]";
    return switch (kind) {
      case LONG -> bits;
      case FLOAT -> "java_from_bits_int((jint) " + bits + ")";
      case DOUBLE -> "java_from_bits_long(" + bits + ")";
      default -> "((jint) " + bits + ")";
    };
  }

  static String bits(Kind kind, String value) {
    return switch (kind) {
      case FLOAT -> "java_to_bits_float(" + value + ")";
      case DOUBLE -> "java_to_bits_double(" + value + ")";
      default -> value;
    };
  }

  long[] apply(int expression, List<long[]> rows) {
    long[] results = new long[rows.size()];
    LongBuffer values = staging.bytes().asLongBuffer();
    for (int start = 0; start < results.length; start += BATCH) {
      int count = Math.min(BATCH, results.length - start);
      for (int i = 0; i < count; i++) {
        values.put(i * ROW, rows.get(start + i));
      }
      int groups = (count + GROUP - 1) / GROUP;
      int bytes = groups * GROUP * ROW * Long.BYTES;
      device.write(staging, buffer, 0, bytes).await();
      device.launch(kernel, List.of(buffer, expression), Grid.line(groups, GROUP));
      device.read(buffer, 0, staging, bytes).await();
      for (int i = 0; i < count; i++) {
        results[start + i] = values.get(i * ROW);
      }
    }
    device.finish();
    return results;
  }

  static String spell(Operation operation, MathMode mode) {
    String[] operands =
        IntStream.range(0, operation.op().arity())
            .mapToObj(i -> operand(operation.operand(i), i))
            .toArray(String[]::new);
    return bits(
        operation.result(), COperators.spell(operation.op(), operation.kind(), mode, operands));
  }
}
