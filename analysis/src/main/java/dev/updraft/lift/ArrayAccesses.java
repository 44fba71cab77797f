package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Turns array instructions into accesses. A reference that differs between iterations, such as
 * {@code m[i]} or {@code rows[i].data}, is never a value of its own. It is the start of the path of
 * an access to {@code m} or {@code rows}.
 */
final class ArrayAccesses {

  private final NestBuilder builder;

  private final Map<Layout, Memory> programArrays = new LinkedHashMap<>();

  private final Map<Layout, Memory> segments = new LinkedHashMap<>();

  ArrayAccesses(NestBuilder builder) {
    this.builder = builder;
  }

  List<Memory> ofTheProgram() {
    return Stream.concat(programArrays.values().stream(), segments.values().stream()).toList();
  }

  /** The nest's one memory with the layout of a native segment. */
  Memory register(Memory segment) {
    return segments.computeIfAbsent(segment.layout(), layout -> segment);
  }

  Expr length(Expr reference) {
    Expr length = lengthOfEach(reference);
    // The arrays between which a variable changes usually have one length, which proofs can use.
    return length.isChoice()
            && length.operand(1).isKnownAtEntry()
            && length.operand(2).isKnownAtEntry()
            && !length.isKnownAtEntry()
            && builder.holds(length.operand(1).equalTo(length.operand(2)), true)
        ? length.operand(1)
        : length;
  }

  private Expr lengthOfEach(Expr reference) {
    return builder.withEach(
        reference,
        array -> {
          if (builder.newGrids.holds(array)) {
            return builder.newGrids.length(array);
          }
          if (array.isVariable()) {
            return builder.newArrays.of(array).length;
          }
          if (array.isKnownAtEntry()) {
            builder.requireKnown(array);
            return builder.pool.length(array);
          }
          Expr length = length(route(array));
          if (length.isVariable()) {
            builder.throwsIf(length.below(length.like(0)), array + " is null");
          }
          return length;
        });
  }

  /** Whether a reference differs between iterations and lies on a path below a known array. */
  static boolean isOnPath(Expr reference) {
    NodeKind node = reference.nodeKind();
    return !reference.isKnownAtEntry()
        && (node instanceof NodeKind.Item || node instanceof NodeKind.Field);
  }

  /** Where a reference on a path is null. */
  Expr isNull(Expr reference) {
    if (builder.newGrids.holds(reference)) {
      return builder.pool.truth(false);
    }
    Expr length = length(route(reference));
    return length.isVariable() ? length.below(length.like(0)) : builder.pool.truth(false);
  }

  /** An element of an array of references. */
  Expr item(Expr reference, Expr index) {
    return builder.withEach(
        reference,
        array -> {
          Expr item = builder.pool.item(Kind.REF, array, index);
          builder.throwsIf(index.outside(length(array)), item + " is out of bounds");
          return builder.newGrids.holds(array)
              ? item
              : Objects.requireNonNullElse(builder.results.read(array, index), item);
        });
  }

  Expr load(Expr reference, Expr index, Element element, FrameState frame) {
    return builder.withEach(
        reference,
        array -> {
          Expr value = builder.pool.variable(element.kind());
          Access access = access(Access.Mode.LOAD, array, index, element, value);
          Optional<FrameState.FieldKey> key = builder.promotion.of(access);
          if (key.isPresent()) {
            return Objects.requireNonNull(frame.fields.get(key.get()));
          }
          builder.body.add(access);
          return builder.pool.named(value, access.origin().text());
        });
  }

  void store(Expr reference, Expr index, Element element, Expr value, FrameState frame) {
    Expr outer = builder.guard;
    builder.withEach(
        reference,
        array -> {
          Access access = access(Access.Mode.STORE, array, index, element, value);
          Expr stored = narrow(value, access.memory().element());
          builder
              .promotion
              .of(access)
              .ifPresentOrElse(
                  key -> frame.store(key, builder.guard.given(outer), stored),
                  () -> builder.body.add(access.withValue(stored)));
          return array;
        });
  }

  /** The element type of an array of primitives; empty if no program is running. */
  Optional<Element> element(Expr array) {
    if (array.isChoice()) {
      Optional<Element> first = element(array.operand(1));
      if (!first.equals(element(array.operand(2)))) {
        throw builder.refuse(Refusal.OBJECTS, "the type of " + array + " depends on the data");
      }
      return first;
    }
    if (builder.newGrids.holds(array)) {
      return element(builder.newGrids.elements(array));
    }
    if (array.isVariable()) {
      return Optional.of(builder.newArrays.of(array).memory.element());
    }
    Optional<String> type = descriptor(route(array));
    if (type.isPresent() && !type.get().matches("\\[.")) {
      throw builder.refuse(Refusal.OBJECTS, array + " is no array of primitives");
    }
    return type.map(descriptor -> Element.ofDescriptor(descriptor.charAt(1)));
  }

  /** Where two arrays are the same. */
  Expr same(Expr left, Expr right) {
    if (left.isChoice()) {
      return left.operand(0).choose(same(left.operand(1), right), same(left.operand(2), right));
    } else if (right.isChoice()) {
      return same(right, left);
    } else if (builder.newGrids.holds(left) || builder.newGrids.holds(right)) {
      return builder.newGrids.same(left, right);
    }
    if (left.isVariable() || right.isVariable()) {
      return builder.pool.truth(left.equals(right));
    }
    Route a = route(left);
    Route b = route(right);
    return a.all().equals(b.all()) ? a.hasIndices(b.subscripts()) : builder.pool.truth(false);
  }

  /** Records each array that is a row of another, and says whether any of them is new. */
  boolean findParents() {
    int known = builder.prunedPaths.parents.size();
    for (Layout parent : programArrays.keySet()) {
      for (Layout child : programArrays.keySet()) {
        int steps = parent.path().length() - child.path().length();
        if (child.element() != parent.element()
            || child.path().hasFields()
            || child.path().rank() + 1 != parent.path().rank()
            || parent.path().prefix(steps).rank() != 1) {
          continue;
        }
        Expr position =
            builder.pool.make(
                new NodeKind.Position(parent.path().prefix(steps)),
                Kind.INT,
                List.of(parent.root(), child.root()));
        if (!builder.holds(position.below(position.like(0)), true)) {
          builder.prunedPaths.parents.put(child.root(), position);
        }
      }
    }
    return builder.prunedPaths.parents.size() > known;
  }

  static Expr narrow(Expr value, Element element) {
    return switch (element) {
      case BOOLEAN -> value.pool().apply(Op.AND, value, value.like(1));
      case BYTE -> value.pool().apply(Op.TO_BYTE, value);
      case CHAR -> value.pool().apply(Op.TO_CHAR, value);
      case SHORT -> value.pool().apply(Op.TO_SHORT, value);
      default -> value;
    };
  }

  private Access access(Access.Mode mode, Expr array, Expr index, Element element, Expr value) {
    Origin origin = new Origin(array + "[" + index + "]", builder.location);
    if (builder.newGrids.holds(array)) {
      builder.throwsIf(index.outside(length(array)), origin.text() + " is out of bounds");
      Expr position = builder.newGrids.position(array, index);
      return builder.newArrays.access(
          mode, builder.newGrids.elements(array), position, value, origin);
    }
    if (array.isVariable()) {
      return builder.newArrays.access(mode, array, index, value, origin);
    }
    Route row = route(array);
    if (!row.subscripts().isEmpty() && !isRegular(row)) {
      builder.throwsIf(index.outside(length(array)), origin.text() + " is out of bounds");
    }
    List<Expr> subscripts = row.then(index).subscripts();
    builder.tallies.note(mode);
    return new Access(mode, builder.guard, memory(row, element), subscripts, value, origin);
  }

  /** The route to a reference that is on a path or is known at entry. */
  Route route(Expr reference) {
    if (isOnPath(reference)) {
      Route holder = route(reference.operand(0));
      return reference.nodeKind() instanceof NodeKind.Field field
          ? holder.then(field.member())
          : holder.then(reference.operand(1));
    }
    builder.requireKnown(reference);
    // The contents of a buffer would be taken for the buffer itself, which has its name already.
    boolean isNamed = reference.nodeKind() instanceof NodeKind.Contents;
    Expr root = isNamed ? reference : builder.world.firstName(reference);
    Expr position = builder.prunedPaths.parents.get(root);
    return position != null && position.nodeKind() instanceof NodeKind.Position node
        ? route(position.operand(0)).then(node.path(), position)
        : new Route(root, AccessPath.EMPTY, List.of());
  }

  /** If the rows differ in length or may be null, the kernel loads the length from a table. */
  private Expr length(Route row) {
    if (isRegular(row)) {
      return row.describe(new NodeKind.Extent(row.path()), Kind.INT);
    }
    Memory table =
        new Memory(
            row.root().toString() + row.path() + ".length",
            new Layout.Lengths(row.root(), row.path()),
            row.path().extents(row.root()));
    Expr length = builder.load(table, row.subscripts(), table.name());
    builder.lengths.noteLongest(length, row.describe(new NodeKind.Extent(row.path()), Kind.INT));
    return length;
  }

  private boolean isRegular(Route row) {
    // Asking for the class makes it an assumption, which is checked before the path is followed.
    builder.world.classOf(row.root());
    return builder.holds(row.describe(new NodeKind.Regular(row.path()), Kind.BOOL), true);
  }

  /** The type at the end of a route. It is empty if only a running program could tell. */
  private Optional<String> descriptor(Route route) {
    Optional<String> type = builder.world.classOf(route.root()).map(NodeKind.ClassRef::name);
    for (AccessPath.Step step : route.path().steps()) {
      type =
          step instanceof AccessPath.Field field
              ? Optional.of(field.member().descriptor())
              : type.map(array -> array.startsWith("[") ? array.substring(1) : array);
    }
    if (type.isEmpty() || type.get().startsWith("[") || route.path().length() == 0) {
      return type;
    }
    // Generic code declares its arrays as objects.
    List<NodeKind.ClassRef> classes = builder.classes.at(route);
    return classes.size() == 1 ? Optional.of(classes.get(0).name()) : type;
  }

  private Memory memory(Route row, Element named) {
    // One instruction serves both bytes and booleans.
    boolean ofBooleans = named == Element.BYTE && descriptor(row).equals(Optional.of("[Z"));
    AccessPath path = row.path().subscript();
    Layout layout = Layout.ofProgram(row.root(), path, ofBooleans ? Element.BOOLEAN : named);
    String name = row.root() + (path.hasFields() ? row.path().toString() : "");
    return programArrays.computeIfAbsent(
        layout, key -> new Memory(name, key, path.extents(row.root())));
  }
}
