package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Proves that an iteration only offers candidates to a best value and its companions, as in
 *
 * <pre>{@code
 * if (left[i] > best) { best = left[i]; at = 2 * i; }
 * if (right[i] > best) { best = right[i]; at = 2 * i + 1; }
 * }</pre>
 *
 * It undoes one offer after the other, from the last. A state is a list of the values at one point
 * of the iteration, with the best one first.
 */
final class PickSequence {
  private static final int MOST_STATES = 64;

  private final Reduction.Order order;
  private final List<Expr> start;
  private final BitSet currents;
  private final Map<List<Expr>, Boolean> known = new HashMap<>();

  private PickSequence(Reduction.Order order, List<Expr> start, BitSet currents) {
    this.order = order;
    this.start = start;
    this.currents = currents;
  }

  /**
   * Whether all offers follow one order.
   *
   * @param values the compared one first
   * @param currents all that the loop gathers, on which no candidate may depend
   */
  static boolean holds(Reduction.Order order, List<Loop.Carried> values, BitSet currents) {
    List<Expr> start = values.stream().map(Loop.Carried::current).toList();
    return new PickSequence(order, start, currents)
        .isReached(values.stream().map(Loop.Carried::next).toList());
  }

  private boolean isReached(List<Expr> state) {
    if (state.equals(start)) {
      return true;
    }
    if (!known.containsKey(state) && known.size() < MOST_STATES) {
      known.put(state, false);
      known.put(state, beforeLastOffer(state).filter(this::isReached).isPresent() || joins(state));
    }
    return known.getOrDefault(state, false);
  }

  /** Whether it joins the arms of a branch that does not look at what the loop gathers. */
  private boolean joins(List<Expr> state) {
    Expr best = state.get(0);
    return best.isChoice()
        && !best.operand(0).usesAny(currents)
        && isReached(arms(state, best.operand(0), 1))
        && isReached(arms(state, best.operand(0), 2));
  }

  private static List<Expr> arms(List<Expr> state, Expr condition, int side) {
    return state.stream()
        .map(one -> one.isChoice() && one.operand(0).equals(condition) ? one.operand(side) : one)
        .toList();
  }

  private Optional<List<Expr>> beforeLastOffer(List<Expr> state) {
    // A comparison is made after those that decide its operands.
    return Statements.parts(List.of(state.get(0))).stream()
        .filter(part -> (part.op() == Op.LT || part.op() == Op.LE) && part.usesAny(currents))
        .max(Comparator.comparingInt(Expr::id))
        .flatMap(test -> before(state, test));
  }

  private Optional<List<Expr>> before(List<Expr> state, Expr test) {
    int side = test.operand(0).usesAny(currents) ? 0 : 1;
    Expr best = test.operand(side);
    Expr candidate = test.operand(1 - side);
    Expr beats = order.beats(candidate, best);
    if (!beats.equals(test) && !beats.equals(test.not())) {
      return Optional.empty();
    }
    List<Expr> before =
        best.equals(start.get(0))
            ? start
            : state.stream().map(Reduction.Order.losing(beats)).toList();
    Update first = Update.of(state.get(0), best);
    boolean isOffer =
        before.get(0).equals(best)
            && first.value().equals(candidate)
            && first.taken().implies(beats)
            && !first.taken().given(beats).usesAny(currents);
    for (int i = 0; i < state.size() && isOffer; i++) {
      Update update = Update.of(state.get(i), before.get(i));
      isOffer = update.taken().equals(first.taken()) && !update.value().usesAny(currents);
    }
    return isOffer ? Optional.of(before) : Optional.empty();
  }
}
