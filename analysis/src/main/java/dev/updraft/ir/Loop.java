package dev.updraft.ir;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a body with a counter that starts at 0.
 *
 * @param trips the most iterations, never negative; null if there is no bound
 * @param again whether the loop goes on after an iteration, the bound permitting
 * @param origin its text is the loop's line, or its index where there are no lines
 */
public record Loop(
    Expr guard,
    Expr counter,
    @Nullable Expr trips,
    Expr again,
    List<Carried> carried,
    List<Statement> body,
    Origin origin)
    implements Statement {

  /**
   * A value that passes from each iteration to the next.
   *
   * @param current the variable that holds it as an iteration starts
   * @param result the variable that holds it after the loop
   */
  public record Carried(Expr current, Expr first, Expr next, Expr result) {
    public Carried map(UnaryOperator<Expr> mapping) {
      return new Carried(
          mapping.apply(current), mapping.apply(first), mapping.apply(next), mapping.apply(result));
    }
  }

  /** Whether it runs exactly {@link #trips} times. */
  public boolean isCounted() {
    return trips != null && again.isTrue();
  }

  /** The trips of a loop that has a bound. */
  public Expr count() {
    return Objects.requireNonNull(trips);
  }

  /** Where its first iteration runs. */
  public Expr entered() {
    return trips == null ? guard : guard.and(trips.like(0).below(trips));
  }

  /** The variables whose values may differ from one iteration to another. */
  public BitSet varying() {
    BitSet varying = carriedVariables();
    counter.addVariablesTo(varying);
    for (Statement statement : body) {
      statement.results().forEach(result -> result.addVariablesTo(varying));
      if (statement instanceof Loop inner) {
        varying.or(inner.varying());
      }
    }
    return varying;
  }

  /** The variables that hold the carried values as an iteration starts. */
  public BitSet carriedVariables() {
    BitSet variables = new BitSet();
    carried.forEach(value -> value.current().addVariablesTo(variables));
    return variables;
  }

  /** The largest parts of the next values that vary, and need nothing of the iteration before. */
  public Set<Expr> recurrenceTerms() {
    BitSet currents = carriedVariables();
    List<Expr> nexts = carried.stream().map(Carried::next).toList();
    Set<Expr> terms = new LinkedHashSet<>(nexts);
    Statements.parts(nexts).stream()
        .filter(part -> part.usesAny(currents))
        .forEach(part -> terms.addAll(part.operands()));
    BitSet varying = varying();
    terms.removeIf(term -> term.usesAny(currents) || !term.usesAny(varying));
    return terms;
  }

  public Loop with(List<Carried> otherCarried, List<Statement> otherBody) {
    return new Loop(
        guard, counter, trips, again, List.copyOf(otherCarried), List.copyOf(otherBody), origin);
  }

  public Loop withTrips(Expr other) {
    return new Loop(guard, counter, other, again, carried, body, origin);
  }

  public Loop withBody(List<Statement> other) {
    return with(carried, other);
  }

  @Override
  public Loop guardedBy(Expr other) {
    return new Loop(other, counter, trips, again, carried, body, origin);
  }

  @Override
  public Loop map(UnaryOperator<Expr> mapping) {
    return new Loop(
        mapping.apply(guard),
        mapping.apply(counter),
        trips == null ? null : mapping.apply(trips),
        mapping.apply(again),
        carried.stream().map(value -> value.map(mapping)).toList(),
        Statements.map(body, mapping),
        origin);
  }

  @Override
  public List<Expr> inputs() {
    List<Expr> inputs = new ArrayList<>(List.of(guard, again));
    if (trips != null) {
      inputs.add(trips);
    }
    for (Carried value : carried) {
      inputs.add(value.first());
      inputs.add(value.next());
    }
    return inputs;
  }

  @Override
  public List<Expr> results() {
    return carried.stream().map(Carried::result).toList();
  }
}
