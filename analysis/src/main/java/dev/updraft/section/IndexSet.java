package dev.updraft.section;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of array indices. Every operation is exact, and costs in proportion to the
 * description of its operands rather than to their elements: a strided box of any size is a few
 * words, and a triangle is one piece per row.
 */
public final class IndexSet {
  /** The set without members. */
  public static final IndexSet EMPTY = new IndexSet(new PeriodicRange[0]);

  /** Receives consecutive indices. */
  @FunctionalInterface
  public interface RunConsumer {
    void accept(long from, long toExclusive);
  }

  /** In ascending order, without overlap. */
  private final PeriodicRange[] pieces;

  /** For each piece, the members in the pieces before it; last comes the size. */
  private final long[] before;

  private final int complexity;

  /**
   * The pieces of the last two sets that were found to contain this one. Each launch of a time step
   * tests the same sections against the same two sets: what the device has, and what only it has.
   * Threads race on these, which at worst repeats a test.
   */
  private PeriodicRange @Nullable [] superset;

  private PeriodicRange @Nullable [] earlierSuperset;

  IndexSet(PeriodicRange... pieces) {
    this.pieces = pieces;
    this.before = new long[pieces.length + 1];
    long total = pieces.length;
    for (int i = 0; i < pieces.length; i++) {
      before[i + 1] = before[i] + pieces[i].size();
      IndexSet pattern = pieces[i].pattern();
      total += pattern == null ? 0 : pattern.complexity;
    }
    complexity = (int) Math.min(Integer.MAX_VALUE, total);
  }

  /** Consecutive indices; none if {@code toExclusive <= from}. */
  public static IndexSet range(long from, long toExclusive) {
    if (toExclusive <= from) {
      return EMPTY;
    }
    requireIndex(from);
    return new IndexSet(PeriodicRange.solid(from, toExclusive));
  }

  /** The union of {@code count} copies, each {@code step} after the last. They may overlap. */
  public IndexSet repeat(long count, long step) {
    if (step <= 0) {
      throw new IllegalArgumentException("the step must be positive: " + step);
    }
    if (count <= 0 || isEmpty()) {
      return EMPTY;
    }
    return count == 1 ? this : Repetition.of(this, count, step);
  }

  /** Adds {@code distance} to every member. No member may become negative. */
  public IndexSet shift(long distance) {
    if (distance == 0 || isEmpty()) {
      return this;
    }
    requireIndex(Math.addExact(end(), distance) - (end() - first()));
    PeriodicRange[] moved = new PeriodicRange[pieces.length];
    for (int i = 0; i < moved.length; i++) {
      moved[i] = pieces[i].shift(distance);
    }
    return new IndexSet(moved);
  }

  /** The members of either set. */
  public IndexSet union(IndexSet other) {
    if (plainlyContains(other)) {
      return this;
    }
    if (other.plainlyContains(this)) {
      return other;
    }
    IndexSet both = simplest(SetOperations.UNION.of(pieces, other.pieces), other);
    if (both == this) {
      other.noteSuperset(this);
    }
    return both;
  }

  /** The members of both sets. */
  public IndexSet intersect(IndexSet other) {
    if (liesApartFrom(other)) {
      return EMPTY;
    }
    if (plainlyContains(other)) {
      return other;
    }
    if (other.plainlyContains(this)) {
      return this;
    }
    IndexSet common = simplest(SetOperations.INTERSECTION.of(pieces, other.pieces), other);
    if (common == this) {
      noteSuperset(other);
    } else if (common == other) {
      other.noteSuperset(this);
    }
    return common;
  }

  /** The members that {@code other} lacks. */
  public IndexSet subtract(IndexSet other) {
    if (liesApartFrom(other)) {
      return this;
    }
    if (other.plainlyContains(this)) {
      return EMPTY;
    }
    IndexSet rest = SetOperations.DIFFERENCE.of(pieces, other.pieces);
    if (rest.isEmpty()) {
      noteSuperset(other);
    }
    return rest.size() == size() ? this : rest;
  }

  /** The members in {@code [from, toExclusive)}. The bounds may be negative. */
  public IndexSet within(long from, long toExclusive) {
    if (isEmpty() || (from <= first() && end() <= toExclusive)) {
      return this;
    }
    SetBuilder result = new SetBuilder();
    for (int i = pieceAt(from); i < pieces.length && pieces[i].lo() < toExclusive; i++) {
      result.add(pieces[i], Math.max(from, pieces[i].lo()), Math.min(toExclusive, pieces[i].hi()));
    }
    return result.build();
  }

  public boolean isEmpty() {
    return pieces.length == 0;
  }

  /** Whether there are members and no gaps between them. */
  public boolean isRange() {
    return !isEmpty() && size() == end() - first();
  }

  /** Whether every member of {@code other} is a member. */
  public boolean containsAll(IndexSet other) {
    return plainlyContains(other) || (other.size() <= size() && other.subtract(this).isEmpty());
  }

  /** Whether the sets have a member in common. */
  public boolean intersects(IndexSet other) {
    return !intersect(other).isEmpty();
  }

  /** Whether {@code index} is a member. Allocates nothing. */
  public boolean contains(long index) {
    int i = pieceAt(index);
    return i < pieces.length && pieces[i].lo() <= index && pieces[i].matches(index);
  }

  /** The number of members. */
  public long size() {
    return before[pieces.length];
  }

  /** The least member, or 0 if there is none. */
  public long first() {
    return isEmpty() ? 0 : pieces[0].lo();
  }

  /** One more than the greatest member, or 0 if there is none. */
  public long end() {
    return isEmpty() ? 0 : pieces[pieces.length - 1].hi();
  }

  /** The number of members below {@code index}. */
  public long rank(long index) {
    int i = pieceAt(index);
    if (i == pieces.length || index <= pieces[i].lo()) {
      return before[i];
    }
    return before[i] + pieces[i].count(pieces[i].lo(), index);
  }

  /** The member that has {@code rank} members below it. */
  public long select(long rank) {
    if (rank < 0 || rank >= size()) {
      throw new IndexOutOfBoundsException("rank " + rank + " in a set of " + size());
    }
    int found = Arrays.binarySearch(before, rank);
    int i = found >= 0 ? found : -found - 2;
    PeriodicRange piece = pieces[i];
    return piece.matchAt(piece.matchesBelow(piece.lo()) + rank - before[i]);
  }

  /** Visits the longest runs of consecutive members, in ascending order. */
  public void forEachRun(RunConsumer consumer) {
    forEachRun(first(), end(), consumer);
  }

  /** Visits the longest runs within {@code [from, toExclusive)}, in ascending order. */
  public void forEachRun(long from, long toExclusive, RunConsumer consumer) {
    RunWalker.visit(this, from, toExclusive, consumer);
  }

  /** The number of pieces in the description, which bounds the cost of an operation. */
  public int complexity() {
    return complexity;
  }

  /** No less than the number of runs, and close to it. Visits none of them. */
  public long mostRuns() {
    long total = 0;
    for (PeriodicRange piece : pieces) {
      IndexSet pattern = piece.pattern();
      long periods = (piece.hi() - 1) / piece.period() - piece.lo() / piece.period() + 1;
      total += pattern == null ? 1 : Math.min(piece.size(), pattern.mostRuns() * periods);
    }
    return total;
  }

  /** The set as a section of a flat array, such as {@code a[3:100:2]}. Long ones are cut short. */
  public String describe(String name) {
    return SectionText.flat(this, name);
  }

  /**
   * The set as a section of an array of arrays.
   *
   * @param pitches for each subscript but the last, how much a step of it adds to the index
   */
  public String describeRows(String name, long... pitches) {
    return SectionText.rows(this, name, pitches);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof IndexSet other && size() == other.size() && containsAll(other);
  }

  @Override
  public int hashCode() {
    return Long.hashCode((size() * 31 + first()) * 31 + end());
  }

  @Override
  public String toString() {
    return describe("");
  }

  PeriodicRange[] pieces() {
    return pieces;
  }

  /** The position of the first piece that ends after {@code index}. */
  int pieceAt(long index) {
    int low = 0;
    int high = pieces.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (pieces[middle].hi() <= index) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean liesApartFrom(IndexSet other) {
    return end() <= other.first() || other.end() <= first();
  }

  /** The cases of {@link #containsAll} that need no new set. */
  private boolean plainlyContains(IndexSet other) {
    if (other == this
        || other.isEmpty()
        || other.superset == pieces
        || other.earlierSuperset == pieces) {
      return true;
    }
    if (other.first() < first() || other.end() > end()) {
      return false;
    }
    return rank(other.end()) - rank(other.first()) == other.end() - other.first()
        || Arrays.equals(pieces, other.pieces);
  }

  private void noteSuperset(IndexSet larger) {
    earlierSuperset = superset;
    superset = larger.pieces;
  }

  /** A union or intersection as large as an operand is that operand, whose form is kept. */
  private IndexSet simplest(IndexSet result, IndexSet other) {
    if (result.size() == size()) {
      return this;
    }
    return result.size() == other.size() ? other : result;
  }

  private static void requireIndex(long index) {
    if (index < 0) {
      throw new IllegalArgumentException("a negative index: " + index);
    }
  }
}
