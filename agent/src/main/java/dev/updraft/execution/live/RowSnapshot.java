package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refused;
import dev.updraft.support.HeapBudget;
import dev.updraft.weaving.classes.FieldReader;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The references along a path below an array, as they were at one entry. Level {@code n} lists, in
 * row-major order, all that the first {@code n} steps lead to. Short or missing arrays are padded
 * with null.
 */
public final class RowSnapshot {
  /**
   * Roughly what the agent allocates for each row: here, to find shared rows, and to follow it on a
   * device.
   */
  private static final int BYTES_PER_ROW = 128;

  private static final long MOST_ROWS = Math.min(1 << 26, HeapBudget.total() / BYTES_PER_ROW);

  private final Object root;
  private final int rootLength;
  private final AccessPath path;
  private final List<@Nullable Object[]> levels = new ArrayList<>();
  private final List<Integer> extents = new ArrayList<>();
  private final BitSet regular = new BitSet();
  private final Map<Integer, int[]> lengths = new ConcurrentHashMap<>();

  private final Map<Integer, ReferenceSet> members = new ConcurrentHashMap<>();
  private final Map<List<NodeKind.ClassRef>, Map<Integer, byte[]>> tags = new ConcurrentHashMap<>();
  private final Map<AccessPath, ObjectColumn> columns = new ConcurrentHashMap<>();

  /**
   * Follows a path, and then goes on through arrays of arrays, so that one snapshot serves every
   * question about a matrix. Throws {@link Refused} if the heap has no room for it.
   *
   * @param length how many elements of the root count
   */
  RowSnapshot(Object root, int length, AccessPath start) {
    this.root = root;
    rootLength = length;
    AccessPath whole = start;
    @Nullable Object[] level = {root};
    Class<?> type = root.getClass();
    for (int depth = 0; ; depth++) {
      measure(level);
      if (depth == 0) {
        extents.set(0, length);
      }
      if (depth == whole.length()) {
        if (!type.isArray() || !type.getComponentType().isArray()) {
          break;
        }
        whole = whole.subscript();
      }
      if (whole.steps().get(depth) instanceof AccessPath.Field field) {
        FieldReader reader = LoadedField.readerOf(field.member());
        type = reader.type();
        level = fields(level, reader);
      } else {
        type =
            type.isArray() && !type.getComponentType().isPrimitive()
                ? type.getComponentType()
                : Object.class;
        level = elements(level, extent(depth), type);
      }
      Class<?> actual = type.isArray() ? null : arrayClassOf(level);
      if (actual != null) {
        type = actual;
        @Nullable Object[] typed = newLevel(type, level.length);
        System.arraycopy(level, 0, typed, 0, level.length);
        level = typed;
      }
    }
    path = whole;
  }

  /** The one class of the arrays that generic code holds as objects, or null if there is none. */
  private static @Nullable Class<?> arrayClassOf(@Nullable Object[] level) {
    Class<?> common = null;
    for (Object value : level) {
      if (value != null) {
        if (!value.getClass().isArray() || (common != null && common != value.getClass())) {
          return null;
        }
        common = value.getClass();
      }
    }
    return common;
  }

  /** All that the first so many steps lead to. Nobody may change it. */
  @Nullable Object[] level(int steps) {
    return levels.get(steps);
  }

  /** For each object at a level, the index of its class in a list, or -1. */
  byte[] tags(int level, List<NodeKind.ClassRef> classes) {
    return tags.computeIfAbsent(classes, key -> new ConcurrentHashMap<>())
        .computeIfAbsent(level, key -> tagsOf(levels.get(key), classes));
  }

  private static byte[] tagsOf(@Nullable Object[] objects, List<NodeKind.ClassRef> classes) {
    List<Class<?>> types = classes.stream().<Class<?>>map(LoadedClass::of).toList();
    byte[] table = new byte[objects.length];
    for (int i = 0; i < objects.length; i++) {
      Object object = objects[i];
      table[i] = (byte) (object == null ? -1 : types.indexOf(object.getClass()));
    }
    return table;
  }

  /** This thread's column for a path that ends in a primitive field. */
  ObjectColumn column(AccessPath toField) {
    ObjectColumn column = columns.get(toField);
    if (column == null || column.user != Thread.currentThread()) {
      int level = toField.length() - 1;
      NodeKind.Member field = ((AccessPath.Field) toField.steps().get(level)).member();
      column = new ObjectColumn(LoadedField.readerOf(field), levels.get(level));
      columns.put(toField, column);
    }
    return column;
  }

  /** The innermost arrays, in an array of their own type. Nobody may change it. */
  public @Nullable Object[] leaves() {
    return levels.get(levels.size() - 1);
  }

  /** The length of the longest innermost array. */
  public int pitch() {
    return extent(levels.size() - 1);
  }

  /** For each subscript but the last, how much a step of it adds to the row-major index. */
  long[] pitches() {
    long[] pitches = new long[path.rank()];
    long below = pitch();
    for (int level = path.length() - 1, at = pitches.length; level >= 0; level--) {
      if (path.steps().get(level) instanceof AccessPath.Subscript) {
        pitches[--at] = below;
        below *= extent(level);
      }
    }
    return pitches;
  }

  int extent(int level) {
    return extents.get(level);
  }

  boolean isRegular(int level) {
    return regular.get(level);
  }

  /** The length of each array at a level, with -1 for null and 0 for any other object. */
  int[] lengths(int level) {
    return lengths.computeIfAbsent(
        level, key -> Arrays.stream(levels.get(key)).mapToInt(RowSnapshot::length).toArray());
  }

  /** Where a level first holds a reference, or -1. */
  int indexOf(int level, Object reference) {
    @Nullable Object[] all = levels.get(level);
    for (int i = 0; i < all.length; i++) {
      if (all[i] == reference) {
        return i;
      }
    }
    return -1;
  }

  /** Whether it has the levels of this path below this array. */
  boolean covers(Object other, int length, AccessPath wanted) {
    return root == other && rootLength == length && path.startsWith(wanted);
  }

  /** Whether every array and every field on the path still holds the reference that it held. */
  boolean isCurrent() {
    for (int level = 0; level < path.length(); level++) {
      @Nullable Object[] parents = levels.get(level);
      @Nullable Object[] children = levels.get(level + 1);
      boolean same =
          path.steps().get(level) instanceof AccessPath.Field field
              ? sameFields(parents, LoadedField.readerOf(field.member()), children)
              : sameElements(parents, extent(level), children);
      if (!same) {
        return false;
      }
    }
    return true;
  }

  /** The innermost arrays. */
  ReferenceSet members() {
    return members(levels.size() - 1);
  }

  ReferenceSet members(int level) {
    return members.computeIfAbsent(level, key -> new ReferenceSet(levels.get(key)));
  }

  private void measure(@Nullable Object[] level) {

    int longest = 0;
    int shortest = Integer.MAX_VALUE;
    for (Object array : level) {
      longest = Math.max(longest, length(array));
      shortest = Math.min(shortest, length(array));
    }
    regular.set(levels.size(), shortest >= longest);
    levels.add(level);
    extents.add(longest);
  }

  private static @Nullable Object[] fields(@Nullable Object[] holders, FieldReader field) {
    @Nullable Object[] values = newLevel(field.type(), holders.length);
    for (int i = 0; i < holders.length; i++) {
      values[i] = LoadedField.follow(field, holders[i]);
    }
    return values;
  }

  private static @Nullable Object[] elements(@Nullable Object[] arrays, int extent, Class<?> type) {
    @Nullable Object[] values = newLevel(type, (long) arrays.length * extent);
    for (int i = 0; i < arrays.length; i++) {
      if (arrays[i] instanceof Object[] array) {
        System.arraycopy(array, 0, values, i * extent, Math.min(extent, array.length));
      }
    }
    return values;
  }

  private static @Nullable Object[] newLevel(Class<?> type, long rows) {
    if (rows > MOST_ROWS || !HeapBudget.heapHasRoomFor(rows * BYTES_PER_ROW)) {
      throw Refused.tooLarge(
          "the agent's share of the heap has no room to follow " + rows + " rows");
    }
    return (Object[]) Array.newInstance(type, (int) rows);
  }

  private static boolean sameFields(
      @Nullable Object[] holders, FieldReader field, @Nullable Object[] values) {
    for (int i = 0; i < holders.length; i++) {
      if (LoadedField.follow(field, holders[i]) != values[i]) {
        return false;
      }
    }
    return true;
  }

  private static boolean sameElements(
      @Nullable Object[] arrays, int extent, @Nullable Object[] values) {
    for (int i = 0; i < arrays.length; i++) {
      if (arrays[i] instanceof Object[] array) {
        int start = i * extent;
        for (int j = 0; j < Math.min(extent, array.length); j++) {
          if (array[j] != values[start + j]) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static int length(@Nullable Object value) {
    return value == null ? -1 : value.getClass().isArray() ? Array.getLength(value) : 0;
  }
}
