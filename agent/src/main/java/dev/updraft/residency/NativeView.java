package dev.updraft.residency;

import dev.updraft.ir.Element;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Refused;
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
import org.jspecify.annotations.Nullable;

/**
 * Off-heap bytes as elements of one type, in buffers that are the agent's own. Residency knows
 * arrays by their identity, whereas a program may make new buffers and segments for the same bytes
 * at every call. So one view stands for all of them.
 */
public final class NativeView {
  /**
   * What makes two views of the same anchor alike.
   *
   * @param inRows whether it is cut into rows of {@link Layout.NativeSegment#ROW_BYTES}
   */
  public record Key(long from, long to, Element element, boolean bigEndian, boolean inRows) {
    /** The addresses of a model's matrices differ only in their upper bits, so those are spread. */
    @Override
    public int hashCode() {
      return Long.hashCode((from * 0x9E3779B97F4A7C15L + to) * 0x9E3779B97F4A7C15L);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && from == key.from
          && to == key.to
          && element == key.element
          && bigEndian == key.bigEndian
          && inRows == key.inRows;
    }
  }

  private final Key key;
  private final @Nullable NativeSpan span;
  private final Buffer[] rows;

  /** A view that {@code holds} its memory keeps the garbage collector from freeing that. */
  public NativeView(NativeMemory memory, NativeSpan span, Key key, boolean holds) {
    this.key = key;
    this.span = holds ? span : null;
    long bytes = key.to - key.from;
    long pitch = key.inRows ? Layout.NativeSegment.ROW_BYTES : Math.max(1, bytes);
    if (pitch > Integer.MAX_VALUE) {
      throw Refused.tooLarge("a buffer of it has over 2^31 bytes");
    }
    int count = (int) Math.max(1, (bytes + pitch - 1) / pitch);
    rows = (Buffer[]) Array.newInstance(typeOf(key.element), count);
    for (int r = 0; r < count; r++) {
      ByteBuffer row = memory.bytes(span, r * pitch, (int) Math.min(pitch, bytes - r * pitch));
      row.order(key.bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      rows[r] = HostElements.view(row, key.element);
    }
  }

  public Key key() {
    return key;
  }

  /** Null unless it holds its memory. */
  public @Nullable NativeSpan span() {
    return span;
  }

  /** Its only buffer, or the array of its rows. */
  public Object owner() {
    return key.inRows ? rows : rows[0];
  }

  /** Nobody may change the array. */
  public Buffer[] rows() {
    return rows;
  }

  private static Class<?> typeOf(Element element) {
    return switch (element) {
      case BOOLEAN, BYTE -> ByteBuffer.class;
      case CHAR -> CharBuffer.class;
      case SHORT -> ShortBuffer.class;
      case INT -> IntBuffer.class;
      case LONG -> LongBuffer.class;
      case FLOAT -> FloatBuffer.class;
      case DOUBLE -> DoubleBuffer.class;
    };
  }
}
