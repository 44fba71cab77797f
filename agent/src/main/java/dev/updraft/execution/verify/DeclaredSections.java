package dev.updraft.execution.verify;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.Optional;

/** Checks one entry of a loop against the config's {@code copyin} and {@code copyout}. */
record DeclaredSections(
    Residency residency,
    List<ArrayUse> uses,
    Verifier.Trial trial,
    ArrayCopies result,
    LoopOutcome ending,
    Tolerance tolerance) {

  /** While the program's arrays are as they were at entry. */
  Optional<String> breach(Scope scope) {
    Optional<String> breach = Optional.empty();
    for (int i = 0; i < uses.size() && breach.isEmpty(); i++) {
      int index = i;
      ArrayUse declared = scope.promises().declared(uses.get(i));
      breach = strayStore(i, declared).or(() -> strayLoad(index, declared));
    }
    return breach;
  }

  private Optional<String> strayStore(int index, ArrayUse declared) {
    ArrayUse use = uses.get(index);
    IndexSet outside = use.mayWrite().subtract(declared.mayWrite());
    return Difference.between(
            use.name(), use.array(), result.uses().get(index).array(), outside, Tolerance.NONE)
        .map(store -> "it writes " + store.name() + ", which is outside the declared copyout");
  }

  /** No kernel tells what it read, so this spoils elements and looks whether the result changes. */
  private Optional<String> strayLoad(int index, ArrayUse declared) {
    ArrayUse use = uses.get(index);
    IndexSet outside = use.copyIn().subtract(declared.copyIn());
    if (outside.isEmpty() || !matters(index, outside)) {
      return Optional.empty();
    }
    long low = 0;
    long high = outside.size() - 1;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (matters(index, outside.within(0, outside.select(middle) + 1))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    String element = use.array().describe(use.name(), outside.select(low));
    return Optional.of("it reads " + element + ", which is outside the declared copyin");
  }

  private boolean matters(int index, IndexSet section) {
    ArrayCopies spoilt = new ArrayCopies(uses, uses.get(index));
    spoilt.poison(index, section);
    LoopOutcome other = trial.run(residency.noRegion(), spoilt.uses());
    spoilt.restore(index, section);
    return other == null
        || ending.differenceOf(other, tolerance).isPresent()
        || spoilt.differenceFrom(result.uses(), tolerance).isPresent();
  }
}
