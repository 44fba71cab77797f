package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The absolute {@code get} and {@code put}, single or in bulk, of those NIO buffers whose code ends
 * in raw memory. A direct buffer is an array as long as its limit, and a number in a buffer of
 * bytes is those bytes.
 */
final class BufferAccesses {
  private static final String TYPES = "(Byte|Char|Short|Int|Long|Float|Double)";

  /** The groups are the elements' type, whether it is read-only, and the byte order of a view. */
  private static final Pattern CLASS =
      Pattern.compile("java\\.nio\\.(?:Direct|Heap|ByteBufferAs)" + TYPES + "Buffer(R?)([BLSU]?)");

  private static final Pattern METHOD = Pattern.compile("(get|put)" + TYPES + "?");

  /** Some consecutive elements of an array. */
  private record Range(Expr array, Expr index, Element element, boolean bigEndian) {}

  private final NestBuilder builder;
  private final FrameState frame;
  private final IntrinsicCall call;

  /** The name of the receiver's class, matched by {@link #CLASS}. */
  private final Matcher type;

  private BufferAccesses(IntrinsicCall call, Matcher type) {
    this.call = call;
    this.builder = call.builder();
    this.frame = call.frame();
    this.type = type;
  }

  static boolean lift(IntrinsicCall call) {
    Matcher method = METHOD.matcher(call.name());
    if (!call.owner().endsWith("Buffer")
        || !method.matches()
        || !call.method().desc.startsWith("(I")) {
      return false;
    }
    Expr receiver = call.argument(0);
    if (ArrayAccesses.isOnPath(receiver)) {
      call.builder().requireKnown(receiver);
    }
    String name = call.builder().objects.classOf(receiver).map(NodeKind.ClassRef::name).orElse("");
    Matcher type = CLASS.matcher(name);
    if (!type.matches() || (name.startsWith("java.nio.Heap") && method.group(2) == null)) {
      return false;
    }
    Element element = element(method.group(2) == null ? type.group(1) : method.group(2));
    return new BufferAccesses(call, type).run(element, method.group(1).equals("put"));
  }

  /** The elements of a direct buffer, up to the limit that it has at entry and so must keep. */
  static Expr contents(IntrinsicCall call, Expr buffer) {
    NestBuilder builder = call.builder();
    if (builder.prunedPaths.changedFields.contains(call.member(buffer, "limit"))) {
      throw builder.refuse(Refusal.FIELD_STORE, "it may change the limit of " + buffer);
    }
    Expr name = builder.world.firstName(buffer);
    return builder.pool.make(new NodeKind.Contents(), Kind.REF, List.of(name));
  }

  private boolean run(Element element, boolean puts) {
    String descriptor = call.method().desc;
    boolean isBulk = descriptor.startsWith("(I[");
    if (!isBulk && !descriptor.startsWith(puts ? "(I" + element.descriptor() + ")" : "(I)")) {
      return false;
    }
    if (puts && !type.group(2).isEmpty()) {
      throw builder.refuse(Refusal.EXCEPTION, call.argument(0) + " is read-only");
    }
    return call.returns(
        builder.withEach(
            call.argument(0),
            buffer -> {
              if (isBulk) {
                copy(buffer, element, puts);
              } else if (puts) {
                store(rangeOf(buffer, call.argument(1), element), element, call.argument(2));
              } else {
                return load(rangeOf(buffer, call.argument(1), element), element);
              }
              return buffer;
            }));
  }

  /** Copies between a buffer and an array, which cannot be the one behind it. */
  private void copy(Expr buffer, Element element, boolean puts) {
    Expr index = call.argument(1);
    Expr array = call.argument(2);
    Expr length = builder.arrays.length(array);
    boolean isWhole = call.arguments().size() == 3;
    Expr start = isWhole ? index.like(0) : call.argument(3);
    Expr count = isWhole ? length : call.argument(4);
    builder.throwsIf(
        IntrinsicCall.exceeds(index, count, field(buffer, "limit"))
            .or(IntrinsicCall.exceeds(start, count, length)),
        buffer + "." + call.name() + " is out of bounds");
    call.repeat(
        count,
        at -> {
          Range range = rangeOf(buffer, index.plus(at), element);
          if (puts) {
            store(range, element, builder.arrays.load(array, start.plus(at), element, frame));
          } else {
            builder.arrays.store(array, start.plus(at), element, load(range, element), frame);
          }
        });
  }

  private Range rangeOf(Expr buffer, Expr index, Element wanted) {
    builder.requireKnown(buffer);
    Element own = element(type.group(1));
    boolean bigEndian =
        own == Element.BYTE
            ? wanted != own
                && !builder.holds(field(buffer, "bigEndian").equalTo(index.like(0)), false)
            : type.group(3).equals("B");
    if (type.group().startsWith("java.nio.Direct")) {
      return new Range(contents(call, buffer), index, own, bigEndian);
    }
    Expr limit = field(buffer, "limit");
    Expr last = index.plus(wanted.bytes() / own.bytes() - 1);
    builder.throwsIf(
        index.outside(limit).or(last.outside(limit)), buffer + "[" + index + "] is out of bounds");
    Expr bytes = own == Element.BYTE ? buffer : field(buffer, "bb");
    Expr array = field(bytes, "hb");
    if (builder.holds(builder.objects.isNull(array), false)) {
      throw builder.refuse(Refusal.CALL, buffer + " is an unaligned view of a direct buffer");
    }
    Expr distance =
        builder.pool.apply(Op.TO_INT, field(buffer, "address").minus(field(bytes, "address")));
    Expr first = field(bytes, "offset").plus(distance).plus(index.times(index.like(own.bytes())));
    return new Range(array, first, Element.BYTE, bigEndian);
  }

  private Expr load(Range range, Element element) {
    List<Expr> pieces = new ArrayList<>();
    for (int i = 0; i < element.bytes() / range.element().bytes(); i++) {
      pieces.add(builder.arrays.load(range.array(), range.index().plus(i), range.element(), frame));
    }
    return Bits.join(pieces, range.element(), element, range.bigEndian());
  }

  private void store(Range range, Element element, Expr value) {
    List<Expr> pieces = Bits.split(value, element, range.element(), range.bigEndian());
    for (int i = 0; i < pieces.size(); i++) {
      builder.arrays.store(
          range.array(), range.index().plus(i), range.element(), pieces.get(i), frame);
    }
  }

  private Expr field(Expr buffer, String name) {
    return call.field(buffer, name);
  }

  private static Element element(String name) {
    return Element.valueOf(name.toUpperCase(Locale.ROOT));
  }
}
