package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NewValue;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the references that a nest stores into {@link NewValue}s, and stores the numbers that the
 * host needs in order to build them. The host builds an object for each store, so each new object
 * must end up in one place only.
 */
final class NewValues {
  /** Where a new value is stored. {@code scope} is the body of the loop that holds the store. */
  record Place(Route slot, Expr value, Expr guard, List<Statement> scope) {}

  /** An inner loop that is being lifted: the body that will hold it, and its guard there. */
  private record Around(List<Statement> scope, Expr guard) {}

  private final NestBuilder builder;
  private final Set<Memory> memories = new LinkedHashSet<>();

  /** The body of the loop in which each object or array is made. */
  private final Map<Expr, List<Statement>> scopes = new HashMap<>();

  /** For an object that a loop carries as its fields, the references that it may stand for. */
  private final Map<Expr, List<Expr>> originals = new HashMap<>();

  /** The store that takes each new object or array, and the route from the root to it. */
  private final Map<Expr, Place> places = new HashMap<>();

  private final Map<Expr, Route> routes = new HashMap<>();

  /** The stores whose values are used afterwards, which no other store may come between. */
  final Set<Route> usedLater = new HashSet<>();

  private final Deque<Around> around = new ArrayDeque<>();

  private final Set<Expr> boxes = new HashSet<>();

  NewValues(NestBuilder builder) {
    this.builder = builder;
  }

  List<Memory> memories() {
    return List.copyOf(memories);
  }

  void made(Expr reference) {
    scopes.put(reference, builder.body);
  }

  /** Records that a new object or array is only a copy, which a loop carries. */
  void standsForOthers(Expr copy) {
    originals.put(copy, new ArrayList<>());
  }

  /** Records one of the references that a copy may stand for. */
  void copied(Expr copy, Expr original) {
    Objects.requireNonNull(originals.get(copy)).add(original);
  }

  boolean isCopy(Expr reference) {
    return originals.containsKey(reference);
  }

  /** Refuses a store to a copy, which would not reach what it stands for. */
  void requireOriginal(Expr reference) {
    if (isCopy(reference)) {
      throw builder.refuse(
          Refusal.CARRIED_VALUE, "it changes " + reference + ", which a loop has replaced");
    }
  }

  /** Whether a new reference is known to differ from every other. */
  boolean hasIdentity(Expr reference) {
    return scopes.containsKey(reference) && !originals.containsKey(reference);
  }

  /** Records that the JDK may have a box of this value already. */
  void cached(Expr box) {
    scopes.remove(box);
    boxes.add(box);
  }

  void enterLoop(List<Statement> scope, Expr guard) {
    around.push(new Around(scope, guard));
  }

  void leaveLoop() {
    around.pop();
  }

  /** Repeats in the result a store to a field of a new object, if a result has taken the object. */
  void written(Expr object, NodeKind.Member field, Expr value) {
    requireOriginal(object);
    Route route = routes.get(object);
    if (route == null) {
      return;
    } else if (field.kind() == Kind.REF) {
      throw builder.refuse(Refusal.ALLOCATION, "it changes " + object + " after it has stored it");
    }
    Expr guard = builder.guard;
    builder.guard = guard.and(usedAfterStore(object));
    number(route, field, value);
    builder.guard = guard;
  }

  /** Comes before an access to a new value that lies in a result. Gives the guard of its store. */
  Expr usedAfterStore(Expr reference) {
    Place place = Objects.requireNonNull(places.get(reference));
    if (guardIn(place.scope()) == null) {
      throw builder.refuse(Refusal.ALLOCATION, "it uses " + reference + " after its loop");
    }
    usedLater.add(place.slot().all());
    return place.guard();
  }

  /** Whether the current instruction is in the body of the root itself. */
  boolean isInRoot() {
    return around.size() == 1;
  }

  /** The guard of the current instruction in the body of a loop; null if that loop has ended. */
  @Nullable Expr guardIn(List<Statement> scope) {
    for (Around loop : around) {
      if (loop.scope() == scope) {
        return loop.guard();
      }
    }
    return scope == builder.body ? builder.guard : null;
  }

  /** {@code route} leads from the root of the result to the value. */
  NewValue build(Place place, Route route, Expr value, FrameState frame) {
    if (value.isKnownAtEntry() || ArrayAccesses.isOnPath(value)) {
      return existing(route, value, "");
    } else if (boxes.contains(value)) {
      NodeKind.Member field =
          builder.world.instanceFields(builder.objects.classOf(value).orElseThrow()).get(0);
      if (List.of("I", "J").contains(field.descriptor())) {
        return new NewValue.Boxed(
            number(route, field, builder.objects.read(value, field, frame)).memory());
      }
    }

    claim(place, value, true, new HashSet<>());
    routes.put(value, route);
    if (builder.newArrays.isNew(value)) {
      return row(route, builder.newArrays.of(value));
    }

    NodeKind.ClassRef type = builder.objects.classOf(value).orElseThrow();
    Map<NodeKind.Member, NewValue> fields = new LinkedHashMap<>();
    for (NodeKind.Member field : builder.world.instanceFields(type)) {
      Expr own = builder.objects.read(value, field, frame);
      fields.put(
          field,
          field.kind() == Kind.REF
              ? build(place, route.then(field), own, frame)
              : number(route, field, own));
    }

    return new NewValue.Instance(type, fields);
  }

  /**
   * Refuses unless each run of the store has an object of its own. {@code isLocal} is false for
   * what an inner loop has made and carried out.
   */
  private void claim(Place place, Expr reference, boolean isLocal, Set<Expr> seen) {
    List<Statement> scope = scopes.get(reference);
    boolean isOwn = scope == builder.body || (!isLocal && scope != null && guardIn(scope) == null);
    if (!isOwn || places.putIfAbsent(reference, place) != null) {
      throw builder.refuse(
          Refusal.ALLOCATION, "it stores " + reference + ", which other references may share");
    }
    seen.add(reference);
    for (Expr original : originals.getOrDefault(reference, List.of())) {
      if (!seen.contains(original)) {
        claim(place, original, false, seen);
      }
    }
  }

  /** An object of the program's. {@code role} tells apart those that one store needs. */
  NewValue existing(Route route, Expr object, String role) {
    boolean isKnown = object.isKnownAtEntry();
    List<NodeKind.ClassRef> classes =
        !isKnown
            ? builder.classes.of(object)
            : builder.holds(builder.objects.isNull(object), false)
                ? List.of()
                : builder.world.classOf(object).stream().toList();
    // Residency would not see an array escape.
    if (classes.stream().anyMatch(type -> type.name().startsWith("["))) {
      throw builder.refuse(Refusal.OBJECTS, "it stores a reference to the array " + object);
    } else if (isKnown) {
      return new NewValue.Known(object);
    }
    Route source = builder.arrays.route(object);
    Memory index = memory(route, route.name() + role, Element.INT, route.extents(), null);
    Expr flat = builder.pool.integer(0);
    for (int i = 0; i < source.subscripts().size(); i++) {
      flat = flat.times(source.extents().get(i)).plus(source.subscripts().get(i));
    }
    builder.store(index, route.subscripts(), flat, index.name());
    return new NewValue.Existing(source.root(), source.path(), index);
  }

  private NewValue.Computed number(Route holder, NodeKind.Member field, Expr value) {
    Route route = holder.then(field);
    Element element = Element.ofDescriptor(field.descriptor().charAt(0));
    Memory memory = memory(route, route.name(), element, route.extents(), null);
    builder.store(memory, route.subscripts(), value, memory.name());
    return new NewValue.Computed(memory);
  }

  /** An array that is always stored moves into the result. Any other is copied there. */
  private NewValue row(Route route, NewArrays.NewArray array) {
    List<Expr> extents = new ArrayList<>(route.extents());
    extents.add(array.capacity());
    Memory own = array.memory;
    Memory rows = memory(route.then(array.length), route.name(), own.element(), extents, null);
    builder.repeat(
        array.length,
        "new " + own.element().name().toLowerCase(Locale.ROOT) + "[]",
        index -> {
          Expr value =
              array.isAccessed
                  ? builder.load(own, List.of(index), own.name())
                  : builder.pool.constant(own.element().kind(), 0);
          builder.store(rows, route.then(index).subscripts(), value, route.name() + "[]");
        });
    array.isCopied = !array.clear.guard().equals(builder.guard);
    if (!array.isCopied) {
      if (!array.isAccessed) {
        builder.body.remove(array.clear);
      }
      array.memory = rows;
      array.row = route.subscripts();
    }
    if (array.length.isKnownAtEntry()) {
      return new NewValue.Row(rows, new NewValue.Known(array.length));
    }
    Memory lengths = memory(route, route.name() + ".length", Element.INT, route.extents(), null);
    builder.store(lengths, route.subscripts(), array.length, lengths.name());
    return new NewValue.Row(rows, new NewValue.Computed(lengths));
  }

  Memory flags(Route slot, NewValue value) {
    return memory(slot, "new " + slot.name(), Element.BYTE, slot.extents(), value);
  }

  private Memory memory(
      Route route, String name, Element element, List<Expr> extents, @Nullable NewValue built) {
    Layout layout = new Layout.Results(route.root(), route.path(), element, built);
    Memory memory = new Memory(name, layout, List.copyOf(extents));
    memories.add(memory);
    return memory;
  }
}
