package dev.updraft.codegen.operators;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo.Dialect;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class COperatorsTest {
  private static Device device;
  private static InexactFunctions spec;
  private static InexactFunctions fast;

  @BeforeAll
  static void open() {
    device = OperatorCheck.openCl();
    spec = new InexactFunctions(device, MathMode.SPEC);
    fast = new InexactFunctions(device, MathMode.FAST);
  }

  @AfterAll
  static void close() {
    device.close();
  }

  static List<Op> inexact() {
    return InexactFunctions.ALL;
  }

  @Test
  void everyExactOperatorGivesTheJvmsBits() {
    assertEquals(List.of(), ExactOperators.operators(device));
  }

  @Test
  void floatsAreDividedAndRootedExactlyWhereTheDeviceDoesNotPromiseIt() {
    Operation division = new Operation(Op.DIV, Kind.FLOAT);
    List<long[]> rows = new ArrayList<>(Corners.rows(division));
    Random random = new Random(5);
    for (int i = 0; i < 300_000; i++) {
      // Few digits give exact results and ties, and small bits give denormals.
      int mask = (i % 3 == 0 ? -1 << 20 : -1) >>> (i % 5 == 0 ? random.nextInt(12) : 0);
      rows.add(
          new long[] {random.nextInt() & mask, random.nextInt() & (i % 2 == 0 ? mask : -1 << 21)});
    }
    String root = COperators.floatRoot(MathMode.EXACT, Calculator.operand(Kind.FLOAT, 0));
    List<String> code =
        List.of(Calculator.spell(division, MathMode.EXACT), Calculator.bits(Kind.FLOAT, root));
    Calculator calculator =
        new Calculator(device, MathMode.EXACT, code, "#define INEXACT_DIVISION 1\n");
    assertEquals(List.of(), division.differences(rows, calculator.apply(0, rows)));
    long[] roots = calculator.apply(1, rows);
    for (int i = 0; i < roots.length; i++) {
      float square = Arithmetic.asFloat(rows.get(i)[0]);
      assertEquals((float) Math.sqrt(square), Arithmetic.asFloat(roots[i]));
    }
  }

  @Test
  void literalsKeepTheirBits() {
    assertEquals(List.of(), ExactOperators.literals(device));
  }

  @Test
  void productsAreRoundedBeforeTheyAreAdded() {
    assertEquals(List.of(), ExactOperators.contraction(device, Kind.FLOAT));
    assertEquals(List.of(), ExactOperators.contraction(device, Kind.DOUBLE));
  }

  @ParameterizedTest
  @MethodSource("inexact")
  void specErrsLessThanTheJavadocAllows(Op op) {
    double error = spec.largestError(op, 400);
    assertTrue(error <= OperatorCheck.SPEC_ULPS, error + " ulp");
    assertEquals(List.of(), spec.strays(op, 10_000, 2));
  }

  @ParameterizedTest
  @MethodSource("inexact")
  void specIsSemiMonotonic(Op op) {
    for (int operand = 0; operand < op.arity(); operand++) {
      assertEquals(List.of(), spec.wobbles(op, operand, 1000));
    }
  }

  @Test
  void specIsExactOnWholePowers() {
    assertEquals(List.of(), spec.inexactIntegers());
  }

  @ParameterizedTest
  @MethodSource("inexact")
  void fastKeepsJavasSpecialCases(Op op) {
    assertEquals(List.of(), fast.strays(op, 1000, OperatorCheck.FAST_ULPS));
  }

  @Test
  void noModeHasASpellingOfItsOwnForStrictMath() {
    for (MathMode mode : MathMode.values()) {
      assertThrows(
          IllegalArgumentException.class,
          () -> COperators.spell(Op.STRICT_EXP, Kind.DOUBLE, mode, "x"));
    }
  }

  @Test
  void aKernelOnFloatsNeedsNoDoubles() {
    for (Operation operation : Operation.all()) {
      if (operation.kind() == Kind.FLOAT && operation.result() != Kind.DOUBLE) {
        String[] operands = "x".repeat(operation.op().arity()).split("");
        String code = COperators.spell(operation.op(), Kind.FLOAT, MathMode.EXACT, operands);
        assertFalse(CLibrary.definitionsFor(code).contains("jdouble"), code);
      }
    }
    assertFalse(COperators.prelude(Dialect.OPENCL_C, MathMode.SPEC, "").contains("java_"));
  }
}
