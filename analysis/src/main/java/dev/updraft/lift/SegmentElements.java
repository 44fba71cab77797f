package dev.updraft.lift;

import dev.updraft.ir.Access;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Numbers of one type that follow each other in a segment, from an offset that has been checked.
 *
 * <p>A nest sees a native segment as an array of one element type: that of its accesses if they
 * agree, and else one from which all can be made up. A segment that holds half floats and bytes is
 * thus an array of bytes, and a half float is two loads.
 */
final class SegmentElements {
  /** The element type and the byte order through which a nest sees some memory. */
  record Unit(Element element, boolean bigEndian) {
    static final Unit BYTES = new Unit(Element.BYTE, false);

    static Unit of(Element element, boolean bigEndian) {
      return element.bytes() == 1 ? BYTES : new Unit(element, bigEndian);
    }

    /** Whether a number of the other kind is a whole number of these. */
    boolean makesUp(Unit other) {
      return equals(BYTES)
          || (element.bytes() <= other.element.bytes() && bigEndian == other.bigEndian);
    }
  }

  /** The JVM of a program lays its arrays out in this order. */
  static final boolean NATIVE_BIG_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;

  private final IntrinsicCall call;
  private final NestBuilder builder;
  private final Segment segment;
  private final Unit wanted;
  private final Unit unit;

  /** The first number's position in the memory, in units, or in bytes if {@link #inPieces}. */
  private final Expr first;

  /** Whether the numbers are cut out of an array's elements, byte by byte. */
  private final boolean inPieces;

  /** {@code alignment} is what the offset's address has been checked to be a multiple of. */
  SegmentElements(IntrinsicCall call, Segment segment, Expr offset, Unit wanted, long alignment) {
    this.call = call;
    this.builder = call.builder();
    this.segment = segment;
    this.wanted = wanted;
    Expr position = segment.start().plus(offset);
    unit =
        segment.isNative()
            ? nativeUnit(position, alignment)
            : Unit.of(Segment.elementOf(call, segment.memory()), NATIVE_BIG_ENDIAN);
    int size = unit.element().bytes();
    ByteOffset split = ByteOffset.of(builder, position, size);
    inPieces =
        !segment.isNative() && !(unit.makesUp(wanted) && (split.mayBeWhole() || alignment >= size));
    if (inPieces) {
      first = position;
      return;
    }
    String what = "the offset " + offset + " falls between the elements of " + segment.memory();
    builder.fault(
        builder.guard.and(split.isBroken(size)), builder.refuse(Refusal.CALL, what).refusal());
    first = split.index(size);
  }

  /** Starts the lifting again if the accesses so far have used elements that do not serve. */
  private Unit nativeUnit(Expr position, long alignment) {
    int size = wanted.element().bytes();
    boolean isWhole = alignment >= size || ByteOffset.of(builder, position, size).mayBeWhole();
    Unit own = isWhole ? wanted : Unit.BYTES;
    Unit known = builder.prunedPaths.units.putIfAbsent(segment.memory(), own);
    if (known == null || known.makesUp(own)) {
      return known == null ? own : known;
    }
    builder.prunedPaths.units.put(segment.memory(), own.makesUp(known) ? own : Unit.BYTES);
    throw new PrunedPaths.Retry();
  }

  /** The number at an int distance from the first. */
  Expr load(Expr distance) {
    Element piece = inPieces ? Element.BYTE : unit.element();
    int count = wanted.element().bytes() / piece.bytes();
    List<Expr> pieces = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Expr at = position(distance, count, i);
      pieces.add(inPieces ? byteOfArray(at) : loadUnit(at));
    }
    return Bits.join(pieces, piece, wanted.element(), wanted.bigEndian());
  }

  void store(Expr distance, Expr value) {
    if (inPieces) {
      throw builder.refuse(
          Refusal.CALL, "it stores to a part of an element of " + segment.memory());
    }
    List<Expr> pieces = Bits.split(value, wanted.element(), unit.element(), wanted.bigEndian());
    for (int i = 0; i < pieces.size(); i++) {
      Expr at = position(distance, pieces.size(), i);
      if (segment.isNative()) {
        access(Access.Mode.STORE, at, ArrayAccesses.narrow(pieces.get(i), unit.element()));
      } else {
        builder.arrays.store(
            segment.memory(), ByteOffset.narrow(at), unit.element(), pieces.get(i), call.frame());
      }
    }
  }

  private Expr position(Expr distance, int perNumber, int piece) {
    return first.plus(distance.as(Kind.LONG).times(first.like(perNumber))).plus(piece);
  }

  private Expr loadUnit(Expr at) {
    if (!segment.isNative()) {
      return builder.arrays.load(
          segment.memory(), ByteOffset.narrow(at), unit.element(), call.frame());
    }
    Expr value = builder.pool.variable(unit.element().kind());
    return builder.pool.named(value, access(Access.Mode.LOAD, at, value).text());
  }

  private Expr byteOfArray(Expr at) {
    Exprs pool = builder.pool;
    int size = unit.element().bytes();
    Expr element = loadUnit(Bits.shifted(Op.SHR, at, Integer.numberOfTrailingZeros(size)));
    Expr within = pool.apply(Op.AND, at.as(Kind.INT), pool.integer(size - 1));
    within = NATIVE_BIG_ENDIAN ? within.like(size - 1).minus(within) : within;
    Expr bits = pool.apply(Op.USHR, Bits.raw(element), within.times(within.like(Byte.SIZE)));
    return pool.apply(Op.TO_BYTE, bits.as(Kind.INT));
  }

  /** A segment that no buffer could hold is seen as rows, so that each subscript fits an int. */
  private Origin access(Access.Mode mode, Expr at, Expr value) {
    Expr root = segment.memory();
    Expr bytes = Segment.bytesOf(call, root);
    int shift = Integer.numberOfTrailingZeros(unit.element().bytes());
    Expr index = ByteOffset.narrow(at);
    List<Expr> subscripts = List.of(index);
    List<Expr> extents = List.of(Bits.shifted(Op.SHR, bytes, shift).as(Kind.INT));
    if (builder.holds(bytes.like(Integer.MAX_VALUE - Long.BYTES).below(bytes), false)) {
      int pitch = Layout.NativeSegment.ROW_BYTES >> shift;
      Expr column = builder.pool.apply(Op.AND, at, at.like(pitch - 1));
      Expr row = Bits.shifted(Op.SHR, at, Integer.numberOfTrailingZeros(pitch));
      Expr rows = builder.pool.apply(Op.DIV, bytes.plus(-1), at.like(pitch << shift)).plus(1);
      subscripts = List.of(row.as(Kind.INT), column.as(Kind.INT));
      extents = List.of(rows.as(Kind.INT), index.like(pitch));
    }
    AccessPath path = AccessPath.ofRank(subscripts.size());
    Layout layout = new Layout.NativeSegment(root, path, unit.element(), unit.bigEndian());
    Memory memory = builder.arrays.register(new Memory(root.toString(), layout, extents));
    Origin origin = new Origin(root + "[" + index + "]", builder.location);
    builder.tallies.note(mode);
    builder.body.add(new Access(mode, builder.guard, memory, subscripts, value, origin));
    return origin;
  }
}
