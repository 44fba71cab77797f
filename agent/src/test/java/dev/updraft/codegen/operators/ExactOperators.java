package dev.updraft.codegen.operators;

import static dev.updraft.ir.MathMode.EXACT;

import dev.updraft.backend.Device;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.List;

/** Compares a device with the JVM, bit for bit. Each check returns the differences. */
final class ExactOperators {
  private ExactOperators() {}

  static List<String> operators(Device device) {
    List<Operation> operations =
        Operation.all().stream()
            .filter(o -> Intrinsics.runsOnDevice(o.op(), o.kind(), EXACT))
            .toList();
    Calculator calculator = Calculator.of(device, EXACT, operations);
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < operations.size(); i++) {
      List<long[]> rows = Corners.rows(operations.get(i));
      differences.addAll(operations.get(i).differences(rows, calculator.apply(i, rows)));
    }
    return differences;
  }

  static List<String> literals(Device device) {
    List<String> expressions = new ArrayList<>();
    List<Long> expected = new ArrayList<>();
    for (Kind kind : List.of(Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE)) {
      for (long bits : Corners.of(kind)) {
        expressions.add(Calculator.bits(kind, COperators.literal(kind, bits)));
        expected.add(bits);
      }
    }
    Calculator calculator = new Calculator(device, EXACT, expressions);
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < expected.size(); i++) {
      long bits = calculator.apply(i, List.of(new long[1]))[0];
      if (bits != expected.get(i)) {
        differences.add(expressions.get(i) + " gave " + Long.toHexString(bits));
      }
    }
    return differences;
  }

  /** Checks that {@code a * b + c} and {@code a / 4 + c} round twice. */
  static List<String> contraction(Device device, Kind kind) {
    long four = Arithmetic.apply(kind == Kind.FLOAT ? Op.TO_FLOAT : Op.TO_DOUBLE, Kind.INT, 4);
    String a = Calculator.operand(kind, 0);
    String product = COperators.spell(Op.MUL, kind, EXACT, a, Calculator.operand(kind, 1));
    String quarter = COperators.spell(Op.DIV, kind, EXACT, a, COperators.literal(kind, four));
    List<String> sums = new ArrayList<>();
    for (String term : List.of(product, quarter)) {
      String sum = COperators.spell(Op.ADD, kind, EXACT, term, Calculator.operand(kind, 2));
      sums.add(Calculator.bits(kind, sum));
    }
    Calculator calculator = new Calculator(device, EXACT, sums);
    List<long[]> triples = new ArrayList<>(Corners.rows(new Operation(Op.FMA, kind)));
    triples.add(new long[] {2, 0, 1}); // Denormals whose fused sum is a tie.
    List<long[]> products = new ArrayList<>();
    List<long[]> quarters = new ArrayList<>();
    for (long[] row : triples) {
      products.add(new long[] {Arithmetic.apply(Op.MUL, kind, row[0], row[1]), row[2]});
      quarters.add(new long[] {Arithmetic.apply(Op.DIV, kind, row[0], four), row[2]});
    }
    Operation add = new Operation(Op.ADD, kind);
    List<String> differences = add.differences(products, calculator.apply(0, triples));
    differences.addAll(add.differences(quarters, calculator.apply(1, triples)));
    return differences;
  }
}
