package dev.updraft.ir;

/** What an {@link Expr} does with its operands. */
public sealed interface NodeKind {
  /** A number encoded as {@link Kind} says. The only constant reference is null. */
  record Constant(long bits) implements NodeKind {}

  /** A value that a {@link Statement} defines. */
  record Variable(int id) implements NodeKind {}

  /** Arithmetic. */
  record Operator(Op op) implements NodeKind {}

  /** The second operand if the first is true, else the third. */
  record Choice() implements NodeKind {}

  /** The result of a function, with one operand for each of its parameters. */
  record Call(PureFunction function) implements NodeKind {}

  /** What a local variable holds at entry. */
  record Local(int slot) implements NodeKind {}

  /** A number that the agent chooses for each launch, such as the first iteration of a chunk. */
  record Parameter(String name) implements NodeKind {}

  /** A field of the operand, or a static field. A reference field of null is null. */
  record Field(Member member) implements NodeKind {}

  /** A string constant. */
  record Text(String text) implements NodeKind {}

  /** The thread that reached the loop. */
  record CurrentThread() implements NodeKind {}

  /** The length of the longest array at the end of a path from the operand; 0 if there is none. */
  record Extent(AccessPath path) implements NodeKind {}

  /** Whether no reference at the end of a path is null, and all arrays there have one length. */
  record Regular(AccessPath path) implements NodeKind {}

  /**
   * Of the objects at the end of a path, the first whose class is the {@code index}th to occur
   * there; null if there are not so many classes.
   */
  record Representative(AccessPath path, int index) implements NodeKind {}

  /** Whether one object occurs twice at the end of a path. */
  record Repeats(AccessPath path) implements NodeKind {}

  /** Whether one object lies at the end of a path from each of the two operands. */
  record Shares(AccessPath first, AccessPath second) implements NodeKind {}

  /** An array of references, taken to have only as many elements as the second operand says. */
  record Prefix() implements NodeKind {}

  /** Stands for what one call adds to lists, as an array with the length of the operand. */
  record Appended(int call) implements NodeKind {}

  /** The greatest or the least element of an array of integers; 0 if it has none. */
  record Extreme(boolean greatest) implements NodeKind {}

  /** The {@link Class} object of a class. */
  record ClassLiteral(ClassRef type) implements NodeKind {}

  /** A reading of the clock as a launch starts. {@code number} tells the loop's readings apart. */
  record Time(boolean inNanos, int number) implements NodeKind {}

  /** A counter that other threads can see, and that a launch changes in one atomic step. */
  sealed interface SharedCounter extends NodeKind {}

  /** The value of an atomic from which several threads take the indices of their iterations. */
  record Claim() implements SharedCounter {}

  /** What the loop has added to an atomic or a {@code LongAdder}. It is 0 at entry. */
  record Tally() implements SharedCounter {}

  /** A direct buffer's elements up to its limit, as an array. */
  record Contents() implements NodeKind {}

  /**
   * An immutable object of the JDK that the nest makes, such as a vector. The operands are a
   * variable that marks it as made there, and then its parts. It exists only during the lifting.
   *
   * @param shape says what the parts are, and equals that of objects which can take its place
   */
  record Aggregate(ClassRef type, Object shape) implements NodeKind {}

  /** An element of an array; null or 0 if there is none. */
  record Item() implements NodeKind {}

  /**
   * The row-major index at which a path first leads from the first operand to the second, or -1.
   */
  record Position(AccessPath path) implements NodeKind {}

  /** Whether two references are the same. */
  record Same() implements NodeKind {}

  /** Whether a reference is an instance of a class, or of exactly that class. */
  record Is(ClassRef type, boolean exactly) implements NodeKind {}

  /** Whether a class can be used without running its initialiser. */
  record Initialised(ClassRef type) implements NodeKind {}

  /** A class. The {@code World} that resolves names supplies the implementation. */
  interface ClassRef {
    /** As {@link Class#getName} gives it. */
    String name();
  }

  /** A field. The {@code World} that resolves names supplies the implementation. */
  interface Member {
    String name();

    Kind kind();

    /** The descriptor of its declared type, such as {@code [D}. */
    String descriptor();

    boolean isFinal();

    boolean isVolatile();

    /** Whether it holds a variable that a lambda has captured, whose name it then has. */
    default boolean isCaptured() {
      return false;
    }
  }
}
