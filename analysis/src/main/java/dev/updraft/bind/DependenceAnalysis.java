package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import dev.updraft.plan.DependenceText;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * Decides whether different iterations can touch one element, at least one of them to change it.
 */
final class DependenceAnalysis {
  /** Added to the numbers of the second iteration's variables. */
  private static final int SECOND = 1 << 20;

  private final SymbolicVariables unknowns;

  DependenceAnalysis(SymbolicVariables unknowns) {
    this.unknowns = unknowns;
  }

  /**
   * Describes a dependence between iterations that agree in some counters and differ in another.
   *
   * @param touches one that is outside a loop counts for every iteration of it
   */
  Optional<String> across(List<AccessRelation> touches, List<Linear> same, Linear differing) {
    for (int i = 0; i < touches.size(); i++) {
      Access store = touches.get(i).access();
      if (store.isLoad() || store.memory().storage() == Memory.Storage.PRIVATE) {
        continue;
      }
      for (int j = 0; j < touches.size(); j++) {
        Access other = touches.get(j).access();
        boolean matters = other.isLoad() || (j >= i && other.mode() == Access.Mode.STORE);
        if (matters
            && other.memory().equals(store.memory())
            && meet(touches.get(i), touches.get(j), same, differing)) {
          return Optional.of(DependenceText.describe(store, other, 0));
        }
      }
    }
    return Optional.empty();
  }

  boolean meet(AccessRelation first, AccessRelation second, List<Linear> same, Linear differing) {
    for (AccessRelation.Reach a : first.reaches()) {
      for (AccessRelation.Reach b : second.reaches()) {
        if (!areApart(a, b, differing) && meet(a, b, same, differing)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The cases that need no solver: far-apart elements, and a subscript that is the counter. */
  private boolean areApart(AccessRelation.Reach a, AccessRelation.Reach b, Linear differing) {
    for (int i = 0; i < a.subscripts().size(); i++) {
      Linear own = a.subscripts().get(i);
      Linear other = b.subscripts().get(i);
      if ((own.equals(other) && Arrays.equals(own.variables(), differing.variables()))
          || !unknowns.range(own).meets(unknowns.range(other))) {
        return true;
      }
    }
    return false;
  }

  private static boolean meet(
      AccessRelation.Reach a, AccessRelation.Reach b, List<Linear> same, Linear differing) {
    Set<Integer> shared = new HashSet<>();
    same.forEach(counter -> shared.add(counter.variables()[0]));
    IntUnaryOperator second = variable -> shared.contains(variable) ? variable : variable + SECOND;
    Polyhedron both = a.domain().points().and(b.domain().points().rename(second));
    for (int i = 0; i < a.subscripts().size(); i++) {
      both = both.zero(a.subscripts().get(i).minus(b.subscripts().get(i).rename(second)));
    }
    Linear distance = differing.rename(second).minus(differing);
    return !both.atLeastZero(distance.minus(1)).isEmpty()
        || !both.atLeastZero(distance.times(-1).minus(1)).isEmpty();
  }
}
