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
import java.util.OptionalLong;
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

  static FrameState.FieldKey keyOf(Expr scalar) {
    return new FrameState.FieldKey(scalar, null);
  }

  /** The value of a field of one holder, or of none if it is static. */
  Expr read(NodeKind.Member field, List<Expr> holder, FrameState frame) {
    Expr scalar = field(field, holder, prunedPaths.changedFields.contains(field));
    if (field.isVolatile()) {
      if (!holder.isEmpty() && prunedPaths.counterOf(scalar.operand(0)).isPresent()) {
        throw builder.refuse(Refusal.CALL, "it reads " + holder.get(0) + ", to which it also adds");
      }
      builder.requireInlining();
      builder.world.readInOrder(scalar, builder.unrolling.isInInnerLoop());
    }
    if (isOfConstant(field, holder)) {
      OptionalLong value = builder.world.value(scalar);
      return value.isPresent() ? scalar.like(value.getAsLong()) : scalar;
    }
    return frame.fields.getOrDefault(keyOf(scalar), scalar);
  }

  /**
   * Whether a field is a final int of an enum's constant or the like, such as the size of a block.
   * As a constant, it lets a compiler fold strides and divisions.
   */
  private static boolean isOfConstant(NodeKind.Member field, List<Expr> holder) {
    return field.isFinal()
        && field.kind() == Kind.INT
        && !holder.isEmpty()
        && holder.get(0).operands().isEmpty()
        && holder.get(0).nodeKind() instanceof NodeKind.Field constant
        && constant.member().isFinal();
  }

  /** The key for a store to a field. Starts the lifting again if it is a new one. */
  FrameState.FieldKey forStore(NodeKind.Member field, List<Expr> holder) {
    if (!prunedPaths.promotesScalars
        || field.kind() == Kind.REF
        || field.isVolatile()
        || field.isFinal()) {
      throw builder.refuse(Refusal.FIELD_STORE, "it stores to the field " + field.name());
    }
    builder.tallies.note(Access.Mode.STORE);
    Expr scalar = field(field, holder, true);
    if (prunedPaths.promoted.add(scalar)) {
      prunedPaths.changedFields.add(field);
      throw new PrunedPaths.Retry();
    }
    return keyOf(scalar);
  }

  /** The key of the element that an access names, if that element is promoted. */
  Optional<FrameState.FieldKey> of(Access access) {
    Memory memory = access.memory();
    if (!(memory.layout() instanceof Layout.FlatArray)) {
      return Optional.empty();
    }
    subscripts.computeIfAbsent(memory, key -> new LinkedHashSet<>()).addAll(access.subscripts());
    if (!access.isLoad()) {
      written.add(memory);
    }
    if (!prunedPaths.promotedArrays.contains(memory.root())) {
      return Optional.empty();
    }
    Expr scalar = access.atEntry();
    if (!prunedPaths.promoted.contains(scalar)) {
      throw builder.refuse(Refusal.DEPENDENCE, "the iterations share elements of " + memory.name());
    }
    builder.fault(access.check().guard(), access.check().why());
    return Optional.of(keyOf(scalar));
  }

  /**
   * Records the arrays of which every iteration uses the same few elements, and says whether any of
   * them is new.
   */
  boolean findElements() {
    int known = prunedPaths.promoted.size();
    subscripts.forEach(
        (memory, indices) -> {
          boolean distinct =
              indices.size() <= MOST_ELEMENTS
                  && indices.stream()
                      .allMatch(indices.size() == 1 ? Expr::isKnownAtEntry : Expr::isConstant);
          if (distinct && prunedPaths.promotesScalars && written.contains(memory)) {
            prunedPaths.promotedArrays.add(memory.root());
            Kind kind = memory.element().kind();
            indices.forEach(
                at -> prunedPaths.promoted.add(builder.pool.item(kind, memory.root(), at)));
          }
        });
    return prunedPaths.promoted.size() > known;
  }

  /** A field that changes is named by the first name of its object, so that aliases agree. */
  private Expr field(NodeKind.Member field, List<Expr> holder, boolean changes) {
    List<Expr> names = changes ? holder.stream().map(builder.world::firstName).toList() : holder;
    return builder.pool.make(new NodeKind.Field(field), field.kind(), names);
  }
}
