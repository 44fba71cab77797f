package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import java.util.ArrayList;
import java.util.List;

/** The variables of a binding's affine forms, each with its bounds. */
final class SymbolicVariables {
  private final List<Interval> bounds = new ArrayList<>();

  Linear fresh(Interval interval) {
    bounds.add(interval);
    return Linear.variable(bounds.size() - 1);
  }

  void narrow(Linear variable, Interval interval) {
    bounds.set(variable.variables()[0], interval);
  }

  /** A value of which only the bounds are known. */
  List<AffinePiece> opaque(Interval interval) {
    Linear value = fresh(interval);
    Polyhedron points =
        Interval.INT.contains(interval)
            ? Polyhedron.ALL.between(interval.low(), value, interval.high())
            : Polyhedron.ALL;
    return List.of(new AffinePiece(new IterationDomain(points, false), value));
  }

  Interval range(Linear form) {
    long low = form.constant();
    long high = low;
    try {
      for (int variable : form.variables()) {
        long first = Math.multiplyExact(form.coefficient(variable), bounds.get(variable).low());
        long last = Math.multiplyExact(form.coefficient(variable), bounds.get(variable).high());
        low = Math.addExact(low, Math.min(first, last));
        high = Math.addExact(high, Math.max(first, last));
      }
    } catch (ArithmeticException e) {
      return Interval.LONG;
    }
    return new Interval(low, high);
  }

  Interval range(List<AffinePiece> pieces) {
    return pieces.stream()
        .map(piece -> range(piece.value()))
        .reduce(Interval::hull)
        .orElse(new Interval(0, 0));
  }

  /** The part of a domain where a form is not negative; none if the bounds rule that out. */
  List<IterationDomain> atLeastZero(IterationDomain domain, Linear form) {
    Interval range = range(form);
    if (range.high() < 0) {
      return List.of();
    }
    return List.of(range.low() >= 0 ? domain : domain.atLeastZero(form));
  }
}
