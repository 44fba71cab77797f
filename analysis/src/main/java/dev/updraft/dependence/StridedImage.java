package dev.updraft.dependence;

import java.util.List;

/**
 * The values that a form takes on a polyhedron, as strided blocks: a value of one of the blocks,
 * plus a multiple of each repeat's step.
 *
 * @param exact false if it may hold other values too
 */
public record StridedImage(List<Block> blocks, List<Stride> repeats, boolean exact) {
  /** The numbers {@code 0, step, ... (count - 1) * step}, where the step is positive. */
  public record Stride(long count, long step) {}

  /** The sums of {@code first} and one number of each stride. The steps ascend. */
  public record Block(long first, List<Stride> strides) {}

  /**
   * Covers the values from {@code least} to {@code most}. Of the values outside, it may hold any.
   * The cost grows with the rows of a triangle, and not with the size of a box.
   */
  public static StridedImage of(Polyhedron domain, Linear form, long least, long most) {
    return BoxDecomposition.cover(domain.constraints(form), least, most);
  }
}
