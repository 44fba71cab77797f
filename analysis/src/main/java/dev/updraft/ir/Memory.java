package dev.updraft.ir;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Elements that a nest loads and stores. No element that is stored to lies in two memories.
 *
 * @param extents one per subscript, known at entry; rows that are shorter have checks of their own
 */
public record Memory(String name, Layout layout, List<Expr> extents) {
  /** The longest array that a device keeps in a thread's private memory. */
  public static final int LONGEST_PRIVATE = 1024;

  /** Where the elements are. */
  public enum Storage {
    /** In the program's arrays and buffers. */
    HOST,
    /**
     * In a table that the agent makes at entry; see {@link Layout.Lengths} and {@link
     * Layout.ClassTags}.
     */
    LENGTHS,
    /** An array that one iteration makes for itself. */
    PRIVATE,
    /** Shared by the threads of one group on a device. */
    GROUP,
    /** Made by the agent for one launch. */
    SCRATCH
  }

  /** Memory that the agent provides for one launch. {@code root} tells it from others. */
  public static Memory temporary(
      String name, Storage storage, Expr root, Element element, List<Expr> extents) {
    AccessPath path = AccessPath.ofRank(extents.size());
    return new Memory(name, new Layout.Temporary(storage, root, path, element), extents);
  }

  public Storage storage() {
    return layout.storage();
  }

  /** Whether an iteration makes it for itself, and a device must keep it in scratch memory. */
  public boolean isLarge() {
    Expr length = extents.get(0);
    return storage() == Storage.PRIVATE
        && (!length.isConstant() || length.bits() > LONGEST_PRIVATE);
  }

  public Expr root() {
    return layout.root();
  }

  public Element element() {
    return layout.element();
  }

  /**
   * The row-major index of an element, as an int. It wraps around if the memory has more than 2^31
   * elements, and then only the difference of two nearby indices is right.
   */
  public Expr flatten(List<Expr> subscripts) {
    return flatten(subscripts, UnaryOperator.identity());
  }

  /** The row-major index of an element, as a long. */
  public Expr flattenWide(List<Expr> subscripts) {
    return flatten(subscripts, value -> value.as(Kind.LONG));
  }

  /** Spells an access to a memory of the program, given each subscript's text with its brackets. */
  public String spell(IntFunction<String> subscripts) {
    boolean throughFields = storage() == Storage.HOST && layout.path().hasFields();
    return throughFields
        ? root() + layout.path().spell(subscripts)
        : name + AccessPath.ofRank(extents.size()).spell(subscripts);
  }

  private Expr flatten(List<Expr> subscripts, UnaryOperator<Expr> widen) {
    Expr index = widen.apply(subscripts.get(0));
    for (int i = 1; i < subscripts.size(); i++) {
      index = index.times(widen.apply(extents.get(i))).plus(widen.apply(subscripts.get(i)));
    }
    return index;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Memory memory
        && layout.equals(memory.layout)
        && name.equals(memory.name)
        && extents.equals(memory.extents);
  }

  /** Each launch looks its memories up in maps, and the root nearly always tells them apart. */
  @Override
  public int hashCode() {
    return root().hashCode();
  }
}
