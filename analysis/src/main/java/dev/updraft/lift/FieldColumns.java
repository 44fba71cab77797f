package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Primitive fields of objects on a path, such as {@code bodies[i].x}. Each field is a memory with
 * an element for each object. That is right only while no field that is stored to can be reached in
 * two ways, which {@link #findAliases} settles at entry.
 */
final class FieldColumns {
  /** A field of the objects at the end of a route. */
  record Column(Route holders, NodeKind.Member field) {}

  /** A field of an object that is known at entry. */
  record Single(Expr holder, NodeKind.Member field) {}

  private final NestBuilder builder;
  private final Map<Column, Memory> memories = new LinkedHashMap<>();
  private final Set<Column> written = new HashSet<>();

  FieldColumns(NestBuilder builder) {
    this.builder = builder;
  }

  List<Memory> memories() {
    return List.copyOf(memories.values());
  }

  /** The route to an object whose field lies in a column, or null if the field is a scalar. */
  @Nullable Route routeTo(Expr holder, NodeKind.Member field) {
    if (field.kind() == Kind.REF || field.isVolatile()) {
      return null;
    }
    if (ArrayAccesses.isOnPath(holder)) {
      if (field.kind() == Kind.INT) {
        // It may be a stride or a bound, which a proof can use only if it is known at entry.
        builder.unrolling.consider(holder);
      }
      builder.objects.checkNotNull(holder);
      return builder.arrays.route(holder);
    }
    builder.requireKnown(holder);
    Single single = new Single(holder, field);
    builder.prunedPaths.singleFields.add(single);
    return builder.prunedPaths.inColumns.get(single);
  }

  Expr load(Expr holder, Route route, NodeKind.Member field) {
    return builder.load(memory(route, field), route.subscripts(), holder + "." + field.name());
  }

  void store(Expr holder, Route route, NodeKind.Member field, Expr value) {
    if (field.isFinal()) {
      throw builder.refuse(Refusal.FIELD_STORE, "it stores to the field " + field.name());
    }
    written.add(new Column(route.all(), field));
    builder.store(memory(route, field), route.subscripts(), value, holder + "." + field.name());
  }

  /**
   * Refuses if a field that is stored to lies in two columns, or twice in one. Records the objects
   * known at entry whose fields lie in a column, and says whether any of them is new.
   */
  boolean findAliases() {
    int known = builder.prunedPaths.inColumns.size();
    for (Column column : memories.keySet()) {
      if (written.contains(column)) {
        requireUnshared(column);
      }
      if (written.contains(column) || builder.prunedPaths.changedFields.contains(column.field())) {
        findSingles(column);
      }
    }
    return builder.prunedPaths.inColumns.size() > known;
  }

  private void requireUnshared(Column column) {
    Route holders = column.holders();
    for (Column other : memories.keySet()) {
      if (other.field().equals(column.field())
          && builder.holds(
              other.equals(column) ? holders.repeats() : holders.shares(other.holders()), false)) {
        throw new Refused(
            Refusal.SHARED_ROWS,
            "an object of "
                + holders.name()
                + (other.equals(column) ? " occurs twice" : " is in " + other.holders().name())
                + ", and its field "
                + column.field().name()
                + " is stored to");
      }
    }
  }

  private void findSingles(Column column) {
    Route holders = column.holders();
    for (Single single : builder.prunedPaths.singleFields) {
      if (single.field().equals(column.field())) {
        List<Expr> indices = holders.indicesOf(single.holder());
        if (!builder.holds(indices.get(0).below(builder.pool.integer(0)), true)) {
          builder.prunedPaths.inColumns.putIfAbsent(
              single, new Route(holders.root(), holders.path(), indices));
        }
      }
    }
  }

  private Memory memory(Route holders, NodeKind.Member field) {
    Column column = new Column(holders.all(), field);
    Memory memory = memories.get(column);
    if (memory == null) {
      Route route = holders.then(field);
      Element element = Element.ofDescriptor(field.descriptor().charAt(0));
      memory =
          new Memory(
              route.name(),
              new Layout.ObjectFields(route.root(), route.path(), element),
              route.extents());
      memories.put(column, memory);
    }
    return memory;
  }
}
