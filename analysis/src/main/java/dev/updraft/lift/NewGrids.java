package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The rectangular arrays that the nest makes for itself, as with {@code new int[rows][columns]}.
 * All the elements of one lie in a single {@link NewArrays.NewArray}, row after row. A row is the
 * array with some of its subscripts, and no row can be replaced.
 */
final class NewGrids {
  /**
   * One array.
   *
   * @param elements the flat array
   * @param capacities for each length, the most for which there is room. They are known at entry
   */
  private record Grid(Expr elements, List<Expr> lengths, List<Expr> capacities) {}

  private final NestBuilder builder;
  private final Map<Expr, Grid> made = new HashMap<>();

  NewGrids(NestBuilder builder) {
    this.builder = builder;
  }

  Expr allocate(Element element, List<Expr> lengths) {
    List<Expr> capacities = new ArrayList<>();
    Expr size = builder.pool.constant(Kind.LONG, 1);
    for (Expr length : lengths) {
      Expr most = builder.lengths.atMost(length);
      size = most == null ? size : size.times(most.as(Kind.LONG));
      // Each factor is tested, so that no product overflows and no zero hides a long dimension.
      if (most == null || isTooLong(most.as(Kind.LONG)) || isTooLong(size)) {
        throw builder.refuse(
            Refusal.ALLOCATION,
            "it makes an array whose size has no bound at entry or is over 2^24: " + lengths);
      }
      builder.fault(
          builder.guard.and(length.outside(most.plus(1))),
          builder.refuse(Refusal.ALLOCATION, length + " is negative or too long").refusal());
      capacities.add(most);
    }
    Expr elements = builder.newArrays.allocate(element, builder.pool.apply(Op.TO_INT, size));
    Expr grid = builder.pool.variable(Kind.REF);
    made.put(grid, new Grid(elements, List.copyOf(lengths), List.copyOf(capacities)));
    return grid;
  }

  /** Whether a reference is such an array, or a row of one. */
  boolean holds(Expr reference) {
    return made.containsKey(whole(reference));
  }

  Expr length(Expr reference) {
    return gridOf(reference).lengths.get(depth(reference));
  }

  /** The flat array that holds the elements of a row. Refuses for an array of rows. */
  Expr elements(Expr row) {
    Grid grid = gridOf(row);
    if (depth(row) + 1 != grid.lengths.size()) {
      throw builder.refuse(Refusal.OBJECTS, row + " is no array of primitives");
    }
    return grid.elements;
  }

  /** The place of an element of a row in the flat array. The subscripts must be in range. */
  Expr position(Expr row, Expr index) {
    int depth = depth(row);
    return depth == 0
        ? index
        : position(row.operand(0), row.operand(1))
            .times(gridOf(row).capacities.get(depth))
            .plus(index);
  }

  /** Where two rows of primitives are the same one. At least one of them is of such an array. */
  Expr same(Expr left, Expr right) {
    if (!whole(left).equals(whole(right)) || depth(left) != depth(right)) {
      return builder.pool.truth(false);
    }
    return depth(left) == 0
        ? builder.pool.truth(true)
        : same(left.operand(0), right.operand(0)).and(left.operand(1).equalTo(right.operand(1)));
  }

  private boolean isTooLong(Expr size) {
    return builder.holds(size.outside(size.like(NewArrays.LONGEST_NEW + 1)), false);
  }

  private Grid gridOf(Expr reference) {
    return Objects.requireNonNull(made.get(whole(reference)));
  }

  private static Expr whole(Expr reference) {
    return reference.nodeKind() instanceof NodeKind.Item ? whole(reference.operand(0)) : reference;
  }

  private static int depth(Expr reference) {
    return reference.nodeKind() instanceof NodeKind.Item ? 1 + depth(reference.operand(0)) : 0;
  }
}
