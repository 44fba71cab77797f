package dev.updraft.weaving.hooks;

import dev.updraft.residency.scope.Scope;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Escape analysis at run time. It tracks the arrays that a region has allocated and that only its
 * own frames have seen. Every instruction that could let one escape has a guard, which takes it off
 * this list. Such an array needs no upload while it is all zeros, stays on the device across
 * unknown calls, and dies with its frame without a download.
 *
 * <p>The arrays are registered with the scope only before a launch, so a region that offloads
 * nothing pays little. The rows of a matrix are not listed, so whatever happens to any array of the
 * row's type is assumed to have happened to a row.
 */
final class FreshArrays {
  /** Smaller arrays cost less to copy than to track. */
  static final int FEWEST_ELEMENTS = 256;

  private static final int MOST_TRACKED = 16;

  private static final int MOST_RETIRED = 1024;

  private final List<Fresh> arrays = new ArrayList<>();

  /**
   * Flat arrays that newer ones have pushed off the list, as in a loop that allocates one for each
   * step. The scope tracks whether they escape. They are kept here only so that they can be
   * discarded when their frame ends.
   */
  private final Deque<Fresh> retired = new ArrayDeque<>(0);

  private boolean anyRetired;

  private static final class Fresh extends WeakReference<Object> {
    final @Nullable Class<?> rowType;
    RegionFrame frame;
    boolean zero;
    boolean registered;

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

  boolean anyRegistered() {
    for (Fresh fresh : arrays) {
      if (fresh.registered) {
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
    if (arrays.size() == MOST_TRACKED) {
      retireOldest(scope);
    }
    arrays.add(new Fresh(array, zero, frame));
  }

  void registerWith(Scope scope) {
    for (Fresh fresh : arrays) {
      Object array = fresh.get();
      if (array != null && !fresh.registered) {
        fresh.registered = true;
        if (fresh.zero) {
          scope.allocations().allocated(array, true);
        } else {
          scope.allocations().confine(array);
        }
      }
    }
  }

  /**
   * Records a store to an array, and returns whether the scope may still believe that it is all
   * zeros.
   */
  boolean written(Object array) {
    boolean registeredAsZero = false;
    for (int i = 0; i < arrays.size(); i++) {
      Fresh fresh = arrays.get(i);
      if (fresh.zero && (fresh.refersTo(array) || fresh.mayHaveRow(array))) {
        registeredAsZero |= fresh.registered;
        fresh.zero = fresh.registered;
      }
    }
    return registeredAsZero;
  }

  void escape(Object array, @Nullable Scope scope) {
    for (int i = arrays.size() - 1; i >= 0; i--) {
      if (arrays.get(i).refersTo(array) || arrays.get(i).mayHaveRow(array)) {
        release(i, scope);
      }
    }
  }

  /** Stops tracking an array that has been stored in a field which only guarded code reads. */
  void handOver(Object array, @Nullable Scope scope) {
    for (int i = arrays.size() - 1; i >= 0; i--) {
      if (arrays.get(i).refersTo(array)) {
        release(i, scope);
      }
    }
  }

  void releaseAll(@Nullable Scope scope) {
    if (anyRetired && scope != null) {
      scope.allocations().allEscaped();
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
      scope.allocations().deadIfConfined(retired.removeLast().get());
    }
    for (int i = arrays.size() - 1; i >= 0; i--) {
      Fresh fresh = arrays.get(i);
      if (fresh.frame == frame) {
        arrays.remove(i);
        if (fresh.registered && scope != null) {
          scope.allocations().dead(fresh.get());
        }
      }
    }
  }

  private void retireOldest(@Nullable Scope scope) {
    Fresh oldest = arrays.get(0);
    if (!oldest.registered || oldest.rowType != null || scope == null) {
      release(0, scope);
      return;
    }
    if (retired.size() == MOST_RETIRED) {
      scope.allocations().escaped(retired.removeFirst().get());
    }
    scope.allocations().noLongerZero(oldest.get());
    retired.add(arrays.remove(0));
    anyRetired = true;
  }

  private void release(int index, @Nullable Scope scope) {
    Fresh fresh = arrays.remove(index);
    if (fresh.registered && scope != null) {
      scope.allocations().escaped(fresh.get());
    }
  }
}
