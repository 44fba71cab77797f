package dev.updraft.lift;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The arrays of primitives that the nest makes. */
final class NewArrays {
  /** The original loop makes a longer array, because that may well exhaust the heap. */
  static final int LONGEST_NEW = 1 << 24;

  /** One array. Its elements lie in private memory until it becomes a row of a result. */
  static final class NewArray {
    final Expr length;
    final Clear clear;
    Memory memory;

    /** The subscripts that come before the index of an element. */
    List<Expr> row = List.of();

    boolean isAccessed;

    /** Whether a result holds a copy of it, which a later store would not reach. */
    boolean isCopied;

    private NewArray(Expr length, Clear clear) {
      this.length = length;
      this.clear = clear;
      this.memory = clear.memory();
    }

    /** The elements for which its memory has room. */
    Expr capacity() {
      return clear.memory().extents().get(0);
    }
  }

  private final NestBuilder builder;
  private final Map<Expr, NewArray> made = new HashMap<>();

  NewArrays(NestBuilder builder) {
    this.builder = builder;
  }

  Expr allocate(Element element, Expr asWritten) {
    // The length of a window from i to i + 9 is known, though its ends are not.
    Expr simpler = Polynomial.difference(asWritten, asWritten.like(0));
    Expr length = simpler.isKnownAtEntry() && !asWritten.isKnownAtEntry() ? simpler : asWritten;
    Expr size = capacityFor(length);
    if (!length.isKnownAtEntry()) {
      builder.fault(
          builder.guard.and(length.outside(size.plus(1))),
          builder
              .refuse(Refusal.ALLOCATION, "the length " + length + " is negative or over " + size)
              .refusal());
    }
    Expr array = builder.pool.variable(Kind.REF);
    Memory memory = Memory.temporary("new", Memory.Storage.PRIVATE, array, element, List.of(size));
    Clear clear = new Clear(builder.guard, memory);
    made.put(array, new NewArray(length.isKnownAtEntry() ? size : length, clear));
    builder.body.add(clear);
    builder.values.made(array);
    return array;
  }

  /** A short array lies in a thread's private memory, whose size must be a constant. */
  private Expr capacityFor(Expr length) {
    Expr guess = builder.lengths.atMost(length);
    Expr most = guess != null ? guess : length.like(Memory.LONGEST_PRIVATE);
    if (builder.holds(most.outside(most.like(LONGEST_NEW + 1)), false)) {
      throw builder.refuse(
          Refusal.ALLOCATION, "it makes an array that may have over 2^24 elements: " + length);
    }
    if (most.isConstant() || builder.holds(most.like(Memory.LONGEST_PRIVATE).below(most), false)) {
      return most;
    }
    if (length.isKnownAtEntry()) {
      return most.like(builder.world.value(most).orElse(1));
    }
    // A guess is rounded up, so that one plan serves many of its values.
    int size = 1;
    while (size < Memory.LONGEST_PRIVATE && builder.holds(most.like(size).below(most), false)) {
      size *= 2;
    }
    return most.like(size);
  }

  boolean isNew(Expr reference) {
    return made.containsKey(reference);
  }

  NewArray of(Expr array) {
    NewArray own = made.get(array);
    if (own == null) {
      throw builder.refuse(Refusal.OBJECTS, array + " is another array in each iteration");
    }
    return own;
  }

  Access access(Access.Mode mode, Expr array, Expr index, Expr value, Origin origin) {
    NewArray own = of(array);
    if (mode != Access.Mode.LOAD) {
      builder.values.requireOriginal(array);
    }
    if (own.isCopied && mode != Access.Mode.LOAD) {
      throw builder.refuse(
          Refusal.ALLOCATION, "it changes " + array + " after it may have stored it");
    }
    if (!own.length.isKnownAtEntry()) {
      builder.throwsIf(index.outside(own.length), origin.text() + " is out of bounds");
    }
    if (!own.row.isEmpty()) {
      builder.values.usedAfterStore(array);
    }
    own.isAccessed = true;
    List<Expr> subscripts = new ArrayList<>(own.row);
    subscripts.add(index);
    return new Access(mode, builder.guard, own.memory, List.copyOf(subscripts), value, origin);
  }

  /** Copies all the elements of one new array into the copy that a loop carries. */
  void overwrite(Expr copy, Expr from) {
    NewArray own = of(copy);
    builder.fault(
        builder.guard.and(own.length.equalTo(of(from).length).not()),
        builder.refuse(Refusal.CARRIED_VALUE, copy + " changes its length").refusal());
    own.isAccessed = true;
    builder.repeat(
        own.length,
        copy.toString(),
        index -> {
          Expr value = builder.pool.variable(own.memory.element().kind());
          Origin origin = new Origin(copy + "[" + index + "]", builder.location);
          builder.body.add(access(Access.Mode.LOAD, from, index, value, origin));
          builder.store(own.memory, List.of(index), value, origin.text());
        });
  }
}
