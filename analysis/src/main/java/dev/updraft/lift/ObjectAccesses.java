package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fields and types. An object that the nest makes is no more than the values of its fields. */
final class ObjectAccesses {
  private final NestBuilder builder;
  private final Map<Expr, NodeKind.ClassRef> made = new HashMap<>();

  private @Nullable Expr identity;

  ObjectAccesses(NestBuilder builder) {
    this.builder = builder;
  }

  Expr allocate(NodeKind.ClassRef type, FrameState frame) {
    builder.world.requireInitialised(type);
    Expr object = builder.pool.variable(Kind.REF);
    made.put(object, type);
    for (NodeKind.Member field : builder.world.instanceFields(type)) {
      frame.fields.put(
          new FrameState.FieldKey(object, field), builder.pool.constant(field.kind(), 0));
    }
    return object;
  }

  /** The variable that marks all {@link Aggregates} as made in the nest. */
  Expr identity() {
    if (identity == null) {
      identity = builder.pool.variable(Kind.REF);
    }
    return identity;
  }

  boolean isNew(Expr reference) {
    return made.containsKey(reference);
  }

  /** The class of an object that is not null; empty if no program is running. */
  Optional<NodeKind.ClassRef> classOf(Expr reference) {
    if (reference.isChoice()) {
      Optional<NodeKind.ClassRef> first = classOf(reference.operand(1));
      if (!first.equals(classOf(reference.operand(2)))) {
        throw builder.refuse(Refusal.OBJECTS, "the class of " + reference + " depends on the data");
      }
      return first;
    }
    if (isNew(reference)) {
      return Optional.ofNullable(made.get(reference));
    }
    if (ArrayAccesses.isOnPath(reference)) {
      builder.unrolling.consider(reference);
      Expr representative = builder.arrays.representative(reference);
      if (builder.holds(isNull(representative), false)) {
        throw builder.refuse(Refusal.OBJECTS, "the class of " + reference + " depends on the data");
      }
      return builder.world.classOf(representative);
    }
    builder.requireKnown(reference);
    return builder.world.classOf(reference);
  }

  Expr read(Expr holder, NodeKind.Member field, FrameState frame) {
    return builder.withEach(
        holder,
        object -> {
          if (isNew(object)) {
            return Objects.requireNonNull(frame.fields.get(new FrameState.FieldKey(object, field)));
          }
          if (ArrayAccesses.isOnPath(object) && field.kind() == Kind.REF && !field.isVolatile()) {
            // No nest stores a reference, so the field keeps the value that it has at entry.
            checkNotNull(object);
            return builder.pool.make(new NodeKind.Field(field), Kind.REF, List.of(object));
          }
          builder.requireKnown(object);
          return builder.promotion.read(field, List.of(object), frame);
        });
  }

  void write(Expr holder, NodeKind.Member field, Expr value, FrameState frame) {
    Expr outer = builder.guard;
    builder.withEach(
        holder,
        object -> {
          FrameState.FieldKey key = new FrameState.FieldKey(object, field);
          if (!isNew(object)) {
            builder.requireKnown(object);
            key = builder.promotion.forStore(field, List.of(object));
          }
          frame.store(key, builder.guard.given(outer), value);
          return object;
        });
  }

  /** Refuses a null that is known at entry, and adds a fault for one that lies on a path. */
  Expr checkNotNull(Expr object) {
    if (ArrayAccesses.isOnPath(object)) {
      // A short inner loop is better unrolled, which makes the object known at entry.
      builder.unrolling.consider(object);
      builder.throwsIf(isNull(object), object + " is null");
    } else if (!isNew(object)) {
      builder.requireKnown(object);
    }
    return object;
  }

  Expr isNull(Expr reference) {
    if (reference.isChoice()) {
      return reference
          .operand(0)
          .choose(isNull(reference.operand(1)), isNull(reference.operand(2)));
    }
    if (reference.isKnownAtEntry()) {
      return reference.equalTo(reference.like(0));
    }
    return reference.isVariable() || reference.nodeKind() instanceof NodeKind.Aggregate
        ? builder.pool.truth(false)
        : builder.arrays.isNull(reference);
  }

  Expr same(Expr left, Expr right) {
    if (left.isConstant() || right.isConstant()) {
      return isNull(left.isConstant() ? right : left);
    }
    if (!left.isKnownAtEntry() || !right.isKnownAtEntry()) {
      throw builder.refuse(Refusal.OBJECTS, "it compares the identity of " + left);
    }
    return left.equalTo(right);
  }

  Expr isInstance(Expr reference, NodeKind.ClassRef type) {
    if (reference.isChoice()) {
      return reference
          .operand(0)
          .choose(isInstance(reference.operand(1), type), isInstance(reference.operand(2), type));
    }
    if (reference.nodeKind() instanceof NodeKind.Aggregate aggregate
        && builder.world.isSubtype(aggregate.type(), type)) {
      return builder.pool.truth(true);
    }
    NodeKind.ClassRef own = made.get(reference);
    if (own != null) {
      return builder.pool.truth(builder.world.isSubtype(own, type));
    }
    if (!reference.isKnownAtEntry()) {
      builder.unrolling.consider(reference);
      throw builder.refuse(Refusal.OBJECTS, "it tests the class of " + reference);
    }
    return builder.pool.make(new NodeKind.Is(type, false), Kind.BOOL, List.of(reference));
  }

  /** Settles a cast now, so that no field is ever read from an object of another class. */
  void cast(Expr reference, NodeKind.ClassRef type) {
    if (reference.isChoice()) {
      cast(reference.operand(1), type);
      cast(reference.operand(2), type);
    } else if (ArrayAccesses.isOnPath(reference)) {
      // All the objects on the path have one class, or the lifting ends here.
      NodeKind.ClassRef own =
          classOf(reference)
              .orElseThrow(() -> builder.refuse(Refusal.RECEIVER, "it casts " + reference));
      if (!builder.world.isSubtype(own, type)) {
        throw builder.refuse(Refusal.EXCEPTION, reference + " is no " + type.name());
      }
    } else if (!builder.holds(isInstance(reference, type).or(isNull(reference)), true)) {
      throw builder.refuse(Refusal.EXCEPTION, reference + " is no " + type.name());
    }
  }
}
