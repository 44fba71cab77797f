package dev.updraft.residency.transfer;

import dev.updraft.ir.Element;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.section.IndexSet;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * A piece of staging memory, seen as elements, and the copies between it and the program's rows.
 */
final class StagingView {
  private final Element element;
  private final Buffer view;

  StagingView(ByteBuffer bytes, Element element) {
    this.element = element;
    view = HostElements.view(bytes, element);
  }

  int length() {
    return view.limit();
  }

  /**
   * Copies between position {@code at} and a run of an entry's indices. Indices without an element
   * are skipped.
   */
  void copy(boolean toStage, int at, MappedArray mapped, long from, long to) {
    int position = mapped.positions() == 1 ? 0 : (int) (from / mapped.pitch());
    for (long index = from; index < to; index = ++position * mapped.pitch()) {
      MappedArray.Row row = mapped.row(position);
      Object host = row == null ? null : row.get();
      if (row == null || host == null) {
        continue;
      }
      int start = (int) (index - row.base());
      int count = (int) Math.min(to - index, row.length() - start);
      int here = at + (int) (index - from);
      if (count <= 0) {
        continue;
      } else if (host instanceof Buffer buffer) {
        if (toStage) {
          HostElements.copy(buffer, start, view, here, count);
        } else {
          storeUnlessFreed(buffer, start, here, count);
        }
      } else if (toStage) {
        load(host, start, here, count);
      } else {
        store(host, start, here, count);
      }
    }
  }

  /** Another thread may have closed a shared arena, and then nobody can read the elements. */
  private void storeUnlessFreed(Buffer buffer, int start, int at, int count) {
    try {
      HostElements.copy(view, at, buffer, start, count);
    } catch (IllegalStateException closed) {
      return;
    }
  }

  private void load(Object array, int start, int at, int count) {
    switch (element) {
      case BYTE -> ((ByteBuffer) view).put(at, (byte[]) array, start, count);
      case CHAR -> ((CharBuffer) view).put(at, (char[]) array, start, count);
      case SHORT -> ((ShortBuffer) view).put(at, (short[]) array, start, count);
      case INT -> ((IntBuffer) view).put(at, (int[]) array, start, count);
      case LONG -> ((LongBuffer) view).put(at, (long[]) array, start, count);
      case FLOAT -> ((FloatBuffer) view).put(at, (float[]) array, start, count);
      case DOUBLE -> ((DoubleBuffer) view).put(at, (double[]) array, start, count);
      case BOOLEAN -> {
        boolean[] flags = (boolean[]) array;
        for (int i = 0; i < count; i++) {
          ((ByteBuffer) view).put(at + i, (byte) (flags[start + i] ? 1 : 0));
        }
      }
    }
  }

  private void store(Object array, int start, int at, int count) {
    switch (element) {
      case BYTE -> ((ByteBuffer) view).get(at, (byte[]) array, start, count);
      case CHAR -> ((CharBuffer) view).get(at, (char[]) array, start, count);
      case SHORT -> ((ShortBuffer) view).get(at, (short[]) array, start, count);
      case INT -> ((IntBuffer) view).get(at, (int[]) array, start, count);
      case LONG -> ((LongBuffer) view).get(at, (long[]) array, start, count);
      case FLOAT -> ((FloatBuffer) view).get(at, (float[]) array, start, count);
      case DOUBLE -> ((DoubleBuffer) view).get(at, (double[]) array, start, count);
      case BOOLEAN -> {
        boolean[] flags = (boolean[]) array;
        for (int i = 0; i < count; i++) {
          flags[start + i] = (((ByteBuffer) view).get(at + i) & 1) != 0;
        }
      }
    }
  }

  /** Whether the host has nothing but zero bits in a section. */
  static boolean isZero(MappedArray mapped, IndexSet section) {
    int width = mapped.element().bytes();
    int most = (int) Math.min(section.size(), 4096);
    ByteBuffer zeros = ByteBuffer.allocate(most * width);
    for (IndexSet part : IndexSets.parts(section, most)) {
      ByteBuffer bytes = ByteBuffer.allocate(most * width).order(ByteOrder.nativeOrder());
      StagingView stage = new StagingView(bytes, mapped.element());
      part.forEachRun((from, to) -> stage.copy(true, (int) part.rank(from), mapped, from, to));
      if (!bytes.equals(zeros)) {
        return false;
      }
    }
    return true;
  }
}
