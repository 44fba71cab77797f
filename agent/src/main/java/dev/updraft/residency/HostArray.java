package dev.updraft.residency;

import dev.updraft.ir.Element;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Host data that a kernel sees as one flat array. It holds the data strongly, so it should not
 * outlive the launch for which it was made.
 */
public final class HostArray {
  private final Object owner;
  private final @Nullable Object[] rows;
  private final long pitch;
  private final Element element;

  private HostArray(Object owner, @Nullable Object[] rows, long pitch, Element element) {
    this.owner = owner;
    this.rows = rows;
    this.pitch = pitch;
    this.element = element;
  }

  /** A primitive array. A heap buffer is the array behind it. */
  public static HostArray flat(Object array) {
    return new HostArray(array, new Object[] {array}, Array.getLength(array), elementOf(array));
  }

  /**
   * Primitive arrays side by side: element {@code c} of row {@code r} has the index {@code r *
   * pitch + c}. Indices at which no element lies are passed over.
   *
   * @param owner what names the rows from one launch to the next: the outermost array
   * @param rows a snapshot that nobody changes; rows may be null, of any length, or shared where
   *     they are not written
   */
  public static HostArray rows(Object owner, @Nullable Object[] rows, long pitch, Element element) {
    return new HostArray(owner, rows, pitch, element);
  }

  /**
   * A direct buffer, by absolute index up to its capacity. Its memory can be reached in ways that
   * no guard sees, so it never stays on the device.
   */
  public static HostArray direct(Buffer buffer) {
    Object[] whole = {buffer.duplicate().clear()};
    return new HostArray(buffer, whole, buffer.capacity(), elementOf(buffer));
  }

  public Object owner() {
    return owner;
  }

  public Element element() {
    return element;
  }

  /** One more than the greatest index. */
  public long length() {
    return rows.length * pitch;
  }

  /** A section in the notation of the log. */
  public String describe(String name, IndexSet section) {
    return isRows() ? section.describeRows(name, pitch) : section.describe(name);
  }

  boolean isRows() {
    return !isDirect() && (rows.length != 1 || rows[0] != owner);
  }

  boolean isDirect() {
    return owner instanceof Buffer;
  }

  int rowCount() {
    return rows.length;
  }

  @Nullable Object row(int index) {
    return rows[index];
  }

  long pitch() {
    return pitch;
  }

  static Element elementOf(Object data) {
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
}
