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
final class Truths {
  private static final int MOST_ZONES = 24;

  private record Key(Expr condition, boolean holds) {}

  private final Affine affine;
  private final Map<Key, List<Zone>> known = new HashMap<>();

  Truths(Affine affine) {
    this.affine = affine;
  }

  List<Zone> where(Expr condition, boolean holds) {
    Key key = new Key(condition, holds);
    List<Zone> zones = known.get(key);
    if (zones == null) {
      try {
        zones = compute(condition, holds);
      } catch (ArithmeticException e) {
        zones = List.of(Zone.UNKNOWN);
      }
      known.put(key, zones);
    }
    return zones;
  }

  /** The iterations of both unions, without the zones that prove empty. */
  static List<Zone> both(List<Zone> left, List<Zone> right) {
    List<Zone> zones = new ArrayList<>();
    for (Zone a : left) {
      for (Zone b : right) {
        Zone zone = a.and(b);
        if (b.points().equals(Polyhedron.ALL) || !zone.points().isEmpty()) {
          zones.add(zone);
        }
      }
    }
    return zones.size() > MOST_ZONES ? left.stream().map(Zone::loosened).toList() : zones;
  }

  private List<Zone> compute(Expr condition, boolean holds) {
    if (condition.isKnownAtEntry()) {
      return (affine.valueAtEntry(condition) != 0) == holds ? List.of(Zone.ALL) : List.of();
    }
    if (condition.isChoice()) {
      Set<Zone> zones = new LinkedHashSet<>();
      for (int side = 1; side <= 2; side++) {
        List<Zone> tested = where(condition.operand(0), side == 1);
        if (!tested.isEmpty()) {
          zones.addAll(both(tested, where(condition.operand(side), holds)));
        }
      }
      return zones.size() > MOST_ZONES ? List.of(Zone.UNKNOWN) : List.copyOf(zones);
    }
    Op op = condition.op();
    if ((op != Op.LT && op != Op.EQ) || !condition.operand(0).kind().isInteger()) {
      return List.of(Zone.UNKNOWN);
    }
    List<Piece> left = affine.of(condition.operand(0));
    List<Piece> right = affine.of(condition.operand(1));
    List<Zone> zones = new ArrayList<>();
    for (Piece gap : Affine.sums(right, Affine.scale(left, -1))) {
      zones.addAll(compare(op, holds, gap.zone(), gap.value()));
    }
    return zones.size() > MOST_ZONES ? List.of(Zone.UNKNOWN) : zones;
  }

  /** {@code gap} is the right side less the left. */
  private List<Zone> compare(Op op, boolean holds, Zone zone, Linear gap) {
    Unknowns unknowns = affine.unknowns;
    Linear back = gap.times(-1);
    if (op == Op.LT) {
      return unknowns.atLeastZero(zone, holds ? gap.minus(1) : back);
    }
    List<Zone> zones = new ArrayList<>();
    if (holds) {
      unknowns
          .atLeastZero(zone, gap)
          .forEach(part -> zones.addAll(unknowns.atLeastZero(part, back)));
    } else {
      zones.addAll(unknowns.atLeastZero(zone, gap.minus(1)));
      zones.addAll(unknowns.atLeastZero(zone, back.minus(1)));
    }
    return zones;
  }
}
