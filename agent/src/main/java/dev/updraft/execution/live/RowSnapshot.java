package dev.updraft.execution.live;

import dev.updraft.ir.Refused;
import dev.updraft.support.HeapBudget;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An array of arrays as it was at one entry. Shorter arrays are padded with null. */
public final class RowSnapshot {
  /**
   * Roughly what the agent allocates for each row: here, to find shared rows, and to follow it on a
   * device.
   */
  private static final int BYTES_PER_ROW = 128;

  private static final long MOST_ROWS = Math.min(1 << 26, HeapBudget.total() / BYTES_PER_ROW);

  private static final AtomicLong SERIALS = new AtomicLong();
  private static final int REMEMBERED = 64;

  private final long serial = SERIALS.incrementAndGet();

  /** Level 0 holds the root, level 1 its elements, and so on. */
  private final List<@Nullable Object[]> levels = new ArrayList<>();

  private final List<Integer> extents = new ArrayList<>();
  private final BitSet regular = new BitSet();
  private final Map<Integer, int[]> lengths = new ConcurrentHashMap<>();
  private final Set<Long> apartFrom = ConcurrentHashMap.newKeySet();
  private @Nullable Set<Object> members;
  private boolean repeats;

  RowSnapshot(Object root) {
    @Nullable Object[] level = {root};
    for (Class<?> type = root.getClass(); ; type = type.getComponentType()) {
      int extent = measure(level);
      if (!type.getComponentType().isArray()) {
        break;
      }
      long rows = (long) level.length * extent;
      if (rows > MOST_ROWS || !HeapBudget.heapHasRoomFor(rows * BYTES_PER_ROW)) {
        throw Refused.tooLarge(
            "the agent's share of the heap has no room to follow " + rows + " rows");
      }
      @Nullable Object[] below =
          (Object[]) Array.newInstance(type.getComponentType(), level.length * extent);
      for (int i = 0; i < level.length; i++) {
        if (level[i] instanceof Object[] parent) {
          System.arraycopy(parent, 0, below, i * extent, parent.length);
        }
      }
      level = below;
    }
  }

  /** The innermost arrays, in an array of their own type. Nobody may change it. */
  public @Nullable Object[] leaves() {
    return levels.get(levels.size() - 1);
  }

  /** The length of the longest innermost array. */
  public int pitch() {
    return extent(levels.size() - 1);
  }

  /** For each level but the last, the elements below one of its entries, padding included. */
  long[] pitches() {
    long[] pitches = new long[levels.size() - 1];
    long below = 1;
    for (int level = pitches.length; level > 0; level--) {
      below *= extent(level);
      pitches[level - 1] = below;
    }
    return pitches;
  }

  int extent(int level) {
    return extents.get(level);
  }

  boolean isRegular(int level) {
    return regular.get(level);
  }

  /** Of each array at a level; -1 for null. */
  int[] lengths(int level) {
    return lengths.computeIfAbsent(
        level, key -> Arrays.stream(levels.get(key)).mapToInt(RowSnapshot::length).toArray());
  }

  boolean isOf(Object root) {
    return levels.get(0)[0] == root;
  }

  /** Whether every array still holds the rows that it held. */
  boolean isCurrent() {
    for (int level = 1; level < levels.size(); level++) {
      @Nullable Object[] parents = levels.get(level - 1);
      @Nullable Object[] children = levels.get(level);
      for (int i = 0; i < parents.length; i++) {
        if (parents[i] instanceof Object[] parent) {
          int start = i * extent(level - 1);
          for (int j = 0; j < parent.length; j++) {
            if (parent[j] != children[start + j]) {
              return false;
            }
          }
        }
      }
    }
    return true;
  }

  /** Whether one innermost array is there twice. */
  synchronized boolean repeats() {
    members();
    return repeats;
  }

  boolean holds(Object array) {
    return members().contains(array);
  }

  boolean sharesRowsWith(RowSnapshot other) {
    if (apartFrom.contains(other.serial)) {
      return false;
    }
    if (!Collections.disjoint(members(), other.members())) {
      return true;
    }
    if (apartFrom.size() > REMEMBERED) {
      apartFrom.clear();
    }
    apartFrom.add(other.serial);
    return false;
  }

  private synchronized Set<Object> members() {
    if (members == null) {
      members = Collections.newSetFromMap(new IdentityHashMap<>(leaves().length));
      for (Object row : leaves()) {
        repeats |= row != null && !members.add(row);
      }
    }
    return members;
  }

  private int measure(@Nullable Object[] level) {
    int longest = 0;
    int shortest = Integer.MAX_VALUE;
    for (Object array : level) {
      longest = Math.max(longest, length(array));
      shortest = Math.min(shortest, length(array));
    }
    regular.set(levels.size(), shortest >= longest);
    levels.add(level);
    extents.add(longest);
    return longest;
  }

  private static int length(@Nullable Object array) {
    return array == null ? -1 : Array.getLength(array);
  }
}
