package dev.updraft.codegen.operators;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo.Dialect;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import java.util.List;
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
  void noModePutsStrictMathOnADevice() {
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
