package dev.updraft.section;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.dependence.StridedImage;
import dev.updraft.dependence.StridedImage.Block;
import dev.updraft.dependence.StridedImage.Stride;
import java.math.BigInteger;
import java.util.List;

/**
 * The elements that an access reads or writes. In
 *
 * <pre>{@code
 * for (int y = 1; y < 9; y++)
 *   for (int x = 1; x < 9; x++) a[y * 10 + x] = 0;
 * }</pre>
 *
 * the image of {@code 10*y + x} is {@code a[11:8:10][0:8]}.
 */
public final class Images {
  /** Two strides that interleave leave ragged ends, which take this many pieces at most. */
  private static final long MOST_RAGGED_PIECES = 1 << 14;

  /**
   * Indices of an array.
   *
   * @param exact false if the set may also hold indices that are not accessed
   */
  public record Image(IndexSet set, boolean exact) {}

  private boolean exact;

  private Images(boolean exact) {
    this.exact = exact;
  }

  /** The values from 0 to {@code length - 1} that the index takes on the domain. */
  public static Image of(Polyhedron domain, Linear index, long length) {
    StridedImage cover = StridedImage.of(domain, index, 0, length - 1);
    if (cover.blocks().isEmpty()) {
      return new Image(IndexSet.EMPTY, true);
    }
    // A set has no negative members, so it is built from the least value and clipped at the end.
    long origin = 0;
    for (Block block : cover.blocks()) {
      origin = Math.min(origin, block.first());
    }
    Images images = new Images(cover.exact());
    IndexSet set = images.repeat(images.union(cover.blocks(), origin), cover.repeats());
    set = set.within(-origin, length - origin).shift(origin);
    return new Image(set, images.exact || set.isEmpty());
  }

  private IndexSet union(List<Block> blocks, long origin) {
    int size = blocks.size();
    if (size > 1) {
      return union(blocks.subList(0, size / 2), origin)
          .union(union(blocks.subList(size / 2, size), origin));
    }
    long first = blocks.get(0).first() - origin;
    return repeat(IndexSet.range(first, first + 1), blocks.get(0).strides());
  }

  private IndexSet repeat(IndexSet start, List<Stride> strides) {
    IndexSet set = start;
    long lastStep = 1;
    for (Stride stride : strides) {
      long extent = set.end() - set.first();
      if (extent > stride.step() && isRagged(set, lastStep, stride)) {
        exact = false;
        set = IndexSet.range(set.first(), set.end());
      }
      set = set.repeat(stride.count(), stride.step());
      lastStep = stride.step();
    }
    return set;
  }

  /**
   * The copies of a periodic set line up again only after the least common multiple of period and
   * step.
   */
  private static boolean isRagged(IndexSet set, long lastStep, Stride stride) {
    if (set.isRange()) {
      return false;
    }
    long gcd = BigInteger.valueOf(lastStep).gcd(BigInteger.valueOf(stride.step())).longValue();
    double copies = (double) Math.min(stride.count(), lastStep / gcd);
    double members = (double) Math.min(set.size(), stride.step() / gcd);
    return copies > 1 && copies * members > MOST_RAGGED_PIECES;
  }
}
