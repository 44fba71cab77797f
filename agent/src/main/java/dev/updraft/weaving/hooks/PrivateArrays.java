package dev.updraft.weaving.hooks;

import dev.updraft.residency.Promise;
import dev.updraft.residency.scope.Scope;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * The arrays under {@code private-state}. An array becomes private when it goes from its allocation
 * straight into a private field. It stops being private for good when it, or one of its rows,
 * escapes.
 */
final class PrivateArrays {
  private final Map<Object, WeakReference<Object>> matrixOfRow =
      Collections.synchronizedMap(new WeakHashMap<>());
  private volatile boolean anyMatrix;
  private volatile boolean withdrawn;

  void keep(Scope scope, Object array, String site) {
    if (array instanceof Object[] rows) {
      anyMatrix = true;
      WeakReference<Object> matrix = new WeakReference<>(array);
      for (Object row : rows) {
        matrixOfRow.put(row, matrix);
      }
    }
    scope.promises().keep(array, Promise.PRIVATE_STATE);
    // The flag is read after the array is kept, so that a withdrawal on another thread cannot miss
    // it.
    if (withdrawn) {
      scope.promises().revoke(array, site);
    }
  }

  void escape(Scope scope, Object array, String site) {
    scope.promises().revoke(array, site);
    WeakReference<Object> matrix = anyMatrix ? matrixOfRow.remove(array) : null;
    if (matrix != null) {
      scope.promises().revoke(matrix.get(), site);
    }
  }

  /** Stops keeping arrays, and returns whether this is the first such call. */
  boolean withdraw() {
    boolean first = !withdrawn;
    withdrawn = true;
    return first;
  }
}
