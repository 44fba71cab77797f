package dev.updraft.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table keyed by identity that keeps no key alive. One thread at a time may change it, while any
 * others look keys up without a lock and without allocating.
 */
public final class IdentityTable<E extends IdentityTable.Entry> {
  /** What the table knows about one object. */
  public abstract static class Entry extends WeakReference<Object> {
    private final int hash;

    protected Entry(Object key, @Nullable ReferenceQueue<Object> collected) {
      super(key, collected);
      hash = hashOf(key);
    }

    /** Called some time after the key has been collected. */
    public abstract void collected();
  }

  /**
   * Open addressing. A slot whose hash is 0 has never been used and ends a search; one that has a
   * hash and no entry has been vacated. A search compares hashes, and so reads few entries.
   */
  private static final class Slots {
    private static final VarHandle ENTRY = MethodHandles.arrayElementVarHandle(Entry[].class);

    static {
      // Linking the handle's call takes heap, which may be full when a key is first found.
      var unused = new Slots(1).get(0);
    }

    final int[] hashes;
    private final @Nullable Entry[] entries;
    int used;

    Slots(int length) {
      hashes = new int[length];
      entries = new Entry[length];
    }

    @Nullable Entry get(int slot) {
      return (Entry) ENTRY.getAcquire(entries, slot);
    }

    int first(int hash) {
      return hash & (hashes.length - 1);
    }

    int next(int slot) {
      return (slot + 1) & (hashes.length - 1);
    }

    void put(Entry entry, int hash) {
      int slot = first(hash);
      while (hashes[slot] != 0) {
        slot = next(slot);
      }
      hashes[slot] = hash;
      ENTRY.setRelease(entries, slot, entry);
      used++;
    }

    void vacate(int slot) {
      entries[slot] = null;
    }
  }

  private static final int FEWEST_SLOTS = 16;

  private volatile @Nullable Slots slots;

  /**
   * The size is not volatile, because an entry matters to a reading thread only once other
   * synchronisation has ordered that thread after the writer.
   */
  private int size;

  public boolean isEmpty() {
    return size == 0;
  }

  @SuppressWarnings("unchecked") // Only add() puts entries in.
  public @Nullable E find(@Nullable Object key) {
    Slots all = slots;
    if (key == null || all == null) {
      return null;
    }
    int hash = hashOf(key);
    for (int slot = all.first(hash); all.hashes[slot] != 0; slot = all.next(slot)) {
      Entry entry = all.hashes[slot] == hash ? all.get(slot) : null;
      if (entry != null && entry.refersTo(key)) {
        return (E) entry;
      }
    }
    return null;
  }

  /** Adds an entry whose key has none. */
  public void add(E entry) {
    reserve(1).put(entry, ((Entry) entry).hash);
    size++;
  }

  /** Makes room for {@code more} further entries. */
  public void expect(int more) {
    reserve(more);
  }

  /** Removes an entry, if it is there. */
  public void remove(E entry) {
    Slots all = slots;
    if (all == null) {
      return;
    }
    int hash = ((Entry) entry).hash;
    for (int slot = all.first(hash); all.hashes[slot] != 0; slot = all.next(slot)) {
      if (all.hashes[slot] == hash && all.get(slot) == entry) {
        all.vacate(slot);
        if (--size == 0) {
          slots = null;
        }
        return;
      }
    }
  }

  public void clear() {
    slots = null;
    size = 0;
  }

  @SuppressWarnings("unchecked") // Only add() puts entries in.
  public List<E> entries() {
    List<E> entries = new ArrayList<>();
    Slots all = slots;
    for (int slot = 0; all != null && slot < all.hashes.length; slot++) {
      Entry entry = all.get(slot);
      if (entry != null) {
        entries.add((E) entry);
      }
    }
    return entries;
  }

  private Slots reserve(int more) {
    Slots old = slots;
    if (old != null && (long) old.used + more <= old.hashes.length / 4 * 3) {
      return old;
    }
    long wanted = Math.max(FEWEST_SLOTS, Long.highestOneBit(3L * size + more * 3L / 2) * 2);
    Slots all = new Slots(Math.toIntExact(wanted));
    for (int slot = 0; old != null && slot < old.hashes.length; slot++) {
      Entry entry = old.get(slot);
      if (entry != null) {
        all.put(entry, old.hashes[slot]);
      }
    }
    slots = all;
    return all;
  }

  private static int hashOf(Object key) {
    return System.identityHashCode(key) | Integer.MIN_VALUE;
  }
}
