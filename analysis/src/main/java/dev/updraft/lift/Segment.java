package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A memory segment as the nest sees it: some bytes of a native segment or of an array.
 *
 * <p>Nothing here asks whether the segment's arena is open and may be used by this thread. The
 * agent checks that at each entry, for every native segment that the nest touches.
 *
 * @param memory a native segment or a direct buffer that is known at entry, or a primitive array
 * @param start a long: where the bytes start within that memory
 * @param size a long
 * @param readOnly a truth value
 */
record Segment(Expr memory, boolean isNative, Expr start, Expr size, Expr readOnly) {
  private static final String TYPE = "java/lang/foreign/MemorySegment";
  private static final String IMPLEMENTATIONS = "jdk.internal.foreign.";

  /** The groups are the elements' type, and whether it is read-only. */
  private static final Pattern DIRECT_BUFFER =
      Pattern.compile("java\\.nio\\.Direct(Byte|Char|Short|Int|Long|Float|Double)Buffer(R?)[SU]?");

  /** Tells the aggregates that are segments from others. */
  private record Shape(boolean isNative) {}

  /** Runs an action for the segment that a reference stands for, or for each if it is a choice. */
  static Expr withEach(IntrinsicCall call, Expr reference, Function<Segment, Expr> action) {
    return call.builder().withEach(reference, one -> action.apply(of(call, one)));
  }

  static Segment of(IntrinsicCall call, Expr reference) {
    if (reference.nodeKind() instanceof NodeKind.Aggregate node
        && node.shape() instanceof Shape shape) {
      List<Expr> parts = Aggregates.parts(reference);
      return new Segment(parts.get(0), shape.isNative, parts.get(1), parts.get(2), parts.get(3));
    }
    String type = call.classOf(reference).name();
    Expr size = call.field(reference, "length");
    Expr flag = call.field(reference, "readOnly");
    Expr readOnly = flag.equalTo(flag.like(0)).not();
    if (isNative(type)) {
      return new Segment(
          call.builder().world.firstName(reference), true, size.like(0), size, readOnly);
    }
    if (!type.startsWith(IMPLEMENTATIONS + "HeapMemorySegmentImpl")) {
      throw call.unsupported();
    }
    Expr array = call.field(reference, "base");
    Expr header = arrayHeader(call, elementOf(call, array));
    return new Segment(array, false, call.field(reference, "offset").minus(header), size, readOnly);
  }

  static boolean isNative(String className) {
    return className.equals(IMPLEMENTATIONS + "NativeMemorySegmentImpl")
        || className.equals(IMPLEMENTATIONS + "MappedMemorySegmentImpl");
  }

  /** All of an array. */
  static Segment ofArray(IntrinsicCall call, Expr array) {
    Expr length = call.builder().arrays.length(array).as(Kind.LONG);
    Expr size = length.times(length.like(elementOf(call, array).bytes()));
    return new Segment(array, false, size.like(0), size, call.pool().truth(false));
  }

  /** The bytes of a direct buffer from its position to its limit. */
  static Segment ofBuffer(IntrinsicCall call, Expr reference) {
    Matcher type = DIRECT_BUFFER.matcher(call.classOf(reference).name());
    if (!type.matches()) {
      throw call.unsupported();
    }
    Expr buffer = BufferAccesses.contents(call, reference).operand(0);
    Expr start = bytesUpTo(call, buffer, "position", type);
    Expr readOnly = call.pool().truth(!type.group(2).isEmpty());
    return new Segment(buffer, true, start, bytesOf(call, buffer).minus(start), readOnly);
  }

  /** The length of a native segment, or that of a direct buffer up to its limit. */
  static Expr bytesOf(IntrinsicCall call, Expr memory) {
    Matcher type = DIRECT_BUFFER.matcher(call.classOf(memory).name());
    return type.matches() ? bytesUpTo(call, memory, "limit", type) : call.field(memory, "length");
  }

  private static Expr bytesUpTo(IntrinsicCall call, Expr buffer, String field, Matcher type) {
    Expr elements = call.field(buffer, field).as(Kind.LONG);
    Element element = Element.valueOf(type.group(1).toUpperCase(Locale.ROOT));
    return elements.times(elements.like(element.bytes()));
  }

  private Expr firstAddress(IntrinsicCall call) {
    return call.field(memory, isNative(call.classOf(memory).name()) ? "min" : "address");
  }

  static Element elementOf(IntrinsicCall call, Expr array) {
    return call.builder()
        .arrays
        .element(array)
        .orElseThrow(() -> call.builder().refuse(Refusal.RECEIVER, array + " may be of any type"));
  }

  /** The bytes before an array's first element, which a heap segment's offset includes. */
  private static Expr arrayHeader(IntrinsicCall call, Element element) {
    return call.staticField(
            call.find("jdk/internal/misc/Unsafe"), "ARRAY_" + element + "_BASE_OFFSET")
        .orElseThrow(call::unsupported)
        .as(Kind.LONG);
  }

  /** As {@code MemorySegment.address}. */
  Expr address(IntrinsicCall call) {
    return isNative ? firstAddress(call).plus(start) : start;
  }

  /** Adds the check that some bytes lie within it. */
  void check(IntrinsicCall call, Expr offset, Expr bytes) {
    call.builder()
        .throwsIf(
            IntrinsicCall.exceeds(offset, bytes, size),
            "the offset " + offset + " is out of the bounds of " + memory);
  }

  void checkWritable(IntrinsicCall call) {
    call.builder().throwsIf(readOnly, memory + " is read-only");
  }

  /** Adds the check that an offset's address is a multiple of a power of two. */
  void checkAlignment(IntrinsicCall call, Expr offset, long alignment) {
    if (alignment == 1) {
      return;
    }
    Expr position = start.plus(offset);
    Expr misses;
    if (isNative) {
      // Only the address's low bits enter the proof, so that one proof serves many segments.
      Expr low = call.pool().apply(Op.AND, firstAddress(call), offset.like(alignment - 1));
      misses = ByteOffset.misses(position.plus(low), alignment);
    } else {
      boolean tooStrict = alignment > elementOf(call, memory).bytes();
      misses = call.pool().truth(tooStrict).or(ByteOffset.misses(position, alignment));
    }
    call.builder().throwsIf(misses, "the offset " + offset + " is misaligned in " + memory);
  }

  Segment slice(IntrinsicCall call, Expr offset, Expr bytes) {
    check(call, offset, bytes);
    return new Segment(memory, isNative, start.plus(offset), bytes, readOnly);
  }

  Segment asReadOnly() {
    return new Segment(memory, isNative, start, size, readOnly.like(1));
  }

  Expr toReference(IntrinsicCall call) {
    return Aggregates.make(
        call.builder(),
        call.find(TYPE),
        new Shape(isNative),
        List.of(memory, start, size, readOnly));
  }
}
