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

/** The iterations in which a condition holds, or does not, as a union of domains. */
final class ConditionDomains {
  private static final int MOST_DOMAINS = 24;

  private record Key(Expr condition, boolean holds) {}

  private final PiecewiseAffine affine;
  private final Map<Key, List<IterationDomain>> known = new HashMap<>();

  ConditionDomains(PiecewiseAffine affine) {
    this.affine = affine;
  }

  List<IterationDomain> where(Expr condition, boolean holds) {
    Key key = new Key(condition, holds);
    List<IterationDomain> domains = known.get(key);
    if (domains == null) {
      try {
        domains = compute(condition, holds);
      } catch (ArithmeticException e) {
        domains = List.of(IterationDomain.UNKNOWN);
      }
      known.put(key, domains);
    }
    return domains;
  }

  /** The iterations of both unions, without the domains that prove empty. */
  static List<IterationDomain> both(List<IterationDomain> left, List<IterationDomain> right) {
    List<IterationDomain> domains = new ArrayList<>();
    for (IterationDomain a : left) {
      for (IterationDomain b : right) {
        IterationDomain domain = a.and(b);
        if (b.points().equals(Polyhedron.ALL) || !domain.points().isEmpty()) {
          domains.add(domain);
        }
      }
    }
    return domains.size() > MOST_DOMAINS
        ? left.stream().map(IterationDomain::overApproximated).toList()
        : domains;
  }

  private List<IterationDomain> compute(Expr condition, boolean holds) {
    if (condition.isKnownAtEntry()) {
      return (affine.valueAtEntry(condition) != 0) == holds
          ? List.of(IterationDomain.ALL)
          : List.of();
    }
    if (condition.isChoice()) {
      Set<IterationDomain> domains = new LinkedHashSet<>();
      for (int side = 1; side <= 2; side++) {
        List<IterationDomain> tested = where(condition.operand(0), side == 1);
        if (!tested.isEmpty()) {
          domains.addAll(both(tested, where(condition.operand(side), holds)));
        }
      }
      return domains.size() > MOST_DOMAINS
          ? List.of(IterationDomain.UNKNOWN)
          : List.copyOf(domains);
    }
    Op op = condition.op();
    if ((op != Op.LT && op != Op.EQ) || !condition.operand(0).kind().isInteger()) {
      return List.of(IterationDomain.UNKNOWN);
    }
    List<AffinePiece> left = affine.of(condition.operand(0));
    List<AffinePiece> right = affine.of(condition.operand(1));
    List<IterationDomain> domains = new ArrayList<>();
    for (AffinePiece gap : PiecewiseAffine.sums(right, PiecewiseAffine.scale(left, -1))) {
      domains.addAll(compare(op, holds, gap.domain(), gap.value()));
    }
    return domains.size() > MOST_DOMAINS ? List.of(IterationDomain.UNKNOWN) : domains;
  }

  /** {@code gap} is the right side minus the left. */
  private List<IterationDomain> compare(Op op, boolean holds, IterationDomain domain, Linear gap) {
    SymbolicVariables symbols = affine.symbols;
    Linear back = gap.times(-1);
    if (op == Op.LT) {
      return symbols.atLeastZero(domain, holds ? gap.minus(1) : back);
    }
    List<IterationDomain> domains = new ArrayList<>();
    if (holds) {
      symbols
          .atLeastZero(domain, gap)
          .forEach(part -> domains.addAll(symbols.atLeastZero(part, back)));
    } else {
      domains.addAll(symbols.atLeastZero(domain, gap.minus(1)));
      domains.addAll(symbols.atLeastZero(domain, back.minus(1)));
    }
    return domains;
  }
}
