package dev.updraft.execution.verify;

import dev.updraft.ir.Element;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Single elements of any primitive array or buffer, as bits that {@link Kind} describes. */
final class ElementBits {
  /** Receives a run of one row's elements. */
  @FunctionalInterface
  interface RunConsumer {
    void accept(int row, int from, int to);
  }

  private ElementBits() {}

  /** Visits a section row by row, without the indices at which no element lies. */
  static void forEachRun(HostArray array, IndexSet section, RunConsumer consumer) {
    for (int r = array.firstRow(section); r < array.endRow(section); r++) {
      Object row = array.row(r);
      int position = r;
      long base = r * array.pitch();
      long end = base + (row == null ? 0 : Math.min(array.pitch(), length(row)));
      section.forEachRun(
          base,
          end,
          (from, to) -> consumer.accept(position, (int) (from - base), (int) (to - base)));
    }
  }

  static int length(Object row) {
    return row instanceof Buffer buffer ? buffer.capacity() : Array.getLength(row);
  }

  /** A row of the same type and length, full of zeros. */
  static Object blank(Object row, Element element) {
    if (!(row instanceof Buffer)) {
      return Array.newInstance(row.getClass().getComponentType(), length(row));
    }
    ByteBuffer bytes =
        ByteBuffer.allocateDirect(length(row) * element.bytes()).order(ByteOrder.nativeOrder());
    return switch (element) {
      case BOOLEAN, BYTE -> bytes;
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  static long get(Object row, Element element, int i) {
    boolean direct = row instanceof Buffer;
    return switch (element) {
      case BOOLEAN -> ((boolean[]) row)[i] ? 1 : 0;
      case BYTE -> direct ? ((ByteBuffer) row).get(i) : ((byte[]) row)[i];
      case CHAR -> direct ? ((CharBuffer) row).get(i) : ((char[]) row)[i];
      case SHORT -> direct ? ((ShortBuffer) row).get(i) : ((short[]) row)[i];
      case INT -> direct ? ((IntBuffer) row).get(i) : ((int[]) row)[i];
      case LONG -> direct ? ((LongBuffer) row).get(i) : ((long[]) row)[i];
      case FLOAT ->
          Float.floatToRawIntBits(direct ? ((FloatBuffer) row).get(i) : ((float[]) row)[i]);
      case DOUBLE ->
          Double.doubleToRawLongBits(direct ? ((DoubleBuffer) row).get(i) : ((double[]) row)[i]);
    };
  }

  static void set(Object row, Element element, int i, long bits) {
    if (row instanceof Buffer buffer) {
      put(buffer, element, i, bits);
      return;
    }
    switch (element) {
      case BOOLEAN -> ((boolean[]) row)[i] = (bits & 1) != 0;
      case BYTE -> ((byte[]) row)[i] = (byte) bits;
      case CHAR -> ((char[]) row)[i] = (char) bits;
      case SHORT -> ((short[]) row)[i] = (short) bits;
      case INT -> ((int[]) row)[i] = (int) bits;
      case LONG -> ((long[]) row)[i] = bits;
      case FLOAT -> ((float[]) row)[i] = Float.intBitsToFloat((int) bits);
      case DOUBLE -> ((double[]) row)[i] = Double.longBitsToDouble(bits);
    }
  }

  private static void put(Buffer row, Element element, int i, long bits) {
    switch (element) {
      case BOOLEAN, BYTE -> ((ByteBuffer) row).put(i, (byte) bits);
      case CHAR -> ((CharBuffer) row).put(i, (char) bits);
      case SHORT -> ((ShortBuffer) row).put(i, (short) bits);
      case INT -> ((IntBuffer) row).put(i, (int) bits);
      case LONG -> ((LongBuffer) row).put(i, bits);
      case FLOAT -> ((FloatBuffer) row).put(i, Float.intBitsToFloat((int) bits));
      case DOUBLE -> ((DoubleBuffer) row).put(i, Double.longBitsToDouble(bits));
    }
  }
}
