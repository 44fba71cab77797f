package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Memory;
import dev.updraft.plan.Plan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The arrays that a plan takes for scratch and that prove private in its root. The others are
 * arrays like any other.
 */
final class ScratchArrays {
  private final Map<Memory, ScratchArray> proved = new LinkedHashMap<>();
  private final Map<Memory, String> shared = new HashMap<>();

  ScratchArrays(Plan plan, Counter root, PiecewiseAffine affine, DependenceGraph dependences) {
    for (Memory memory : plan.scratch()) {
      ScratchArray array = new ScratchArray(memory, affine, dependences);
      array
          .whyShared(List.of(root))
          .ifPresentOrElse(why -> shared.put(memory, why), () -> proved.put(memory, array));
    }
  }

  Set<Memory> inRoot() {
    return Set.copyOf(proved.keySet());
  }

  /** Those that are private in the last of some loops; see {@link ScratchArray#whyShared}. */
  Set<Memory> in(List<Counter> loops) {
    return proved.entrySet().stream()
        .filter(array -> array.getValue().whyShared(loops).isEmpty())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Adds the section of each private array. */
  void addSections(Map<Memory, Section> sections) {
    proved.forEach((memory, array) -> sections.put(memory, array.section()));
  }

  /**
   * Describes a dependence, or says why its array is not private although it looks like scratch.
   */
  String describe(Dependence dependence) {
    String why = shared.get(dependence.source().access().memory());
    return why != null ? why : dependence.describe();
  }
}
