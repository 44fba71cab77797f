package dev.updraft.schedule;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * A kernel that computes each cell of one grid from the cells around it in another, as in
 *
 * <pre>{@code
 * b[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + rhs[i * n + j];
 * }</pre>
 *
 * The grids have one to three dimensions. Which cells it stores to does not depend on data.
 *
 * @param cell the index that a point stores to
 * @param centre the index in {@code from} that has the same subscripts
 * @param neighbours where each load from {@code from} lies, by the variable that it defines
 */
public record Stencil(
    Kernel kernel, Memory from, Memory to, Expr cell, Expr centre, Map<Expr, Offset> neighbours) {
  private static final int FARTHEST = 2;
  private static final int FARTHEST_IN_A_LINE = 8;

  /** So many columns, rows and planes away from the centre. */
  record Offset(int columns, int rows, int planes) {}

  /** The kernel must not fault, and must have no masks. */
  static Optional<Stencil> of(Kernel kernel) {
    List<Access> accesses = Statements.all(kernel.body(), Access.class);
    List<Access> stores = accesses.stream().filter(access -> !access.isLoad()).toList();
    if (kernel.axes().size() > 3
        || !kernel.axes().stream().allMatch(axis -> axis.count().isKnownAtEntry())
        || !kernel.sums().isEmpty()
        || !accesses.equals(kernel.body())
        || stores.isEmpty()) {
      return Optional.empty();
    }
    Access store = stores.get(0);
    boolean oneCell =
        accesses.stream()
            .allMatch(
                access ->
                    access.isLoad()
                        ? !access.memory().equals(store.memory())
                        : access.mode() == Access.Mode.STORE && access.sameElement(store));
    if (!oneCell
        || store.memory().storage() != Memory.Storage.HOST
        || accesses.stream()
            .anyMatch(access -> access.memory().flatten(access.subscripts()).kind() != Kind.INT)) {
      return Optional.empty();
    }
    return accesses.stream()
        .map(Access::memory)
        .distinct()
        .filter(memory -> isLike(memory, store.memory()))
        .flatMap(memory -> reading(kernel, memory, store).stream())
        .max(Comparator.comparingInt(stencil -> stencil.neighbours().size()));
  }

  private static boolean isLike(Memory from, Memory to) {
    return !from.equals(to)
        && from.storage() == to.storage()
        && from.element() == to.element()
        && from.extents().size() == to.extents().size();
  }

  private static Optional<Stencil> reading(Kernel kernel, Memory from, Access store) {
    Map<Expr, Offset> neighbours = new LinkedHashMap<>();
    Expr cell = store.memory().flatten(store.subscripts());
    Stencil stencil =
        new Stencil(
            kernel, from, store.memory(), cell, from.flatten(store.subscripts()), neighbours);
    if (!stencil.isGrid(stencil.cell()) || !stencil.isGrid(stencil.centre())) {
      return Optional.empty();
    }
    BitSet loaded = new BitSet();
    for (Access access : Statements.all(kernel.body(), Access.class)) {
      if (access.memory().equals(from)) {
        Optional<Offset> offset = stencil.offset(from.flatten(access.subscripts()));
        if (offset.isEmpty()) {
          return Optional.empty();
        }
        neighbours.put(access.value(), offset.get());
      } else if (access.guard().usesAny(loaded)
          || access.subscripts().stream().anyMatch(subscript -> subscript.usesAny(loaded))) {
        return Optional.empty();
      }
      access.results().forEach(value -> value.addVariablesTo(loaded));
    }
    return Optional.of(stencil);
  }

  /** Whether it only copies each cell that it stores to. */
  public boolean isCopy() {
    return Statements.all(kernel.body(), Access.class).stream()
        .allMatch(
            access ->
                access.isLoad() || new Offset(0, 0, 0).equals(neighbours.get(access.value())));
  }

  /** Whether the grids have one dimension. There is then no {@link #down} and no {@link #pitch}. */
  boolean isLine() {
    return kernel.axes().size() == 1;
  }

  /** Whether they have three. Only then is there a {@link #deep} and a {@link #planePitch}. */
  boolean isVolume() {
    return kernel.axes().size() == 3;
  }

  /**
   * Gives the code of one point to a kernel that keeps the grids elsewhere.
   *
   * @param point the point's counters. It receives the values of the loads
   * @param neighbour the value of the input grid at a distance from the point
   * @param otherLoad takes each load from another array
   * @param store takes the guard and the value of each store
   */
  void expand(
      Substitution point,
      Expr isPoint,
      Function<Offset, Expr> neighbour,
      Consumer<Statement> otherLoad,
      BiConsumer<Expr, Expr> store) {
    for (Access access : Statements.all(kernel.body(), Access.class)) {
      Offset offset = access.isLoad() ? neighbours.get(access.value()) : null;
      Expr guard = isPoint.and(point.apply(access.guard()));
      if (offset != null) {
        point.put(access.value(), neighbour.apply(offset));
      } else if (access.isLoad()) {
        point.put(access.value(), cell.pool().variable(access.value().kind()));
        otherLoad.accept(access.map(point).guardedBy(guard));
      } else {
        store.accept(guard, point.apply(access.value()));
      }
    }
  }

  /** The condition under which a point stores its cell. */
  Expr stores() {
    Expr stored = cell.pool().truth(false);
    for (Statement statement : kernel.body()) {
      stored = statement.results().isEmpty() ? stored.or(statement.guard()) : stored;
    }
    return stored;
  }

  Loop across() {
    return kernel.axes().get(0);
  }

  Loop down() {
    return kernel.axes().get(1);
  }

  Loop deep() {
    return kernel.axes().get(2);
  }

  /** How much {@link #cell} or {@link #centre} grows from one plane to the next. */
  Expr planePitch(Expr index) {
    return Polynomial.stride(index, deep().counter());
  }

  /** How much it grows from one row to the next. */
  Expr pitch(Expr index) {
    return Polynomial.stride(index, down().counter());
  }

  /** The value of {@link #cell} or {@link #centre} at the first point. */
  Expr origin(Expr index) {
    Substitution first = new Substitution();
    kernel.axes().forEach(axis -> first.put(axis.counter(), index.like(0)));
    return first.apply(index);
  }

  /** The farthest that a load lies from the centre, in one direction. */
  int radius(ToIntFunction<Offset> direction) {
    return neighbours.values().stream().mapToInt(direction).map(Math::abs).max().orElse(0);
  }

  private boolean isGrid(Expr index) {
    Expr regular = origin(index).plus(across().counter());
    boolean isKnown = origin(index).isKnownAtEntry();
    for (Loop axis : kernel.axes().subList(1, kernel.axes().size())) {
      Expr stride = Polynomial.stride(index, axis.counter());
      regular = regular.plus(axis.counter().times(stride));
      isKnown &= stride.isKnownAtEntry();
    }
    return isKnown && Polynomial.difference(index, regular).is(0);
  }

  private Optional<Offset> offset(Expr index) {
    int mostRows = isLine() ? 0 : FARTHEST;
    int mostPlanes = isVolume() ? FARTHEST : 0;
    for (int planes = -mostPlanes; planes <= mostPlanes; planes++) {
      Expr inPlane =
          planes == 0 ? centre : centre.plus(planePitch(centre).times(centre.like(planes)));
      for (int rows = -mostRows; rows <= mostRows; rows++) {
        Expr inRow = rows == 0 ? inPlane : inPlane.plus(pitch(centre).times(centre.like(rows)));
        Expr columns = Polynomial.difference(index, inRow);
        if (columns.isConstant()
            && Math.abs(columns.bits()) <= (isLine() ? FARTHEST_IN_A_LINE : FARTHEST)) {
          return Optional.of(new Offset((int) columns.bits(), rows, planes));
        }
      }
    }
    return Optional.empty();
  }
}
