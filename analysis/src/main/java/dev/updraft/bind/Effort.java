package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A rough measure of work, in simple operations. */
public final class Effort {
  private static final int DIVISION = 8;
  private static final int FUNCTION = 60;

  private Effort() {}

  /** Of one iteration, without the iterations of inner loops. */
  public static double ofIteration(Loop loop) {
    List<Expr> inputs = new ArrayList<>();
    loop.carried().forEach(value -> inputs.add(value.next()));
    double effort = 1;
    for (Statement statement : loop.body()) {
      if (statement instanceof Access access) {
        inputs.addAll(access.inputs());
        effort++;
      }
    }
    BitSet varying = loop.varying();
    for (Expr part : Statements.parts(inputs)) {
      Op op = part.op();
      if (op != null && part.usesAny(varying)) {
        boolean divides = op == Op.DIV || op == Op.REM || op == Op.SQRT;
        effort += op.compareTo(Op.SIN) >= 0 ? FUNCTION : divides ? DIVISION : 1;
      }
    }
    return effort;
  }
}
