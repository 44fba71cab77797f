package dev.updraft.live;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Hands out the same snapshot while a matrix keeps its rows. Keeps no matrix alive. */
public final class RowsCache {
  private static final int KEPT = 16;

  private final Deque<WeakReference<Rows>> recent = new ArrayDeque<>();

  Rows of(Object root) {
    Rows rows = find(root);
    if (rows == null || !rows.isCurrent()) {
      rows = new Rows(root);
      add(rows);
    }
    return rows;
  }

  private synchronized @Nullable Rows find(Object root) {
    for (WeakReference<Rows> reference : recent) {
      Rows rows = reference.get();
      if (rows != null && rows.isOf(root)) {
        return rows;
      }
    }
    return null;
  }

  private synchronized void add(Rows rows) {
    recent.addFirst(new WeakReference<>(rows));
    if (recent.size() > KEPT) {
      recent.removeLast();
    }
  }
}
