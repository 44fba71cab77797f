package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;

/** Fields and types. An object that the nest makes is no more than the values of its fields. */
final class ObjectAccesses {
  private static final String ENUM = "java/lang/Enum";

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
    builder.values.made(object);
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
      List<NodeKind.ClassRef> classes = builder.classes.of(reference);
      if (classes.size() > 1) {
        throw builder.refuse(Refusal.OBJECTS, "the class of " + reference + " depends on the data");
      } else if (classes.isEmpty() && builder.world.sample().isPresent()) {
        throw builder.refuse(Refusal.EXCEPTION, reference + " is null");
      }
      return classes.stream().findFirst();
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
            // No nest stores to a reference field, so the field keeps the value that it has at
            // entry.
            checkNotNull(object);
            return builder.pool.make(new NodeKind.Field(field), Kind.REF, List.of(object));
          }
          Route route = builder.columns.routeTo(object, field);
          if (route != null) {
            return builder.columns.load(object, route, field);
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
          if (isNew(object)) {
            builder.values.written(object, field, value);
          } else {
            Route route = builder.columns.routeTo(object, field);
            if (route != null) {
              builder.columns.store(object, route, field, value);
              return object;
            }
            builder.requireKnown(object);
            if (holdsAlready(object, field, value)) {
              return object;
            }
            key = builder.promotion.forStore(field, List.of(object));
          }
          frame.store(key, builder.guard.given(outer), value);
          return object;
        });
  }

  /** Whether a store of a reference changes nothing, as when a cache that is empty is cleared. */
  private boolean holdsAlready(Expr object, NodeKind.Member field, Expr value) {
    return field.kind() == Kind.REF
        && !field.isVolatile()
        && value.isKnownAtEntry()
        && builder.holds(
            builder.pool.make(new NodeKind.Field(field), Kind.REF, List.of(object)).equalTo(value),
            false);
  }

  /** Refuses a null that is known at entry, and adds a fault for one that lies on a path. */
  Expr checkNotNull(Expr object) {
    if (ArrayAccesses.isOnPath(object)) {
      // A short inner loop is better unrolled, which makes the object known at entry.
      builder.unrolling.prefer(object);
      builder.throwsIf(isNull(object), object + " is null");
    } else if (!isNew(object) && !builder.newArrays.isNew(object)) {
      builder.requireKnown(object);
    }
    return object;
  }

  Expr isNull(Expr reference) {
    if (reference.isChoice()) {
      return reference
          .operand(0)
          .choose(armIsNull(reference.operand(1)), armIsNull(reference.operand(2)));
    }
    if (reference.isKnownAtEntry()) {
      return reference.equalTo(reference.like(0));
    }
    return reference.isVariable() || reference.nodeKind() instanceof NodeKind.Aggregate
        ? builder.pool.truth(false)
        : builder.arrays.isNull(reference);
  }

  /** Settles it for an arm that is known at entry, so that a test can rule that arm out. */
  private Expr armIsNull(Expr arm) {
    Expr isNull = isNull(arm);
    return arm.isKnownAtEntry() ? builder.pool.truth(builder.holds(isNull, false)) : isNull;
  }

  Expr same(Expr left, Expr right) {
    if (left.isConstant() || right.isConstant()) {
      return isNull(left.isConstant() ? right : left);
    }
    if (left.isKnownAtEntry() && right.isKnownAtEntry()) {
      return left.equalTo(right);
    } else if (left.isChoice()) {
      return left.operand(0).choose(same(left.operand(1), right), same(left.operand(2), right));
    } else if (right.isChoice() || left.isKnownAtEntry()) {
      return same(right, left);
    }
    if (!left.isVariable() && !right.isVariable()) {
      return sameOnPath(left, right);
    }
    if (Stream.of(left, right)
        .anyMatch(one -> one.isVariable() && !builder.values.hasIdentity(one))) {
      throw builder.refuse(Refusal.OBJECTS, "it compares the identity of " + left);
    }
    return builder.pool.truth(left.equals(right));
  }

  /** Where no object occurs twice on a path, its indices tell it from all others. */
  private Expr sameOnPath(Expr left, Expr right) {
    builder.unrolling.prefer(left);
    Expr bothNull = isNull(left).and(isNull(right));
    if (right.isKnownAtEntry() && builder.holds(isNull(right), false)) {
      return bothNull;
    }
    Expr sameConstant = sameConstant(left, right);
    if (sameConstant != null) {
      return bothNull.or(sameConstant);
    }
    Route route = builder.arrays.route(left);
    Route other = right.isKnownAtEntry() ? null : builder.arrays.route(right);
    boolean isApart = other != null && !other.all().equals(route.all());
    if (builder.holds(other != null && isApart ? route.shares(other) : route.repeats(), false)) {
      throw builder.refuse(Refusal.OBJECTS, "it compares " + left + ", which occurs in two places");
    }
    return isApart
        ? bothNull
        : bothNull.or(
            route.hasIndices(other == null ? route.indicesOf(right) : other.subscripts()));
  }

  /** The constants of one enum are told apart by their ordinals. It is null for other objects. */
  private @Nullable Expr sameConstant(Expr left, Expr right) {
    Set<NodeKind.ClassRef> classes = new HashSet<>(builder.classes.at(builder.arrays.route(left)));
    classes.addAll(
        right.isKnownAtEntry()
            ? builder.world.classOf(right).stream().toList()
            : builder.classes.at(builder.arrays.route(right)));
    NodeKind.ClassRef type = classes.size() == 1 ? classes.iterator().next() : null;
    if (type == null
        || type.name().startsWith("[")
        || !builder.world.isSubtype(type, builder.world.find(type, ENUM))) {
      return null;
    }
    NodeKind.Member ordinal =
        builder.world.field(
            builder.world.find(type, ENUM),
            new FieldInsnNode(Opcodes.GETFIELD, ENUM, "ordinal", "I"));
    Expr outer = builder.guard;
    Expr neitherNull =
        isNull(left).or(right.isKnownAtEntry() ? outer.like(0) : isNull(right)).not();
    builder.guard = outer.and(neitherNull);
    FrameState none = new FrameState(0, Map.of());
    Expr same = read(left, ordinal, none).equalTo(read(right, ordinal, none));
    builder.guard = outer;
    return neitherNull.and(same);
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
    if (builder.newArrays.isNew(reference)) {
      String name = "[" + builder.newArrays.of(reference).memory.element().descriptor();
      return builder.pool.truth(
          List.of(name, "java.lang.Object", "java.lang.Cloneable", "java.io.Serializable")
              .contains(type.name()));
    }
    if (ArrayAccesses.isOnPath(reference)) {
      return builder.classes.isInstance(reference, type);
    }
    if (!reference.isKnownAtEntry()) {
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
      builder.classes.cast(reference, type);
    } else if (!builder.holds(isInstance(reference, type).or(isNull(reference)), true)) {
      throw builder.refuse(Refusal.EXCEPTION, reference + " is no " + type.name());
    }
  }
}
