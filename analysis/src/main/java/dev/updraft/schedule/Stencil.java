package dev.updraft.schedule;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * A kernel that computes each cell of one grid from the cells around it in another, as in
 *
 * <pre>{@code
 * b[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + rhs[i * n + j];
 * }</pre>
 *
 * Which cells it stores to does not depend on data.
 *
 * @param cell the index that a point stores to
 * @param centre the index in {@code from} that has the same subscripts
 * @param neighbours where each load from {@code from} lies, by the variable that it defines
 */
public record Stencil(
    Kernel kernel, Memory from, Memory to, Expr cell, Expr centre, Map<Expr, Offset> neighbours) {
  private static final int FARTHEST = 2;

  /** So many columns and rows away from the centre. */
  record Offset(int columns, int rows) {}

  /** The kernel must not fault, and must have no masks. */
  static Optional<Stencil> of(Kernel kernel) {
    List<Access> accesses = Statements.all(kernel.body(), Access.class);
    List<Access> stores = accesses.stream().filter(access -> !access.isLoad()).toList();
    if (kernel.axes().size() != 2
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
    if (!oneCell || store.memory().storage() != Memory.Storage.HOST) {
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

  Loop across() {
    return kernel.axes().get(0);
  }

  Loop down() {
    return kernel.axes().get(1);
  }

  /** How much {@link #cell} or {@link #centre} grows from one row to the next. */
  Expr pitch(Expr index) {
    return Polynomial.stride(index, down().counter());
  }

  /** The value of {@link #cell} or {@link #centre} at the first point. */
  Expr origin(Expr index) {
    return new Substitution()
        .put(across().counter(), index.like(0))
        .put(down().counter(), index.like(0))
        .apply(index);
  }

  /** The farthest that a load lies from the centre, in columns or in rows. */
  int radius(ToIntFunction<Offset> direction) {
    return neighbours.values().stream().mapToInt(direction).map(Math::abs).max().orElse(0);
  }

  private boolean isGrid(Expr index) {
    Expr pitch = pitch(index);
    Expr regular = origin(index).plus(across().counter()).plus(down().counter().times(pitch));
    return origin(index).isKnownAtEntry()
        && pitch.isKnownAtEntry()
        && Polynomial.difference(index, regular).is(0);
  }

  private Optional<Offset> offset(Expr index) {
    for (int rows = -FARTHEST; rows <= FARTHEST; rows++) {
      Expr inRow = centre.plus(pitch(centre).times(centre.like(rows)));
      Expr columns = Polynomial.difference(index, inRow);
      if (columns.isConstant() && Math.abs(columns.bits()) <= FARTHEST) {
        return Optional.of(new Offset((int) columns.bits(), rows));
      }
    }
    return Optional.empty();
  }
}
