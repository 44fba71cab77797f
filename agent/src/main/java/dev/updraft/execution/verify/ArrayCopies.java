package dev.updraft.execution.verify;

import dev.updraft.ir.Element;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies of a loop's arrays that stand in for them. Arrays that are one stay one. */
final class ArrayCopies {
  private final Map<Object, Object> copies = new IdentityHashMap<>();
  private final List<ArrayUse> originals;
  private final List<ArrayUse> uses = new ArrayList<>();

  /** Copies the arrays that are written, and those of {@code also}. */
  ArrayCopies(List<ArrayUse> originals, @Nullable ArrayUse also) {
    this.originals = originals;
    for (ArrayUse use : originals) {
      HostArray array = use.array();
      ElementBits.forEachRun(
          array,
          use == also ? use.hull() : use.mayWrite(),
          (r, from, to) ->
              copies.computeIfAbsent(
                  key(array, r), key -> ElementBits.blank(key, array.element())));
    }
    for (ArrayUse use : originals) {
      HostArray shadow = shadow(use.array());
      copy(use.array(), shadow, use.copyIn().union(use.mayWrite()));
      uses.add(
          new ArrayUse(
              shadow, use.name(), use.copyIn(), use.mustWrite(), use.mayWrite(), use.guessed()));
    }
  }

  /** The loop's uses, of the copies. */
  List<ArrayUse> uses() {
    return uses;
  }

  /** Gives each element of a section a value that the original does not have. */
  void poison(int use, IndexSet section) {
    forEachElement(use, section, (original, copy) -> ~original);
  }

  /** Takes back {@link #poison} where nothing has been stored since. */
  void restore(int use, IndexSet section) {
    Element element = originals.get(use).array().element();
    long bits = element == Element.BOOLEAN ? 1 : -1L >>> (Long.SIZE - Byte.SIZE * element.bytes());
    forEachElement(
        use, section, (original, copy) -> ((original ^ copy) & bits) == bits ? original : copy);
  }

  /** The first written element that is not as in other arrays of the same loop. */
  Optional<Difference> differenceFrom(List<ArrayUse> expected, Tolerance tolerance) {
    Optional<Difference> first = Optional.empty();
    for (int i = 0; i < uses.size() && first.isEmpty(); i++) {
      ArrayUse use = uses.get(i);
      first =
          Difference.between(
              use.name(), expected.get(i).array(), use.array(), use.mayWrite(), tolerance);
    }
    return first;
  }

  /** The largest relative error of the written elements against other arrays of the same loop. */
  double errorAgainst(List<ArrayUse> expected) {
    double error = 0;
    for (int i = 0; i < uses.size(); i++) {
      ArrayUse use = uses.get(i);
      error =
          Math.max(error, Difference.error(expected.get(i).array(), use.array(), use.mayWrite()));
    }
    return error;
  }

  private void forEachElement(int use, IndexSet section, LongBinaryOperator change) {
    update(originals.get(use).array(), uses.get(use).array(), section, change);
  }

  private static void copy(HostArray from, HostArray to, IndexSet section) {
    update(from, to, section, (original, copy) -> original);
  }

  private static void update(
      HostArray from, HostArray to, IndexSet section, LongBinaryOperator change) {
    if (from == to) {
      return;
    }
    Element element = from.element();
    ElementBits.forEachRun(
        from,
        section,
        (r, start, end) -> {
          Object original = Objects.requireNonNull(from.row(r));
          Object copy = Objects.requireNonNull(to.row(r));
          for (int i = start; i < end && copy != original; i++) {
            ElementBits.set(
                copy,
                element,
                i,
                change.applyAsLong(
                    ElementBits.get(original, element, i), ElementBits.get(copy, element, i)));
          }
        });
  }

  private HostArray shadow(HostArray array) {
    if (!array.isRows()) {
      Object copy = copies.get(array.owner());
      return copy == null
          ? array
          : array.isDirect() ? HostArray.direct((Buffer) copy) : HostArray.flat(copy);
    }
    @Nullable Object[] rows = new Object[array.rowCount()];
    boolean changed = false;
    for (int r = 0; r < rows.length; r++) {
      rows[r] = copies.getOrDefault(array.row(r), array.row(r));
      changed |= rows[r] != array.row(r);
    }
    return changed ? HostArray.rows(rows, rows, array.pitch(), array.element()) : array;
  }

  private static Object key(HostArray array, int row) {
    return array.isRows() ? Objects.requireNonNull(array.row(row)) : array.owner();
  }
}
