package dev.updraft.residency;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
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

/** Treats primitive arrays and NIO buffers alike. A buffer's indices are absolute. */
public final class HostElements {
  private HostElements() {}

  /** The length of an array, or the limit of a buffer. */
  public static int length(Object data) {
    return data instanceof Buffer buffer ? buffer.limit() : Array.getLength(data);
  }

  /** One element of an integral type, or a boolean as 0 or 1. */
  public static long integerAt(Object data, int index) {
    if (data instanceof Buffer) {
      return switch (typeOf(data)) {
        case BYTE -> ((ByteBuffer) data).get(index);
        case CHAR -> ((CharBuffer) data).get(index);
        case SHORT -> ((ShortBuffer) data).get(index);
        case INT -> ((IntBuffer) data).get(index);
        default -> ((LongBuffer) data).get(index);
      };
    }
    return data instanceof boolean[] flags ? (flags[index] ? 1 : 0) : Array.getLong(data, index);
  }

  /** As {@link System#arraycopy}. */
  public static void copy(Object from, int start, Object to, int at, int count) {
    if (!(from instanceof Buffer) && !(to instanceof Buffer)) {
      System.arraycopy(from, start, to, at, count);
      return;
    }
    Buffer source = wrap(from);
    Buffer target = wrap(to);
    switch (typeOf(from)) {
      case BOOLEAN, BYTE -> ((ByteBuffer) target).put(at, (ByteBuffer) source, start, count);
      case CHAR -> ((CharBuffer) target).put(at, (CharBuffer) source, start, count);
      case SHORT -> ((ShortBuffer) target).put(at, (ShortBuffer) source, start, count);
      case INT -> ((IntBuffer) target).put(at, (IntBuffer) source, start, count);
      case LONG -> ((LongBuffer) target).put(at, (LongBuffer) source, start, count);
      case FLOAT -> ((FloatBuffer) target).put(at, (FloatBuffer) source, start, count);
      case DOUBLE -> ((DoubleBuffer) target).put(at, (DoubleBuffer) source, start, count);
    }
  }

  /** An element of any type, encoded as {@link Kind} says. */
  public static long bitsAt(Object array, int index) {
    if (array instanceof float[] floats) {
      return Arithmetic.bits(floats[index]);
    } else if (array instanceof double[] doubles) {
      return Arithmetic.bits(doubles[index]);
    } else if (array instanceof FloatBuffer floats) {
      return Arithmetic.bits(floats.get(index));
    } else if (array instanceof DoubleBuffer doubles) {
      return Arithmetic.bits(doubles.get(index));
    }
    return integerAt(array, index);
  }

  /** For arrays only. */
  public static void setBits(Object array, int index, long bits) {
    switch (Element.ofDescriptor(array.getClass().getName().charAt(1))) {
      case BOOLEAN -> Array.setBoolean(array, index, bits != 0);
      case BYTE -> Array.setByte(array, index, (byte) bits);
      case CHAR -> Array.setChar(array, index, (char) bits);
      case SHORT -> Array.setShort(array, index, (short) bits);
      case INT -> Array.setInt(array, index, (int) bits);
      case LONG -> Array.setLong(array, index, bits);
      case FLOAT -> Array.setFloat(array, index, Arithmetic.asFloat(bits));
      case DOUBLE -> Array.setDouble(array, index, Arithmetic.asDouble(bits));
    }
  }

  /** Some bytes as elements, in the order that the buffer has. */
  public static Buffer view(ByteBuffer bytes, Element element) {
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

  /** Whether a direct buffer's elements have their most significant byte first. */
  public static boolean isBigEndian(Buffer buffer) {
    ByteOrder order =
        switch (typeOf(buffer)) {
          case BOOLEAN, BYTE -> ByteOrder.LITTLE_ENDIAN;
          case CHAR -> ((CharBuffer) buffer).order();
          case SHORT -> ((ShortBuffer) buffer).order();
          case INT -> ((IntBuffer) buffer).order();
          case LONG -> ((LongBuffer) buffer).order();
          case FLOAT -> ((FloatBuffer) buffer).order();
          case DOUBLE -> ((DoubleBuffer) buffer).order();
        };
    return order == ByteOrder.BIG_ENDIAN;
  }

  private static Buffer wrap(Object data) {
    if (data instanceof Buffer buffer) {
      return buffer;
    }
    return switch (typeOf(data)) {
      case BOOLEAN, BYTE -> ByteBuffer.wrap((byte[]) data);
      case CHAR -> CharBuffer.wrap((char[]) data);
      case SHORT -> ShortBuffer.wrap((short[]) data);
      case INT -> IntBuffer.wrap((int[]) data);
      case LONG -> LongBuffer.wrap((long[]) data);
      case FLOAT -> FloatBuffer.wrap((float[]) data);
      case DOUBLE -> DoubleBuffer.wrap((double[]) data);
    };
  }

  static Element typeOf(Object data) {
    if (data instanceof float[] || data instanceof FloatBuffer) {
      return Element.FLOAT;
    } else if (data instanceof double[] || data instanceof DoubleBuffer) {
      return Element.DOUBLE;
    } else if (data instanceof int[] || data instanceof IntBuffer) {
      return Element.INT;
    } else if (data instanceof long[] || data instanceof LongBuffer) {
      return Element.LONG;
    } else if (data instanceof byte[] || data instanceof ByteBuffer) {
      return Element.BYTE;
    } else if (data instanceof short[] || data instanceof ShortBuffer) {
      return Element.SHORT;
    } else if (data instanceof char[] || data instanceof CharBuffer) {
      return Element.CHAR;
    } else if (data instanceof boolean[]) {
      return Element.BOOLEAN;
    }
    throw new IllegalArgumentException("not primitive data: " + data.getClass().getName());
  }

  public static Object newArray(Element element, int length) {
    return switch (element) {
      case BOOLEAN -> new boolean[length];
      case BYTE -> new byte[length];
      case CHAR -> new char[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
    };
  }

  /** The least or the greatest element of an array of integers, or 0 if it is empty. */
  public static long extreme(Object table, boolean greatest) {
    long best = 0;
    for (int i = 0, length = length(table); i < length; i++) {
      long one = table instanceof int[] ints ? ints[i] : integerAt(table, i);
      best = i == 0 || (greatest ? one > best : one < best) ? one : best;
    }
    return best;
  }
}
