package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fields of the program's objects, and single elements, that the loop uses as variables, as in
 * {@code this.count++} or {@code total[0] += a[i]}. They are carried like locals and stored once,
 * after the loop.
 */
final class ScalarPromotion {
  private static final int MOST_ELEMENTS = 16;

  private final NestBuilder builder;
  private final PrunedPaths prunedPaths;
  private final Map<Memory, Set<Expr>> subscripts = new LinkedHashMap<>();
  private final Set<Memory> written = new HashSet<>();

  ScalarPromotion(NestBuilder builder) {
    this.builder = builder;
    this.prunedPaths = builder.prunedPaths;
  }

  static FrameState.Cell cell(Expr place) {
    return new FrameState.Cell(place, null);
  }

  /** The value of a field of one holder, or of none if it is static. */
  Expr read(NodeKind.Member field, List<Expr> holder, FrameState frame) {
    Expr place = field(field, holder, prunedPaths.changedFields.contains(field));
    if (field.isVolatile()) {
      builder.world.readInOrder(place, builder.unrolling.isInInnerLoop());
    }
    return frame.cells.getOrDefault(cell(place), place);
  }

  /** The cell for a store to a field. Starts the lifting again if it is a new one. */
  FrameState.Cell forStore(NodeKind.Member field, List<Expr> holder) {
    if (!prunedPaths.carriesPlaces
        || field.kind() == Kind.REF
        || field.isVolatile()
        || field.isFinal()) {
      throw builder.refuse(Refusal.FIELD_STORE, "it stores to the field " + field.name());
    }
    Expr place = field(field, holder, true);
    if (prunedPaths.places.add(place)) {
      prunedPaths.changedFields.add(field);
      throw new PrunedPaths.Retry();
    }
    return cell(place);
  }

  /** The cell that stands for an access, if there is one. */
  Optional<FrameState.Cell> of(Access access) {
    Memory memory = access.memory();
    if (!(memory.layout() instanceof Layout.FlatArray)) {
      return Optional.empty();
    }
    subscripts.computeIfAbsent(memory, key -> new LinkedHashSet<>()).addAll(access.subscripts());
    if (!access.isLoad()) {
      written.add(memory);
    }
    if (!prunedPaths.keptArrays.contains(memory.root())) {
      return Optional.empty();
    }
    Expr place = access.atEntry();
    if (!prunedPaths.places.contains(place)) {
      throw builder.refuse(Refusal.DEPENDENCE, "the iterations share elements of " + memory.name());
    }
    builder.fault(access.check().guard(), access.check().why());
    return Optional.of(cell(place));
  }

  /** Notes the arrays of which every iteration uses the same few elements; true if any is news. */
  boolean learnElements() {
    int known = prunedPaths.places.size();
    subscripts.forEach(
        (memory, indices) -> {
          boolean distinct =
              indices.size() <= MOST_ELEMENTS
                  && indices.stream()
                      .allMatch(indices.size() == 1 ? Expr::isKnownAtEntry : Expr::isConstant);
          if (distinct && prunedPaths.carriesPlaces && written.contains(memory)) {
            prunedPaths.keptArrays.add(memory.root());
            Kind kind = memory.element().kind();
            indices.forEach(
                at -> prunedPaths.places.add(builder.pool.item(kind, memory.root(), at)));
          }
        });
    return prunedPaths.places.size() > known;
  }

  /** Two names of one object must be one place. */
  private Expr field(NodeKind.Member field, List<Expr> holder, boolean changes) {
    List<Expr> names = changes ? holder.stream().map(builder.world::firstName).toList() : holder;
    return builder.pool.make(new NodeKind.Field(field), field.kind(), names);
  }
}
