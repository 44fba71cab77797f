package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Refusal;
import dev.updraft.lift.SegmentElements.Unit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The methods of {@code MemorySegment}: accesses, slices and bulk copies. */
final class SegmentCalls {
  private static final Pattern LAYOUT =
      Pattern.compile(
          "jdk\\.internal\\.foreign\\.layout\\.ValueLayouts\\$Of"
              + "(Boolean|Byte|Char|Short|Int|Long|Float|Double)Impl");

  /** What a {@code ValueLayout} says. */
  private record ValueLayout(Unit unit, long alignment, boolean isBoolean) {
    static final ValueLayout BYTES = new ValueLayout(Unit.BYTES, 1, false);

    int bytes() {
      return unit.element().bytes();
    }
  }

  /** One end of a bulk copy. */
  private record End(Segment segment, ValueLayout layout, Expr offset) {}

  private final IntrinsicCall call;
  private final NestBuilder builder;

  private SegmentCalls(IntrinsicCall call) {
    this.call = call;
    this.builder = call.builder();
  }

  static boolean lift(IntrinsicCall call) {
    SegmentCalls calls = new SegmentCalls(call);
    return call.returns(
        call.isStatic()
            ? calls.staticMethod()
            : Segment.withEach(call, call.argument(0), calls::instanceMethod));
  }

  private Expr staticMethod() {
    return switch (call.name()) {
      case "ofArray" -> Segment.ofArray(call, call.argument(0)).toReference(call);
      case "ofBuffer" -> Segment.ofBuffer(call, call.argument(0)).toReference(call);
      case "copy" -> copy();
      default -> throw call.unsupported();
    };
  }

  private Expr instanceMethod(Segment segment) {
    return switch (call.name()) {
      case "get", "set", "getAtIndex", "setAtIndex" -> access(segment);
      case "byteSize" -> segment.size();
      case "address" -> segment.address(call);
      case "isReadOnly" -> segment.readOnly();
      case "asReadOnly" -> segment.asReadOnly().toReference(call);
      case "asSlice" -> slice(segment).toReference(call);
      case "fill" -> fill(segment);
      case "copyFrom" -> {
        Segment source = Segment.of(call, call.argument(1));
        Expr zero = source.size().like(0);
        ValueLayout bytes = ValueLayout.BYTES;
        copy(new End(source, bytes, zero), new End(segment, bytes, zero), source.size());
        yield segment.toReference(call);
      }
      default -> throw call.unsupported();
    };
  }

  private Segment slice(Segment segment) {
    Expr offset = call.argument(1);
    return switch (call.method().desc.substring(0, call.method().desc.indexOf(')'))) {
      case "(J" -> segment.slice(call, offset, segment.size().minus(offset));
      case "(JJ" -> segment.slice(call, offset, call.argument(2));
      default -> throw call.unsupported();
    };
  }

  private Expr access(Segment segment) {
    ValueLayout layout = layout(call.argument(1));
    Expr offset = call.argument(2);
    if (call.name().endsWith("AtIndex")) {
      offset = bytesOf(offset, layout, segment);
    }
    boolean stores = call.name().startsWith("set");
    SegmentElements elements =
        checked(new End(segment, layout, offset), offset.like(layout.bytes()), stores);
    Expr here = builder.pool.integer(0);
    if (stores) {
      Expr value = call.argument(3);
      elements.store(here, layout.isBoolean ? ArrayAccesses.narrow(value, Element.BOOLEAN) : value);
      return here;
    }
    Expr value = elements.load(here);
    return layout.isBoolean ? value.equalTo(here).not() : value;
  }

  /** The size of so many elements. The check keeps the product from wrapping around. */
  private Expr bytesOf(Expr count, ValueLayout layout, Segment segment) {
    if (layout.alignment > layout.bytes()) {
      throw builder.refuse(Refusal.EXCEPTION, "its layout's alignment is greater than its size");
    }
    builder.throwsIf(
        count.below(count.like(0)).or(segment.size().below(count)),
        "the index " + count + " is out of the bounds of " + segment.memory());
    return count.times(count.like(layout.bytes()));
  }

  private SegmentElements checked(End end, Expr bytes, boolean stores) {
    if (stores) {
      end.segment.checkWritable(call);
    }
    end.segment.check(call, end.offset, bytes);
    end.segment.checkAlignment(call, end.offset, end.layout.alignment);
    return new SegmentElements(
        call, end.segment, end.offset, end.layout.unit, end.layout.alignment);
  }

  private ValueLayout layout(Expr reference) {
    Matcher type = LAYOUT.matcher(call.classOf(reference).name());
    if (!type.matches()) {
      throw call.unsupported();
    }
    Element element = Element.valueOf(type.group(1).toUpperCase(Locale.ROOT));
    boolean bigEndian = element.bytes() > 1 && call.isBigEndian(call.field(reference, "order"));
    long alignment = call.valueOf(call.field(reference, "byteAlignment"));
    return new ValueLayout(Unit.of(element, bigEndian), alignment, element == Element.BOOLEAN);
  }

  private Expr fill(Segment segment) {
    End all = new End(segment, ValueLayout.BYTES, segment.size().like(0));
    SegmentElements bytes = checked(all, segment.size(), true);
    call.repeat(trips(segment.size()), at -> bytes.store(at, call.argument(1)));
    return segment.toReference(call);
  }

  private Expr copy() {
    List<Expr> all = call.arguments();
    Expr count = all.get(all.size() - 1).as(Kind.LONG);
    if (all.size() == 5) {
      copy(end(0, ValueLayout.BYTES, 1), end(2, ValueLayout.BYTES, 3), count);
    } else if (all.size() == 7) {
      copy(end(0, layout(all.get(1)), 2), end(3, layout(all.get(4)), 5), count);
    } else if (call.takes(0, "MemorySegment")) {
      End source = end(0, layout(all.get(1)), 2);
      copy(source, inArray(3, source.layout), count);
    } else {
      End target = end(2, layout(all.get(3)), 4);
      copy(inArray(0, target.layout), target, count);
    }
    return count;
  }

  private End end(int segment, ValueLayout layout, int offset) {
    return new End(Segment.of(call, call.argument(segment)), layout, call.argument(offset));
  }

  /** The array among the arguments, from the index that follows it. */
  private End inArray(int array, ValueLayout other) {
    Element element = Segment.elementOf(call, call.argument(array));
    if (other.isBoolean || element != other.unit.element()) {
      throw builder.refuse(Refusal.EXCEPTION, "its layout does not fit " + call.argument(array));
    }
    Expr index = call.argument(array + 1).as(Kind.LONG);
    return new End(
        Segment.ofArray(call, call.argument(array)),
        new ValueLayout(Unit.of(element, SegmentElements.NATIVE_BIG_ENDIAN), 1, false),
        index.times(index.like(element.bytes())));
  }

  private void copy(End from, End to, Expr count) {
    if (from.layout.bytes() != to.layout.bytes()) {
      throw builder.refuse(Refusal.EXCEPTION, "it copies between layouts of different sizes");
    }
    bytesOf(count, from.layout, from.segment);
    Expr bytes = bytesOf(count, to.layout, to.segment);
    SegmentElements source = checked(from, bytes, false);
    SegmentElements target = checked(to, bytes, true);
    Expr ahead = to.segment.start().plus(to.offset).minus(from.segment.start().plus(from.offset));
    builder.fault(
        builder
            .guard
            .and(sameMemory(from.segment, to.segment))
            .and(ahead.like(0).below(ahead))
            .and(ahead.below(bytes)),
        builder.refuse(Refusal.CALL, "MemorySegment.copy overtakes its source").refusal());
    Element read = from.layout.unit.element();
    Element stored = to.layout.unit.element();
    call.repeat(
        trips(count),
        at -> target.store(at, Bits.join(List.of(source.load(at)), read, stored, false)));
  }

  /** Two native segments that overlap without being one are found at entry. */
  private Expr sameMemory(Segment one, Segment other) {
    return one.isNative() || other.isNative()
        ? builder.pool.truth(one.memory().equals(other.memory()))
        : builder.arrays.same(one.memory(), other.memory());
  }

  private Expr trips(Expr count) {
    builder.fault(
        builder.guard.and(count.like(Integer.MAX_VALUE).below(count)),
        builder.refuse(Refusal.CALL, "one iteration moves over 2^31 elements").refusal());
    return ByteOffset.narrow(count);
  }
}
