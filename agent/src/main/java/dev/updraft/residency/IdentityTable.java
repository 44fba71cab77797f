package dev.updraft.residency;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A table keyed by identity that keeps no key alive. One thread at a time may change it, while any
 * others look keys up without a lock and without allocating.
 */
final class IdentityTable<E extends IdentityTable.Entry> {
  /** What the table knows about one object. */
  abstract static class Entry extends WeakReference<Object> {
    private final int hash;

    Entry(Object key, @Nullable ReferenceQueue<Object> graves) {
      super(key, graves);
      hash = System.identityHashCode(key);
    }

    /** Called some time after the key has been collected. */
    abstract void collected();
  }

  private record Link<E>(E entry, @Nullable Link<E> next) {}

  private static final int FEWEST_BUCKETS = 16;

  private volatile @Nullable AtomicReferenceArray<@Nullable Link<E>> buckets;

  /** Not volatile: an entry matters to a thread only once something else has ordered the two. */
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  @Nullable E find(@Nullable Object key) {
    AtomicReferenceArray<@Nullable Link<E>> all = buckets;
    if (key == null || all == null) {
      return null;
    }
    int hash = System.identityHashCode(key);
    for (Link<E> link = all.get(hash & (all.length() - 1)); link != null; link = link.next) {
      if (link.entry.refersTo(key)) {
        return link.entry;
      }
    }
    return null;
  }

  /** Adds an entry whose key has none. */
  void add(E entry) {
    AtomicReferenceArray<@Nullable Link<E>> all = buckets;
    if (all == null || size >= all.length() / 2) {
      all = resize(Math.max(FEWEST_BUCKETS, Integer.highestOneBit(size) * 8));
    }
    link(all, entry);
    size++;
  }

  /** Removes an entry, if it is there. */
  void remove(E entry) {
    AtomicReferenceArray<@Nullable Link<E>> all = buckets;
    if (all == null) {
      return;
    }
    int bucket = bucket(all, entry);
    Link<E> rest = null;
    for (Link<E> link = all.get(bucket); link != null; link = link.next) {
      if (link.entry == entry) {
        size--;
      } else {
        rest = new Link<>(link.entry, rest);
      }
    }
    all.set(bucket, rest);
    if (size == 0 && all.length() > FEWEST_BUCKETS) {
      buckets = null;
    }
  }

  List<E> entries() {
    List<E> entries = new ArrayList<>();
    AtomicReferenceArray<@Nullable Link<E>> all = buckets;
    for (int i = 0; all != null && i < all.length(); i++) {
      for (Link<E> link = all.get(i); link != null; link = link.next) {
        entries.add(link.entry);
      }
    }
    return entries;
  }

  private AtomicReferenceArray<@Nullable Link<E>> resize(int length) {
    AtomicReferenceArray<@Nullable Link<E>> larger = new AtomicReferenceArray<>(length);
    for (E entry : entries()) {
      link(larger, entry);
    }
    buckets = larger;
    return larger;
  }

  private void link(AtomicReferenceArray<@Nullable Link<E>> all, E entry) {
    int bucket = bucket(all, entry);
    all.set(bucket, new Link<>(entry, all.get(bucket)));
  }

  private static int bucket(AtomicReferenceArray<?> all, Entry entry) {
    return entry.hash & (all.length() - 1);
  }
}
