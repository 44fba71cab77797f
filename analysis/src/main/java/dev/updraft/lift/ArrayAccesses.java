package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns array instructions into accesses. A row that differs between iterations, as in {@code
 * m[i][j]}, is never a value of its own: it is the first subscript of an access to {@code m}.
 */
final class ArrayAccesses {
  private static final int LARGEST_PRIVATE = 1024;

  /** An array that is known at entry, and the subscripts that lead from it to another. */
  private record Route(Expr root, List<Expr> subscripts) {
    Route then(Expr subscript) {
      List<Expr> longer = new ArrayList<>(subscripts);
      longer.add(subscript);
      return new Route(root, List.copyOf(longer));
    }
  }

  private final NestBuilder builder;
  private final Map<Expr, Memory> byRoot = new LinkedHashMap<>();

  ArrayAccesses(NestBuilder builder) {
    this.builder = builder;
  }

  List<Memory> ofTheProgram() {
    return byRoot.values().stream().filter(one -> one.storage() == Memory.Storage.HOST).toList();
  }

  Expr allocate(Element element, Expr length) {
    long size = length.isConstant() ? length.bits() : -1;
    if (!length.isConstant() && length.isKnownAtEntry()) {
      size = builder.world.value(length).orElse(1);
    }
    if (size < 0 || size > LARGEST_PRIVATE) {
      throw builder.refuse(
          Refusal.ALLOCATION,
          "it makes an array whose length varies or is over " + LARGEST_PRIVATE + ": " + length);
    }
    Expr array = builder.pool.variable(Kind.REF);
    Memory memory =
        new Memory("new", Memory.Storage.PRIVATE, array, element, List.of(length.like(size)));
    byRoot.put(array, memory);
    builder.body.add(new Clear(builder.guard, memory));
    return array;
  }

  Expr length(Expr reference) {
    return builder.withEach(
        reference,
        array -> {
          if (array.isVariable()) {
            return privateMemory(array).extents().get(0);
          }
          if (array.isKnownAtEntry()) {
            builder.requireKnown(array);
            return builder.pool.extent(array, 0);
          }
          Expr length = length(route(array));
          if (length.isVariable()) {
            builder.throwsIf(length.below(length.like(0)), array + " is null");
          }
          return length;
        });
  }

  Expr isNull(Expr row) {
    Expr length = length(route(row));
    return length.isVariable() ? length.below(length.like(0)) : builder.pool.truth(false);
  }

  /** An element of an array of references. */
  Expr item(Expr reference, Expr index) {
    return builder.withEach(
        reference,
        array -> {
          Expr item = builder.pool.item(Kind.REF, array, index);
          builder.throwsIf(index.outside(length(array)), item + " is out of bounds");
          return item;
        });
  }

  Expr load(Expr reference, Expr index, Element element, FrameState frame) {
    return builder.withEach(
        reference,
        array -> {
          Expr value = builder.pool.variable(element.kind());
          Access access = access(Access.Mode.LOAD, array, index, element, value);
          Optional<FrameState.Cell> cell = builder.places.of(access);
          if (cell.isPresent()) {
            return Objects.requireNonNull(frame.cells.get(cell.get()));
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
              .places
              .of(access)
              .ifPresentOrElse(
                  cell -> frame.store(cell, builder.guard.given(outer), stored),
                  () -> builder.body.add(access.withValue(stored)));
          return array;
        });
  }

  /** The element type of an array of primitives; empty if no program is running. */
  Optional<Element> element(Expr array) {
    if (array.isVariable()) {
      return Optional.of(privateMemory(array).element());
    }
    Route route = route(array);
    Optional<String> name = builder.world.classOf(route.root()).map(NodeKind.ClassRef::name);
    if (name.isPresent() && name.get().length() != route.subscripts().size() + 2) {
      throw builder.refuse(Refusal.OBJECTS, array + " is no array of primitives");
    }
    return name.map(type -> Element.ofDescriptor(type.charAt(type.length() - 1)));
  }

  /** Where two arrays are the same. */
  Expr same(Expr left, Expr right) {
    if (left.isVariable() || right.isVariable()) {
      return builder.pool.truth(left.equals(right));
    }
    Route a = route(left);
    Route b = route(right);
    Expr same = builder.pool.truth(a.root().equals(b.root()));
    for (int i = 0; i < a.subscripts().size() && !same.isFalse(); i++) {
      same = same.and(a.subscripts().get(i).equalTo(b.subscripts().get(i)));
    }
    return same;
  }

  /** Notes each array that is a row of another, and says whether any was news. */
  boolean learnParents() {
    int known = builder.prunedPaths.parents.size();
    for (Memory parent : ofTheProgram()) {
      for (Memory child : ofTheProgram()) {
        if (child.element() == parent.element()
            && child.extents().size() + 1 == parent.extents().size()
            && !builder.holds(
                position(parent.root(), child.root()).below(builder.pool.integer(0)), true)) {
          builder.prunedPaths.parents.put(child.root(), parent.root());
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
    Origin origin = new Origin(array + "[" + index + "]", builder.place);
    if (array.isVariable()) {
      return new Access(mode, builder.guard, privateMemory(array), List.of(index), value, origin);
    }
    Route row = route(array);
    if (!row.subscripts().isEmpty() && !isRegular(row.root(), row.subscripts().size())) {
      builder.throwsIf(index.outside(length(array)), origin.text() + " is out of bounds");
    }
    Route whole = row.then(index);
    Memory memory = memory(whole.root(), whole.subscripts().size(), element);
    return new Access(mode, builder.guard, memory, whole.subscripts(), value, origin);
  }

  private Memory privateMemory(Expr array) {
    Memory memory = byRoot.get(array);
    if (memory == null) {
      throw builder.refuse(Refusal.OBJECTS, array + " is another array in each iteration");
    }
    return memory;
  }

  private Route route(Expr array) {
    if (!array.isKnownAtEntry() && array.nodeKind() instanceof NodeKind.Item) {
      return route(array.operand(0)).then(array.operand(1));
    }
    builder.requireKnown(array);
    Expr root = builder.world.firstName(array);
    Expr parent = builder.prunedPaths.parents.get(root);
    return parent == null ? new Route(root, List.of()) : route(parent).then(position(parent, root));
  }

  private Expr position(Expr parent, Expr child) {
    return builder.pool.make(new NodeKind.Position(), Kind.INT, List.of(parent, child));
  }

  /** Of rows that differ in length or may be null, the kernel gets a table. */
  private Expr length(Route row) {
    int level = row.subscripts().size();
    if (isRegular(row.root(), level)) {
      return builder.pool.extent(row.root(), level);
    }
    Memory table =
        new Memory(
            row.root() + "[].length",
            Memory.Storage.LENGTHS,
            row.root(),
            Element.INT,
            extents(row.root(), level));
    Expr length = builder.pool.variable(Kind.INT);
    Origin origin = new Origin(table.name(), builder.place);
    builder.body.add(
        new Access(Access.Mode.LOAD, builder.guard, table, row.subscripts(), length, origin));
    return length;
  }

  private boolean isRegular(Expr root, int level) {
    Optional<NodeKind.ClassRef> type = builder.world.classOf(root);
    if (type.isPresent() && !type.get().name().startsWith("[".repeat(level + 1))) {
      throw builder.refuse(Refusal.OBJECTS, root + " is an array of objects");
    }
    return builder.holds(
        builder.pool.make(new NodeKind.Regular(level), Kind.BOOL, List.of(root)), true);
  }

  private List<Expr> extents(Expr root, int depth) {
    return IntStream.range(0, depth).mapToObj(level -> builder.pool.extent(root, level)).toList();
  }

  private Memory memory(Expr root, int depth, Element named) {
    Element element = named;
    // One instruction serves bytes and booleans.
    if (named == Element.BYTE
        && builder.world.classOf(root).filter(type -> type.name().endsWith("[Z")).isPresent()) {
      element = Element.BOOLEAN;
    }
    Memory memory =
        new Memory(root.toString(), Memory.Storage.HOST, root, element, extents(root, depth));
    return Objects.requireNonNullElse(byRoot.putIfAbsent(root, memory), memory);
  }
}
