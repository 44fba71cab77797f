package dev.updraft.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the elements of a {@link Memory} lie: below which root, along which path, of which type and
 * in which storage. Every stage reads this one description.
 *
 * <p>Whatever the layout, the analysis and a device see one dense array in row-major order, with a
 * dimension for each subscript of the path. Indices into it are longs. On the host it is a list of
 * rows, each of them a primitive array or a buffer, which {@code execution.live.HostData} finds at
 * each entry. Residency follows those rows by their identity.
 *
 * <p>A new layout is a record here, a case in {@link #ofProgram}, which the lifter calls, and a
 * case in {@code HostData.of}. {@code ThreadKernelClass} and {@code BytecodeEmitter} must learn to
 * reach it in place; the device's code needs nothing new. A layout that has no rows on the host,
 * such as {@link ObjectFields}, is gathered into one flat array instead.
 */
public sealed interface Layout {
  /** The outermost array on the host, or else an expression that only tells memories apart. */
  Expr root();

  /** The steps from the root to an element. */
  AccessPath path();

  Element element();

  default Memory.Storage storage() {
    return Memory.Storage.HOST;
  }

  /** The layout of the program's elements at the end of a path. */
  static Layout ofProgram(Expr root, AccessPath path, Element element) {
    if (path.length() > 1) {
      return new Rows(root, path, element);
    }
    return root.nodeKind() instanceof NodeKind.Contents
        ? new DirectBuffer(root, element)
        : new FlatArray(root, element);
  }

  /** One primitive array, which may be the one behind a heap buffer. */
  record FlatArray(Expr root, Element element) implements Layout {
    @Override
    public AccessPath path() {
      return AccessPath.ofRank(1);
    }
  }

  /** The elements of a direct buffer up to its limit. The root is its {@link NodeKind.Contents}. */
  record DirectBuffer(Expr root, Element element) implements Layout {
    @Override
    public AccessPath path() {
      return AccessPath.ofRank(1);
    }
  }

  /**
   * The bytes of a native segment or of a direct buffer, which is the root, as elements of one type
   * and order. It has one subscript if a buffer could hold it. A longer one is cut into rows of
   * {@link #ROW_BYTES}, of which the last may be shorter, so that each subscript still fits an int.
   */
  record NativeSegment(Expr root, AccessPath path, Element element, boolean bigEndian)
      implements Layout {
    public static final int ROW_BYTES = 1 << 30;
  }

  /**
   * The primitive arrays below an array of references, as in {@code m[i][j]} and {@code
   * rows[i].data[j]}. Those that are shorter than the longest, or missing, are padded.
   */
  record Rows(Expr root, AccessPath path, Element element) implements Layout {}

  /**
   * A table that the agent makes at entry: the length of each array at the end of the path, with -1
   * for null and 0 for an object that is not an array.
   */
  record Lengths(Expr root, AccessPath path) implements Layout {
    @Override
    public Element element() {
      return Element.INT;
    }

    @Override
    public Memory.Storage storage() {
      return Memory.Storage.LENGTHS;
    }
  }

  /** A primitive field of the objects on a path, as in {@code bodies[i].mass}. */
  record ObjectFields(Expr root, AccessPath path, Element element) implements Layout {}

  /**
   * Numbers from which the host builds the objects that a nest stores along a path.
   *
   * @param value null unless these are the flags of the elements that are stored to
   */
  record Results(Expr root, AccessPath path, Element element, @Nullable NewValue value)
      implements Layout {}

  /**
   * A table that the agent makes at entry: for each object at the end of the path the index of its
   * class in a list, or -1.
   */
  record ClassTags(Expr root, AccessPath path, List<NodeKind.ClassRef> classes) implements Layout {
    @Override
    public Element element() {
      return Element.BYTE;
    }

    @Override
    public Memory.Storage storage() {
      return Memory.Storage.LENGTHS;
    }
  }

  /** Elements that exist only during a launch, in private, group or scratch storage. */
  record Temporary(Memory.Storage storage, Expr root, AccessPath path, Element element)
      implements Layout {}
}
