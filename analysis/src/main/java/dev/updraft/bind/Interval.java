package dev.updraft.bind;

import dev.updraft.ir.Element;
import dev.updraft.ir.Kind;

/** The least and the greatest value that an integer may have. */
record Interval(long low, long high) {
  static final Interval INT = new Interval(Integer.MIN_VALUE, Integer.MAX_VALUE);

  /** No bound at all. */
  static final Interval LONG = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);

  static Interval of(Kind kind) {
    return kind == Kind.LONG ? LONG : INT;
  }

  static Interval of(Element element) {
    return switch (element) {
      case BOOLEAN, BYTE -> new Interval(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case CHAR -> new Interval(0, Character.MAX_VALUE);
      case SHORT -> new Interval(Short.MIN_VALUE, Short.MAX_VALUE);
      default -> of(element.kind());
    };
  }

  boolean contains(Interval other) {
    return low <= other.low && other.high <= high;
  }

  boolean overlaps(Interval other) {
    return low <= other.high && other.low <= high;
  }

  Interval hull(Interval other) {
    return new Interval(Math.min(low, other.low), Math.max(high, other.high));
  }
}
