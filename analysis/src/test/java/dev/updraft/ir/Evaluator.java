package dev.updraft.ir;

import java.util.Map;
import java.util.Random;

/** The value of an expression of numbers, for given variables. */
public final class Evaluator {
  private Evaluator() {}

  public static long value(Expr expr, Map<Expr, Long> given) {
    ExprInterpreter interpreter = ExprInterpreter.ofDefinitions();
    given.forEach(interpreter::define);
    return interpreter.applyAsLong(expr);
  }

  /** An int near 0, near either end of the range, or anywhere. */
  public static int corner(Random random) {
    int small = random.nextInt(13) - 6;
    return switch (random.nextInt(4)) {
      case 0 -> Integer.MAX_VALUE + small;
      case 1 -> random.nextInt();
      default -> small;
    };
  }
}
