package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Hands out the same snapshot while a matrix keeps its rows. Keeps no matrix alive. */
public final class RowSnapshotCache {
  private static final int KEPT = 16;

  private final Deque<WeakReference<RowSnapshot>> recent = new ArrayDeque<>();

  RowSnapshot of(Object root, int length, AccessPath path) {
    RowSnapshot rows = find(root, length, path);
    if (rows == null || !rows.isCurrent()) {
      rows = new RowSnapshot(root, length, path);
      add(rows);
    }
    return rows;
  }

  private synchronized @Nullable RowSnapshot find(Object root, int length, AccessPath path) {
    for (WeakReference<RowSnapshot> reference : recent) {
      RowSnapshot rows = reference.get();
      if (rows != null && rows.covers(root, length, path)) {
        return rows;
      }
    }
    return null;
  }

  private synchronized void add(RowSnapshot rows) {
    recent.addFirst(new WeakReference<>(rows));
    if (recent.size() > KEPT) {
      recent.removeLast();
    }
  }
}
