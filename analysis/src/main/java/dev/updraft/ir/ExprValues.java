package dev.updraft.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A number for each of some expressions. Every launch fills such a table, so it uses open
 * addressing and boxes nothing. Equal expressions are identical, so identity decides.
 */
public final class ExprValues {
  private static final int FIRST_CAPACITY = 128;

  /** Many tables stay empty or start as copies, so they share these until their first number. */
  private static final @Nullable Expr[] NO_KEYS = new Expr[1];

  private static final long[] NO_VALUES = new long[1];

  private @Nullable Expr[] keys = NO_KEYS;
  private long[] values = NO_VALUES;
  private int size;

  /** Whether its arrays are another table's, and must be copied before they change. */
  private boolean isShared;

  /** The slot of an expression, or -1. It holds until the next {@link #put}. */
  public int find(Expr key) {
    int slot = slotOf(key);
    return keys[slot] == null ? -1 : slot;
  }

  public long at(int slot) {
    return values[slot];
  }

  int size() {
    return size;
  }

  /** In no particular order, in a list that the caller may change. */
  public List<Expr> keys() {
    List<Expr> all = new ArrayList<>(size);
    for (Expr key : keys) {
      if (key != null) {
        all.add(key);
      }
    }
    return all;
  }

  public void put(Expr key, long value) {
    if (2 * size + 1 >= keys.length) {
      grow();
    } else if (isShared) {
      unshare();
    }
    int slot = slotOf(key);
    size += keys[slot] == null ? 1 : 0;
    keys[slot] = key;
    values[slot] = value;
  }

  public void putAll(ExprValues other) {
    if (size == 0) {
      long[] copied = other.values.clone();
      keys = other.keys.clone();
      values = copied;
      size = other.size;
      isShared = false;
    } else {
      putAll(other.keys, other.values);
    }
  }

  /** Replaces its numbers by those of a table that will never change again. */
  public void share(ExprValues other) {
    keys = other.keys;
    values = other.values;
    size = other.size;
    isShared = true;
  }

  private void unshare() {
    long[] copied = values.clone();
    keys = keys.clone();
    values = copied;
    isShared = false;
  }

  void clear() {
    if (isShared) {
      unshare();
    }
    Arrays.fill(keys, null);
    size = 0;
  }

  private void putAll(@Nullable Expr[] moreKeys, long[] moreValues) {
    for (int i = 0; i < moreKeys.length; i++) {
      Expr key = moreKeys[i];
      if (key != null) {
        put(key, moreValues[i]);
      }
    }
  }

  /** The table is unchanged if the heap has no room for a larger one. */
  private void grow() {
    @Nullable Expr[] oldKeys = keys;
    long[] oldValues = values;
    long[] larger = new long[Math.max(FIRST_CAPACITY, 2 * oldKeys.length)];
    keys = new Expr[larger.length];
    values = larger;
    size = 0;
    isShared = false;
    putAll(oldKeys, oldValues);
  }

  /** Ids start at 0 in every pool, so they are spread to keep two pools from clustering. */
  @SuppressWarnings("ReferenceEquality")
  private int slotOf(Expr key) {
    int mask = keys.length - 1;
    int slot = (key.id() * 0x9E3779B9 >>> 8) & mask;
    while (keys[slot] != null && keys[slot] != key) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
