package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.bind.AccessRelation.Piece;
import dev.updraft.bind.UniformReferences.Offsets;
import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Pairs of iterations in which two accesses may reach the same element, as a union of polyhedra
 * over the variables of both iterations.
 */
final class InstancePairs {
  /** Added to the numbers of the second iteration's variables. */
  private static final int SECOND = 1 << 20;

  /** The first of the variables that choose among {@link Offsets}. */
  private static final int STEPS = 2 * SECOND;

  private final List<IterationDomain> parts;

  /** The loops in which both iterations agree. They share one variable for each of these. */
  private final List<Counter> same;

  private InstancePairs(List<IterationDomain> parts, List<Counter> same) {
    this.parts = parts;
    this.same = same;
  }

  /**
   * The pairs that agree in some loops.
   *
   * @param differing a loop in which the caller is going to ask for a distance other than 0, so
   *     that the pairs which plainly have none can be left out without the solver
   */
  static InstancePairs of(
      AccessRelation first,
      AccessRelation second,
      List<Counter> same,
      @Nullable Counter differing,
      SymbolicVariables variables) {
    InstancePairs pairs = new InstancePairs(new ArrayList<>(), same);
    for (Piece a : first.pieces()) {
      for (Piece b : second.pieces()) {
        if (!areDisjoint(a, b, differing, variables)) {
          pairs.parts.add(pairs.sameElement(a, b));
        }
      }
    }
    return pairs;
  }

  /**
   * The pairs in which each subscript of some first piece exceeds a second's by one of its gaps.
   */
  static InstancePairs apart(
      List<Piece> first, List<Piece> second, List<Offsets> gaps, List<Counter> same) {
    InstancePairs pairs = new InstancePairs(new ArrayList<>(), same);
    for (Piece a : first) {
      Polyhedron points = a.domain().points();
      List<Linear> subscripts = new ArrayList<>();
      for (int i = 0; i < gaps.size(); i++) {
        Offsets gap = gaps.get(i);
        Linear moved = a.subscripts().get(i).minus(gap.low());
        if (gap.step() != 0) {
          Linear steps = Linear.variable(STEPS + i).times(gap.step());
          points = points.between(0, steps, Math.subtractExact(gap.high(), gap.low()));
          moved = moved.minus(steps);
        }
        subscripts.add(moved);
      }
      Piece any = new Piece(new IterationDomain(points, false), subscripts);
      second.forEach(b -> pairs.parts.add(pairs.sameElement(any, b)));
    }
    return pairs;
  }

  /** Those whose second iteration comes later in a loop. */
  InstancePairs laterIn(Counter loop) {
    return positive(difference(loop));
  }

  /** Those whose second iteration comes earlier in a loop. */
  InstancePairs earlierIn(Counter loop) {
    return positive(difference(loop).times(-1));
  }

  /** Those in which a value is no greater in the second iteration than another is in the first. */
  InstancePairs notAbove(List<AffinePiece> inFirst, List<AffinePiece> inSecond) {
    List<IterationDomain> narrower = new ArrayList<>();
    for (IterationDomain part : parts) {
      for (AffinePiece first : inFirst) {
        for (AffinePiece second : inSecond) {
          Polyhedron both =
              part.points()
                  .and(first.domain().points())
                  .and(second.domain().points().rename(this::inSecond))
                  .atLeastZero(first.value().minus(second.value().rename(this::inSecond)));
          narrower.add(new IterationDomain(both, false));
        }
      }
    }
    return new InstancePairs(narrower, same);
  }

  /** True only if the solver proves that there is no pair. */
  boolean isEmpty() {
    for (IterationDomain part : parts) {
      if (!part.points().isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** False if a subscript or a condition that is not affine may have added pairs. */
  boolean isExact() {
    return parts.stream().allMatch(IterationDomain::exact);
  }

  /** Bounds the second iteration's counter minus the first's. There must be some pair. */
  Interval distance(Counter loop) {
    Linear difference = difference(loop);
    return parts.stream()
        .map(IterationDomain::points)
        .filter(points -> !points.isEmpty())
        .map(
            points ->
                new Interval(
                    points.min(difference).orElse(Integer.MIN_VALUE),
                    points.max(difference).orElse(Integer.MAX_VALUE)))
        .reduce(Interval::hull)
        .orElseThrow();
  }

  /**
   * The two usual cases that need no solver: the ranges of a subscript do not overlap, or both
   * accesses have the same subscript, which depends on the differing counter alone.
   */
  private static boolean areDisjoint(
      Piece a, Piece b, @Nullable Counter differing, SymbolicVariables variables) {
    for (int i = 0; i < a.subscripts().size(); i++) {
      Linear own = a.subscripts().get(i);
      Linear other = b.subscripts().get(i);
      if ((differing != null
              && own.equals(other)
              && Arrays.equals(own.variables(), differing.form().variables()))
          || !variables.range(own).overlaps(variables.range(other))) {
        return true;
      }
    }
    return false;
  }

  private IterationDomain sameElement(Piece a, Piece b) {
    IntUnaryOperator names = this::inSecond;
    Polyhedron both = a.domain().points().and(b.domain().points().rename(names));
    for (int i = 0; i < a.subscripts().size(); i++) {
      both = both.zero(a.subscripts().get(i).minus(b.subscripts().get(i).rename(names)));
    }
    return new IterationDomain(both, a.domain().exact() && b.domain().exact());
  }

  private InstancePairs positive(Linear form) {
    List<IterationDomain> narrower = new ArrayList<>(parts.size());
    for (IterationDomain part : parts) {
      narrower.add(part.atLeastZero(form.minus(1)));
    }
    return new InstancePairs(narrower, same);
  }

  private Linear difference(Counter loop) {
    return loop.form().rename(this::inSecond).minus(loop.form());
  }

  private int inSecond(int variable) {
    for (Counter loop : same) {
      if (loop.form().coefficient(variable) != 0) {
        return variable;
      }
    }
    return variable + SECOND;
  }
}
