package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lifts callees as {@link PureFunction}s, for a nest that inlining would make too large. In
 *
 * <pre>{@code
 * static double outer(double x) { return inner(inner(inner(inner(x)))); }
 * }</pre>
 *
 * each such level multiplies the inlined code by four, but adds just one function.
 *
 * <p>A callee that touches an array, loops or may throw is always inlined, because the proofs must
 * see those statements.
 */
final class Functions {
  /** A shorter callee is inlined, so that the subscripts that it computes can still be proved. */
  private static final int FEWEST_INSTRUCTIONS = 200;

  /**
   * The most instructions that one call may stand for. A kernel may compute a value on a path that
   * the program does not take, so that must not take long.
   */
  private static final long MOST_INSTRUCTIONS = 1 << 24;

  /** A method of the JVM has at most 255 slots of parameters. */
  private static final int MOST_PARAMETERS = 100;

  /** Ends the trial of a callee that has turned out to need a statement. */
  static final class Impure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Impure() {
      super(null, null, false, false);
    }
  }

  /** A function is made for one choice of the objects among the arguments. */
  private record Key(World.Method method, List<Expr> references) {}

  private record Lifted(PureFunction function, long instructions) {}

  private final Map<Key, Optional<Lifted>> known = new HashMap<>();

  /** The value of a call that returns a number, or empty if the callee must be inlined. */
  Optional<Expr> call(NestBuilder caller, InlinedCall callee, List<Expr> arguments) {
    List<Expr> references = arguments.stream().filter(one -> one.kind() == Kind.REF).toList();
    if (!references.stream().allMatch(Expr::isKnownAtEntry)) {
      return Optional.empty();
    }
    Key key = new Key(callee.method(), references);
    Optional<Lifted> lifted = known.get(key);
    if (lifted == null) {
      lifted = lift(caller.forTrial(), callee, arguments);
      known.put(key, lifted);
    }
    if (lifted.isEmpty()) {
      return Optional.empty();
    }
    caller.countCall(lifted.get().instructions);
    List<Expr> numbers = arguments.stream().filter(one -> one.kind() != Kind.REF).toList();
    return Optional.of(lifted.get().function.call(numbers));
  }

  private static Optional<Lifted> lift(
      NestBuilder trial, InlinedCall callee, List<Expr> arguments) {
    // The fields that the nest changes get values of their own, so that any use of them shows.
    Map<FrameState.FieldKey, Expr> changing = new LinkedHashMap<>();
    BitSet forbidden = new BitSet();
    for (Expr scalar : trial.prunedPaths.promoted) {
      Expr value = trial.pool.variable(scalar.kind());
      value.addVariablesTo(forbidden);
      changing.put(ScalarPromotion.keyOf(scalar), value);
    }
    List<Expr> variables = new ArrayList<>();
    List<Expr> locals = new ArrayList<>();
    for (Expr argument : arguments) {
      boolean isNumber = argument.kind() != Kind.REF;
      locals.add(isNumber ? trial.pool.variable(argument.kind()) : argument);
      if (isNumber) {
        variables.add(locals.get(locals.size() - 1));
      }
    }
    FrameState end;
    try {
      Edge start = new Edge(trial.guard, callee.start(locals, changing));
      end = BlockLifter.ofMethod(trial, callee, start);
    } catch (Impure | Refused inlineInstead) {
      return Optional.empty();
    }
    Expr result = end.pop();
    long instructions = trial.inlinedInstructions();
    if (!trial.body.isEmpty()
        || result.usesAny(forbidden)
        || !end.fields.entrySet().containsAll(changing.entrySet())
        || instructions < FEWEST_INSTRUCTIONS) {
      return Optional.empty();
    }
    if (instructions > MOST_INSTRUCTIONS) {
      throw Refused.tooLarge(
          "one call of " + callee.name() + " may run over " + MOST_INSTRUCTIONS + " instructions");
    }
    PureFunction function = new PureFunction(callee.name(), variables, result);
    return function.parameters().size() > MOST_PARAMETERS
        ? Optional.empty()
        : Optional.of(new Lifted(function, instructions));
  }
}
