package dev.updraft.weaving.hooks;

import dev.updraft.residency.Scope;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Escape analysis as the program runs: the arrays that a region has made and that only its frames
 * have seen. Every instruction that could pass one on has a guard, which takes it off this list.
 * Such an array needs no upload while it is all zeros, outlasts unknown calls, and dies with its
 * frame without a download.
 *
 * <p>The scope hears of them only before a launch, so a region that offloads nothing pays little.
 * Rows are not listed: whatever happens to an array of a row's type may have happened to a row.
 */
final class FreshArrays {
  /** Smaller arrays cost less to copy than to follow. */
  static final int FEWEST_ELEMENTS = 256;

  private static final int MOST = 16;

  private static final int MOST_RETIRED = 1024;

  private final List<Fresh> arrays = new ArrayList<>();

  /**
   * Flat arrays that newer ones have pushed off the list, as in a loop that makes one for each
   * step. Whether they have escaped is left to the scope. They are here only to die with a frame.
   */
  private final Deque<Fresh> retired = new ArrayDeque<>(0);

  private boolean anyRetired;

  private static final class Fresh extends WeakReference<Object> {
    final @Nullable Class<?> rowType;
    RegionFrame frame;
    boolean zero;
    boolean told;

    Fresh(Object array, boolean zero, RegionFrame frame) {
      super(array);
      this.rowType = array instanceof Object[] ? array.getClass().getComponentType() : null;
      this.zero = zero;
      this.frame = frame;
    }

    boolean mayHaveRow(Object array) {
      return rowType == array.getClass();
    }
  }

  boolean isEmpty() {
    return arrays.isEmpty();
  }

  boolean anyTold() {
    for (Fresh fresh : arrays) {
      if (fresh.told) {
        return true;
      }
    }
    return false;
  }

  boolean contains(Object array) {
    for (Fresh fresh : arrays) {
      if (fresh.refersTo(array)) {
        return true;
      }
    }
    return false;
  }

  void add(Object array, boolean zero, RegionFrame frame, @Nullable Scope scope) {
    arrays.removeIf(fresh -> fresh.refersTo(null));
    if (arrays.size() == MOST) {
      retireOldest(scope);
    }
    arrays.add(new Fresh(array, zero, frame));
  }

  void tell(Scope scope) {
    for (Fresh fresh : arrays) {
      Object array = fresh.get();
      if (array != null && !fresh.told) {
        fresh.told = true;
        if (fresh.zero) {
          scope.allocated(array, true);
        } else {
          scope.confine(array);
        }
      }
    }
  }

  /** Whether the scope may still take the array for all zeros. */
  boolean written(Object array) {
    boolean toldZero = false;
    for (int i = 0; i < arrays.size(); i++) {
      Fresh fresh = arrays.get(i);
      if (fresh.zero && (fresh.refersTo(array) || fresh.mayHaveRow(array))) {
        toldZero |= fresh.told;
        fresh.zero = fresh.told;
      }
    }
    return toldZero;
  }

  void escape(Object array, @Nullable Scope scope) {
    for (int i = arrays.size() - 1; i >= 0; i--) {
      if (arrays.get(i).refersTo(array) || arrays.get(i).mayHaveRow(array)) {
        release(i, scope);
      }
    }
  }

  /** The array now belongs to a field that only guarded code reads. */
  void handOver(Object array, @Nullable Scope scope) {
    for (int i = arrays.size() - 1; i >= 0; i--) {
      if (arrays.get(i).refersTo(array)) {
        release(i, scope);
      }
    }
  }

  void releaseAll(@Nullable Scope scope) {
    if (anyRetired && scope != null) {
      scope.allEscaped();
      retired.clear();
      anyRetired = false;
    }
    for (int i = arrays.size() - 1; i >= 0; i--) {
      release(i, scope);
    }
  }

  void passBack(Object array, RegionFrame from, RegionFrame to, @Nullable Scope scope) {
    for (Iterator<Fresh> newest = retired.descendingIterator(); newest.hasNext(); ) {
      Fresh fresh = newest.next();
      if (fresh.frame != from) {
        break;
      } else if (fresh.refersTo(array)) {
        newest.remove();
      }
    }
    for (int i = arrays.size() - 1; i >= 0; i--) {
      Fresh fresh = arrays.get(i);
      if (fresh.frame == from && fresh.refersTo(array)) {
        fresh.frame = to;
      } else if (fresh.frame == from && fresh.mayHaveRow(array)) {
        release(i, scope);
      }
    }
  }

  void discardDead(RegionFrame frame, @Nullable Scope scope) {
    while (scope != null && !retired.isEmpty() && retired.getLast().frame == frame) {
      scope.deadIfConfined(retired.removeLast().get());
    }
    for (int i = arrays.size() - 1; i >= 0; i--) {
      Fresh fresh = arrays.get(i);
      if (fresh.frame == frame) {
        arrays.remove(i);
        if (fresh.told && scope != null) {
          scope.dead(fresh.get());
        }
      }
    }
  }

  private void retireOldest(@Nullable Scope scope) {
    Fresh oldest = arrays.get(0);
    if (!oldest.told || oldest.rowType != null || scope == null) {
      release(0, scope);
      return;
    }
    if (retired.size() == MOST_RETIRED) {
      scope.escaped(retired.removeFirst().get());
    }
    scope.noLongerBlank(oldest.get());
    retired.add(arrays.remove(0));
    anyRetired = true;
  }

  private void release(int index, @Nullable Scope scope) {
    Fresh fresh = arrays.remove(index);
    if (fresh.told && scope != null) {
      scope.escaped(fresh.get());
    }
  }
}
