package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The iterations in which a condition holds, or does not, as a union of zones. */
final class ConditionDomains {
  private static final int MOST_ZONES = 24;

  private record Key(Expr condition, boolean holds) {}

  private final PiecewiseAffine affine;
  private final Map<Key, List<IterationDomain>> known = new HashMap<>();

  ConditionDomains(PiecewiseAffine affine) {
    this.affine = affine;
  }

  List<IterationDomain> where(Expr condition, boolean holds) {
    Key key = new Key(condition, holds);
    List<IterationDomain> zones = known.get(key);
    if (zones == null) {
      try {
        zones = compute(condition, holds);
      } catch (ArithmeticException e) {
        zones = List.of(IterationDomain.UNKNOWN);
      }
      known.put(key, zones);
    }
    return zones;
  }

  /** The iterations of both unions, without the zones that prove empty. */
  static List<IterationDomain> both(List<IterationDomain> left, List<IterationDomain> right) {
    List<IterationDomain> zones = new ArrayList<>();
    for (IterationDomain a : left) {
      for (IterationDomain b : right) {
        IterationDomain domain = a.and(b);
        if (b.points().equals(Polyhedron.ALL) || !domain.points().isEmpty()) {
          zones.add(domain);
        }
      }
    }
    return zones.size() > MOST_ZONES
        ? left.stream().map(IterationDomain::overApproximated).toList()
        : zones;
  }

  private List<IterationDomain> compute(Expr condition, boolean holds) {
    if (condition.isKnownAtEntry()) {
      return (affine.valueAtEntry(condition) != 0) == holds
          ? List.of(IterationDomain.ALL)
          : List.of();
    }
    if (condition.isChoice()) {
      Set<IterationDomain> zones = new LinkedHashSet<>();
      for (int side = 1; side <= 2; side++) {
        List<IterationDomain> tested = where(condition.operand(0), side == 1);
        if (!tested.isEmpty()) {
          zones.addAll(both(tested, where(condition.operand(side), holds)));
        }
      }
      return zones.size() > MOST_ZONES ? List.of(IterationDomain.UNKNOWN) : List.copyOf(zones);
    }
    Op op = condition.op();
    if ((op != Op.LT && op != Op.EQ) || !condition.operand(0).kind().isInteger()) {
      return List.of(IterationDomain.UNKNOWN);
    }
    List<AffinePiece> left = affine.of(condition.operand(0));
    List<AffinePiece> right = affine.of(condition.operand(1));
    List<IterationDomain> zones = new ArrayList<>();
    for (AffinePiece gap : PiecewiseAffine.sums(right, PiecewiseAffine.scale(left, -1))) {
      zones.addAll(compare(op, holds, gap.domain(), gap.value()));
    }
    return zones.size() > MOST_ZONES ? List.of(IterationDomain.UNKNOWN) : zones;
  }

  /** {@code gap} is the right side less the left. */
  private List<IterationDomain> compare(Op op, boolean holds, IterationDomain domain, Linear gap) {
    SymbolicVariables unknowns = affine.unknowns;
    Linear back = gap.times(-1);
    if (op == Op.LT) {
      return unknowns.atLeastZero(domain, holds ? gap.minus(1) : back);
    }
    List<IterationDomain> zones = new ArrayList<>();
    if (holds) {
      unknowns
          .atLeastZero(domain, gap)
          .forEach(part -> zones.addAll(unknowns.atLeastZero(part, back)));
    } else {
      zones.addAll(unknowns.atLeastZero(domain, gap.minus(1)));
      zones.addAll(unknowns.atLeastZero(domain, back.minus(1)));
    }
    return zones;
  }
}
