package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.section.Images;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Gathers the touches of one memory into its section. A load needs no copy of what an earlier store
 * is sure to have written, as in {@code c[i] = 0; for (...) c[i] += x;}.
 */
final class SectionInference {
  private record Written(AccessRelation relation, IndexSet elements) {}

  private final DependenceAnalysis dependences;
  private final long[] extents;
  private final long length;
  private final List<Written> certain = new ArrayList<>();
  private IndexSet copyIn = IndexSet.EMPTY;
  private IndexSet mustWrite = IndexSet.EMPTY;
  private IndexSet mayWrite = IndexSet.EMPTY;
  private boolean guessed;

  SectionInference(Memory memory, PiecewiseAffine affine, DependenceAnalysis dependences) {
    this.dependences = dependences;
    extents = memory.extents().stream().mapToLong(affine::valueAtEntry).toArray();
    length = Arrays.stream(extents).reduce(1, Math::multiplyExact);
    if (length > Integer.MAX_VALUE - Long.BYTES) {
      throw Refused.tooLarge(memory.name() + " would have more than 2^31 elements in one piece");
    }
  }

  Section section() {
    boolean isOpen = !copyIn.isEmpty() || mayWrite.size() > mustWrite.size();
    return new Section(copyIn, mustWrite, mayWrite, guessed && isOpen);
  }

  /** In the order of the code. */
  void add(AccessRelation relation) {
    IndexSet may = IndexSet.EMPTY;
    IndexSet must = IndexSet.EMPTY;
    for (AccessRelation.Reach reach : relation.reaches()) {
      Linear index = Linear.ZERO;
      for (int i = 0; i < extents.length; i++) {
        index = index.times(extents[i]).plus(reach.subscripts().get(i));
      }
      Images.Image image = Images.of(reach.domain().points(), index, length);
      may = may.union(image.set());
      if (image.exact() && reach.domain().exact()) {
        must = must.union(image.set());
      } else {
        guessed |= image.set().size() == length;
      }
    }
    Access.Mode mode = relation.access().mode();
    if (mode != Access.Mode.STORE) {
      copyIn = copyIn.union(exposed(relation, may));
    }
    if (mode != Access.Mode.LOAD) {
      mayWrite = mayWrite.union(may);
      mustWrite = mustWrite.union(must);
    }
    if (mode == Access.Mode.STORE) {
      certain.add(new Written(relation, must));
    }
  }

  private IndexSet exposed(AccessRelation load, IndexSet elements) {
    IndexSet exposed = elements;
    for (Written store : certain) {
      if (store.elements().intersects(exposed) && comesFirst(store.relation(), load)) {
        exposed = exposed.subtract(store.elements());
      }
    }
    return exposed;
  }

  /** If they meet only within one iteration of each loop around both, the code's order holds. */
  private boolean comesFirst(AccessRelation store, AccessRelation load) {
    List<Linear> loops = store.loops();
    for (int depth = 0; depth < Math.min(loops.size(), load.loops().size()); depth++) {
      if (!loops.get(depth).equals(load.loops().get(depth))) {
        break;
      }
      if (dependences.meet(store, load, loops.subList(0, depth), loops.get(depth))) {
        return false;
      }
    }
    return true;
  }
}
