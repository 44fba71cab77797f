package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A rough measure of work, in simple operations. */
public final class OperationCount {
  private static final int DIVISION = 8;
  private static final int FUNCTION = 60;

  private final Expr counter;
  private final @Nullable Expr trips;
  private final double own;
  private final List<OperationCount> inner;

  public OperationCount(Loop loop) {
    counter = loop.counter();
    trips = loop.trips();
    own = ofIteration(loop);
    inner =
        loop.body().stream()
            .filter(Loop.class::isInstance)
            .map(Loop.class::cast)
            .map(OperationCount::new)
            .toList();
  }

  /** The work of the whole loop. It is infinite unless all trip counts are known at entry. */
  public double atMost(ToLongFunction<Expr> entry) {
    if (trips == null || !trips.isKnownAtEntry()) {
      return Double.POSITIVE_INFINITY;
    }
    double iteration = own;
    for (OperationCount loop : inner) {
      iteration += loop.atMost(entry);
    }
    return Math.max(1, entry.applyAsLong(trips)) * iteration;
  }

  /** The work of one iteration, in which each inner loop has its longest trips, or else one. */
  public double ofLongestIteration(Binding binding) {
    double work = own;
    for (OperationCount loop : inner) {
      work += binding.extents().getOrDefault(loop.counter, 1) * loop.ofLongestIteration(binding);
    }
    return work;
  }

  /** The work of one iteration, without the iterations of inner loops. */
  public static double ofIteration(Loop loop) {
    List<Expr> inputs = new ArrayList<>();
    loop.carried().forEach(value -> inputs.add(value.next()));
    double operations = 1;
    for (Statement statement : loop.body()) {
      if (statement instanceof Access access) {
        inputs.addAll(access.inputs());
        operations++;
      }
    }
    BitSet varying = loop.varying();
    Map<PureFunction, Double> callees = new HashMap<>();
    // Each binding counts anew, so this walk makes no set of the parts.
    BitSet seen = new BitSet();
    while (!inputs.isEmpty()) {
      Expr part = inputs.remove(inputs.size() - 1);
      if (!seen.get(part.id()) && part.usesAny(varying)) {
        seen.set(part.id());
        operations += ofNode(part, callees);
        inputs.addAll(part.operands());
      }
    }
    return operations;
  }

  private static double ofNode(Expr node, Map<PureFunction, Double> callees) {
    Op op = node.op();
    if (op != null) {
      boolean divides = op == Op.DIV || op == Op.REM || op == Op.SQRT;
      return op.isElementary() ? FUNCTION : divides ? DIVISION : 1;
    }
    PureFunction function = node.function();
    double operations = callees.getOrDefault(function, 0.0);
    if (function != null && !callees.containsKey(function)) {
      for (Expr part : function.operations()) {
        operations += ofNode(part, callees);
      }
      callees.put(function, operations);
    }
    return operations;
  }
}
