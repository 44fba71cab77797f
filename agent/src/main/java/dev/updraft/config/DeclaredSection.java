package dev.updraft.config;

import java.util.List;
import java.util.stream.Collectors;

/**
 * An entry of {@code copyin}, {@code copyout} or {@code copy}, such as {@code in[0:n]}.
 *
 * @param ranges empty for the whole array. In an array of rows each range is a dimension, as in
 *     {@code m[top:rows][left:columns]}. In a flat array their indices add up, as in {@code
 *     a[start:rows:stride][0:columns]}
 */
public record DeclaredSection(ArrayName array, List<Range> ranges) {

  /** The {@code length} indices {@code start}, {@code start + stride} and so on. */
  public record Range(Expression start, Expression length, Expression stride) {
    @Override
    public String toString() {
      return "["
          + start
          + ":"
          + length
          + (stride.equals(SectionSyntax.ONE) ? "" : ":" + stride)
          + "]";
    }
  }

  public DeclaredSection {
    ranges = List.copyOf(ranges);
  }

  /**
   * Reads one section, or several that {@code +} joins.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static List<DeclaredSection> parse(String text) {
    return new SectionSyntax(text).sections();
  }

  @Override
  public String toString() {
    return array + ranges.stream().map(Range::toString).collect(Collectors.joining());
  }
}
