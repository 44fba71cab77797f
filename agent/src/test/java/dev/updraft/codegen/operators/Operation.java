package dev.updraft.codegen.operators;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One overload of an operator. */
record Operation(Op op, Kind kind) {
  static List<Operation> all() {
    List<Operation> all = new ArrayList<>();
    for (Op op : Op.values()) {
      for (Kind kind : Kind.values()) {
        if (op.accepts(kind)) {
          all.add(new Operation(op, kind));
        }
      }
    }
    return all;
  }

  Kind operand(int position) {
    return position == 1 && (op == Op.SHL || op == Op.SHR || op == Op.USHR) ? Kind.INT : kind;
  }

  Kind result() {
    return op.result(kind);
  }

  /** Describes each result that is not the JVM's, up to a few. Any NaN stands for any other. */
  List<String> differences(List<long[]> rows, long[] results) {
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < results.length && differences.size() < 3; i++) {
      long expected = Arithmetic.apply(op, kind, rows.get(i));
      if (expected != results[i] && !(isNan(result(), expected) && isNan(result(), results[i]))) {
        differences.add(describe(rows.get(i), results[i]) + ", not " + text(result(), expected));
      }
    }
    return differences;
  }

  String describe(long[] row, long result) {
    StringJoiner call = new StringJoiner(", ", op + " " + kind + "(", ") gave ");
    for (int i = 0; i < row.length; i++) {
      call.add(text(operand(i), row[i]));
    }
    return call + text(result(), result);
  }

  private static boolean isNan(Kind kind, long bits) {
    return kind == Kind.FLOAT
        ? Float.isNaN(Arithmetic.asFloat(bits))
        : kind == Kind.DOUBLE && Double.isNaN(Arithmetic.asDouble(bits));
  }

  private static String text(Kind kind, long bits) {
    return switch (kind) {
      case FLOAT -> Float.toHexString(Arithmetic.asFloat(bits));
      case DOUBLE -> Double.toHexString(Arithmetic.asDouble(bits));
      default -> Long.toString(bits);
    };
  }
}
