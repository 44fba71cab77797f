package dev.updraft.ir;

import java.util.Map;

/**
 * How the host builds what an iteration has made and stored in an array of references or added to a
 * list. A kernel makes no objects. It leaves their numbers in memories, each with the subscripts of
 * the element that is stored to.
 */
public sealed interface NewValue {
  /** An object of a class, with a value for each field. */
  record Instance(NodeKind.ClassRef type, Map<NodeKind.Member, NewValue> fields)
      implements NewValue {}

  /** An array of primitives, whose memory has one more subscript. */
  record Row(Memory elements, NewValue length) implements NewValue {}

  /** A number that the kernel computes. */
  record Computed(Memory memory) implements NewValue {}

  /** The JDK's box for an int or a long that the kernel computes. */
  record Boxed(Memory memory) implements NewValue {}

  /** One of the objects at the end of a path. The kernel computes its row-major index. */
  record Existing(Expr root, AccessPath path, Memory index) implements NewValue {}

  /**
   * A call of {@code add} on an {@code ArrayList}. Its memories have an element for each iteration.
   */
  record Append(NewValue list, NewValue element) implements NewValue {}

  /** A number or a reference that is known at entry. */
  record Known(Expr value) implements NewValue {}
}
