package dev.updraft.residency;

import dev.updraft.ir.Element;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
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
  private final Notation notation;

  private final @Nullable NativeView view;

  private HostArray(
      Object owner, @Nullable Object[] rows, long pitch, Element element, Notation notation) {
    this(owner, rows, pitch, element, notation, null);
  }

  private HostArray(
      Object owner,
      @Nullable Object[] rows,
      long pitch,
      Element element,
      Notation notation,
      @Nullable NativeView view) {
    this.view = view;
    this.owner = owner;
    this.rows = rows;
    this.pitch = pitch;
    this.element = element;
    this.notation = notation;
  }

  /** A primitive array. A heap buffer is the array behind it. */
  public static HostArray flat(Object array) {
    return new HostArray(
        array, new Object[] {array}, Array.getLength(array), elementOf(array), Notation.FLAT);
  }

  /**
   * Primitive arrays side by side: element {@code c} of row {@code r} has the index {@code r *
   * pitch + c}. Indices at which no element lies are passed over.
   *
   * @param owner what names the rows from one launch to the next: the outermost array
   * @param rows a snapshot that nobody changes; rows may be null, of any length, or shared where
   *     they are not written. A row stays on the device while it keeps its position, and the pitch
   *     and the number of rows stay the same
   */
  public static HostArray rows(Object owner, @Nullable Object[] rows, long pitch, Element element) {
    return new HostArray(owner, rows, pitch, element, new Notation(pitch));
  }

  /**
   * As {@link #rows}, for the innermost arrays at any depth.
   *
   * @param pitches for each subscript but the last, how much a step of it adds to the index
   */
  public static HostArray nested(
      Object owner, @Nullable Object[] rows, long[] pitches, Element element) {
    return new HostArray(owner, rows, pitches[pitches.length - 1], element, new Notation(pitches));
  }

  /**
   * A direct buffer, by absolute index up to its capacity. Nothing tells which other buffers show
   * the same memory, so it never stays on the device.
   */
  public static HostArray direct(Buffer buffer) {
    Object[] whole = {buffer.duplicate().clear()};
    return new HostArray(buffer, whole, buffer.capacity(), elementOf(buffer), Notation.FLAT);
  }

  /** Off-heap memory, which can stay on the device like an array. */
  public static HostArray of(NativeView view) {
    Buffer[] rows = view.rows();
    return new HostArray(
        view.owner(), rows, rows[0].capacity(), view.key().element(), Notation.FLAT, view);
  }

  public @Nullable NativeView view() {
    return view;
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

  public Notation notation() {
    return notation;
  }

  /** One element as the source would name it. */
  public String describe(String name, long index) {
    return notation.element(name, index);
  }

  /** Every index. */
  public IndexSet all() {
    return IndexSet.range(0, length());
  }

  public boolean isRows() {
    return !isDirect() && (rows.length != 1 || rows[0] != owner);
  }

  public boolean isDirect() {
    return owner instanceof Buffer;
  }

  /** A flat array or a buffer is one row. */
  public int rowCount() {
    return rows.length;
  }

  public @Nullable Object row(int index) {
    return rows[index];
  }

  /** The object that the caller made the rows from, to tell the same rows at a glance. */
  public Object snapshot() {
    return rows;
  }

  /** The first row that a section reaches. */
  public int firstRow(IndexSet section) {
    return section.isEmpty() ? 0 : (int) Math.min(rows.length, section.first() / pitch);
  }

  /** One more than the last row that a section reaches. */
  public int endRow(IndexSet section) {
    return section.isEmpty() ? 0 : (int) Math.min(rows.length, (section.end() - 1) / pitch + 1);
  }

  /**
   * All of an array: a primitive one, or the rows at any depth below an array of arrays.
   *
   * @return null if there are no primitive elements
   */
  public static @Nullable HostArray whole(@Nullable Object array) {
    if (array == null || !array.getClass().isArray()) {
      return null;
    }
    if (!(array instanceof Object[] outer)) {
      return flat(array);
    }
    Class<?> leaf = array.getClass();
    while (leaf.getComponentType().isArray()) {
      leaf = leaf.getComponentType();
    }
    if (!leaf.getComponentType().isPrimitive()) {
      return null;
    }
    List<@Nullable Object> rows = new ArrayList<>(outer.length);
    collectRows(outer, leaf, rows);
    int pitch = 0;
    for (Object row : rows) {
      pitch = Math.max(pitch, row == null ? 0 : Array.getLength(row));
    }
    Element element = Element.ofDescriptor(leaf.getName().charAt(1));
    return pitch == 0 ? null : rows(array, rows.toArray(), pitch, element);
  }

  private static void collectRows(Object[] outer, Class<?> leaf, List<@Nullable Object> rows) {
    for (Object inner : outer) {
      if (outer.getClass().getComponentType() == leaf) {
        rows.add(inner);
      } else if (inner != null) {
        collectRows((Object[]) inner, leaf, rows);
      }
    }
  }

  public long pitch() {
    return pitch;
  }

  public static Element elementOf(Object data) {
    return HostElements.typeOf(data);
  }
}
