package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Cuts numbers into narrower elements and joins them again, as memory does. */
final class Bits {
  private Bits() {}

  /** The number of a type that some elements of one type make up, given in their memory order. */
  static Expr join(List<Expr> pieces, Element piece, Element whole, boolean bigEndian) {
    if (piece == whole) {
      return pieces.get(0);
    }
    Exprs pool = pieces.get(0).pool();
    Kind kind = whole.bytes() == Long.BYTES ? Kind.LONG : Kind.INT;
    Expr bits = null;
    for (int i = 0; i < pieces.size(); i++) {
      Expr one = pieces.size() == 1 ? raw(pieces.get(i)) : unsigned(pieces.get(i), piece, kind);
      one = shifted(Op.SHL, one, distance(piece, i, pieces.size(), bigEndian));
      bits = bits == null ? one : pool.apply(Op.OR, bits, one);
    }
    return fromRaw(Objects.requireNonNull(bits), whole);
  }

  /** The elements that make up a number, in their memory order. */
  static List<Expr> split(Expr value, Element whole, Element piece, boolean bigEndian) {
    if (piece == whole) {
      return List.of(value);
    }
    int count = whole.bytes() / piece.bytes();
    List<Expr> pieces = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Expr one = shifted(Op.USHR, raw(value), distance(piece, i, count, bigEndian));
      pieces.add(fromRaw(piece.bytes() == Long.BYTES ? one : one.as(Kind.INT), piece));
    }
    return pieces;
  }

  /** The bits of a number as an int or a long. */
  static Expr raw(Expr value) {
    return value.kind().isFloating() ? value.pool().apply(Op.TO_BITS, value) : value;
  }

  /** The element that has the low bits of an int, or the bits of a long. */
  static Expr fromRaw(Expr bits, Element element) {
    return element.kind().isFloating()
        ? bits.pool().apply(Op.FROM_BITS, bits)
        : ArrayAccesses.narrow(bits, element);
  }

  /** The bits of an element as an int or a long, with zeros above them. */
  static Expr unsigned(Expr value, Element element, Kind kind) {
    Expr bits = raw(value).as(kind);
    return element.bytes() == Integer.BYTES * kind.slots()
        ? bits
        : bits.pool().apply(Op.AND, bits, bits.like((1L << Byte.SIZE * element.bytes()) - 1));
  }

  private static int distance(Element piece, int position, int count, boolean bigEndian) {
    return Byte.SIZE * piece.bytes() * (bigEndian ? count - 1 - position : position);
  }

  static Expr shifted(Op shift, Expr value, int distance) {
    return distance == 0 ? value : value.pool().apply(shift, value, value.pool().integer(distance));
  }
}
