package dev.updraft.execution.threads;

import dev.updraft.bind.Section;
import dev.updraft.execution.live.HostData;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.HostElements;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the part of an array that a launch accesses, so that the array is unchanged until the
 * launch is committed.
 */
final class WorkingCopy {
  /** Elements that one thread copies at a time. */
  private static final int STRIDE = 1 << 18;

  /** A run of elements within one row. */
  private interface RowRun {
    void accept(Object row, int column, int at, int length);
  }

  final Object elements;
  final byte @Nullable [] mask;
  final long offset;

  private final HostData data;
  private final HostArray host;
  private final Section section;
  private final int size;

  /**
   * Makes a copy that is still to be filled.
   *
   * @param accessed the range of elements for which it has room
   * @param used the elements of an earlier copy, which may serve again, or null
   */
  WorkingCopy(
      HostData data, Section section, IndexSet accessed, boolean masked, @Nullable Object used) {
    this.data = data;
    this.host = data.host();
    this.section = section;
    offset = accessed.first();
    size = arrayLength(data.memory(), accessed.size());
    elements =
        used != null && Array.getLength(used) == size
            ? used
            : HostElements.newArray(data.memory().element(), size);
    mask = masked ? new byte[size] : null;
  }

  /** The range of elements for which a copy needs room. */
  static IndexSet extent(Section section, boolean startsAtZero) {
    IndexSet accessed = section.copyIn().union(section.mayWrite());
    return IndexSet.range(startsAtZero ? 0 : accessed.first(), accessed.end());
  }

  /** Throws {@link Refused} if no Java array can hold so many elements. */
  static int arrayLength(Memory memory, long elements) {
    if (elements > Integer.MAX_VALUE - Long.BYTES) {
      throw Refused.tooLarge("threads would need a copy of over 2^31 elements of " + memory.name());
    }
    return (int) elements;
  }

  Memory memory() {
    return data.memory();
  }

  void fill(Workers.WorkerSet workers) {
    forEach(
        section.copyIn(),
        workers,
        (row, column, at, length) -> HostElements.copy(row, column, elements, at, length));
  }

  /** Stores to the array what the launch stored here, and nothing else. */
  void commit(Workers.WorkerSet workers) {
    forEach(section.mayWrite(), workers, this::store);
  }

  /** Adds to the array what the launch counted here from 0. */
  void addUp(Workers.WorkerSet workers) {

    forEach(
        section.mayWrite(),
        workers,
        (row, column, at, length) -> {
          for (int i = 0; i < length; i++) {
            long count =
                elements instanceof int[] ints ? ints[at + i] : ((long[]) elements)[at + i];
            if (count != 0) {
              add(row, column + i, count);
            }
          }
        });
  }

  private static void add(Object row, int column, long count) {
    if (row instanceof int[] ints) {
      ints[column] += (int) count;
    } else if (row instanceof long[] longs) {
      longs[column] += count;
    } else if (row instanceof IntBuffer ints) {
      ints.put(column, ints.get(column) + (int) count);
    } else if (row instanceof LongBuffer longs) {
      longs.put(column, longs.get(column) + count);
    }
  }

  private void store(Object row, int column, int at, int length) {
    int start = 0;
    for (int i = mask == null ? length : 0; i <= length; i++) {
      if (i == length || Objects.requireNonNull(mask)[at + i] == 0) {
        if (i > start) {
          HostElements.copy(elements, at + start, row, column + start, i - start);
        }
        start = i + 1;
      }
    }
  }

  private void forEach(IndexSet set, Workers.WorkerSet workers, RowRun action) {
    workers.run(
        size / STRIDE + 1,
        (worker, chunk) -> {
          long from = offset + (long) chunk * STRIDE;
          set.forEachRun(from, from + STRIDE, (first, end) -> split(first, end, action));
        });
  }

  private void split(long first, long end, RowRun action) {
    long at = first;
    while (at < end) {
      Object row = host.row((int) (at / host.pitch()));
      int column = (int) (at % host.pitch());
      int length = (int) Math.min(end - at, host.pitch() - column);
      int inRow = row == null ? 0 : HostElements.length(row) - column;
      if (row != null && inRow > 0) {
        action.accept(row, column, (int) (at - offset), Math.min(length, inRow));
      }
      at += length;
    }
  }
}
