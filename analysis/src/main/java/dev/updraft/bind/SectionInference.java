package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.section.Images;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the accesses to one memory into its section. A load needs no copy of what an earlier
 * store is sure to have written, as in {@code c[i] = 0; for (...) c[i] += x;}.
 */
final class SectionInference {
  /** No device has room for more, and offsets in bytes stay far from overflow. */
  private static final long MOST_ELEMENTS = 1L << 40;

  private record Written(AccessRelation relation, IndexSet elements) {}

  private record Shape(Polyhedron points, Linear indexWithoutConstant) {}

  private record Shifted(IndexSet elements, long constant) {}

  private final Map<Shape, Shifted> images = new HashMap<>();
  private final DependenceGraph dependences;
  private final @Nullable PackedRows packed;
  private final long[] extents;
  private final long length;
  private final List<Written> certain = new ArrayList<>();
  private IndexSet copyIn = IndexSet.EMPTY;
  private IndexSet mustWrite = IndexSet.EMPTY;
  private IndexSet mayWrite = IndexSet.EMPTY;
  private boolean guessed;

  SectionInference(Memory memory, AccessCollector collector, DependenceGraph dependences) {
    this.dependences = dependences;
    packed = collector.packed.get(memory);
    extents =
        packed != null
            ? new long[] {packed.length()}
            : memory.extents().stream().mapToLong(collector.affine::valueAtEntry).toArray();
    length = Arrays.stream(extents).reduce(1, Math::multiplyExact);
    if (length > MOST_ELEMENTS) {
      throw Refused.tooLarge(memory.name() + " would have more than 2^40 elements in one piece");
    }
  }

  /** Whether an index into the memory may not fit an int. */
  boolean isWide() {
    return packed == null && length > Integer.MAX_VALUE;
  }

  Section section() {
    boolean isOpen = !copyIn.isEmpty() || mayWrite.size() > mustWrite.size();
    return packed == null
        ? new Section(copyIn, mustWrite, mayWrite, guessed && isOpen)
        : new Section(packed.pack(copyIn), packed.pack(mustWrite), packed.pack(mayWrite), false);
  }

  /** The accesses must be added in the order of the code. */
  void add(AccessRelation relation) {
    IndexSet may = IndexSet.EMPTY;
    IndexSet must = IndexSet.EMPTY;
    for (AccessRelation.Piece part : relation.pieces()) {
      Linear index = Linear.ZERO;
      for (int i = 0; i < extents.length; i++) {
        index = index.times(extents[i]).plus(part.subscripts().get(i));
      }
      Images.Image image =
          part.domain().exact()
              ? image(part.domain().points(), index)
              : Images.of(part.domain().points(), index, length);
      may = may.union(image.set());
      if (image.exact() && part.domain().exact()) {
        must = must.union(image.set());
      } else {
        guessed |= image.set().size() == length;
      }
    }
    Access.Mode mode = relation.access().mode();
    if (mode != Access.Mode.STORE) {
      copyIn = copyIn.union(exposed(relation, may.subtract(copyIn)));
    }
    if (mode != Access.Mode.LOAD) {
      mayWrite = mayWrite.union(may);
      mustWrite = mustWrite.union(must);
    }
    if (mode == Access.Mode.STORE) {
      certain.add(new Written(relation, must));
    }
  }

  /** All elements lie in range, so an index that differs by a constant has the image shifted. */
  private Images.Image image(Polyhedron points, Linear index) {
    Shape shape = new Shape(points, index.minus(index.constant()));
    Shifted known = images.get(shape);
    if (known != null) {
      return new Images.Image(known.elements.shift(index.constant() - known.constant), true);
    }
    Images.Image image = Images.of(points, index, length);
    if (image.exact()) {
      images.put(shape, new Shifted(image.set(), index.constant()));
    }
    return image;
  }

  private IndexSet exposed(AccessRelation load, IndexSet elements) {
    IndexSet exposed = elements;
    for (int i = 0; i < certain.size() && !exposed.isEmpty(); i++) {
      Written store = certain.get(i);
      if (store.elements().intersects(exposed) && comesFirst(store.relation(), load)) {
        exposed = exposed.subtract(store.elements());
      }
    }
    return exposed;
  }

  /** Without an anti-dependence, no element is loaded before this store has written it. */
  private boolean comesFirst(AccessRelation store, AccessRelation load) {
    return dependences.edges(load, store).isEmpty();
  }
}
