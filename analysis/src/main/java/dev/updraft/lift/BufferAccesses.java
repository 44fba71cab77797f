package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The absolute {@code get} and {@code put} of those NIO buffers whose code ends in raw memory. A
 * direct buffer is an array as long as its limit, and a number in a buffer of bytes is those bytes.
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

  BufferAccesses(NestBuilder builder, FrameState frame) {
    this.builder = builder;
    this.frame = frame;
  }

  /** Lifts a call whose arguments have been popped, or says that its code is to be inlined. */
  boolean run(MethodInsnNode call, NodeKind.ClassRef receiver, List<Expr> arguments) {
    Matcher type = CLASS.matcher(receiver.name());
    Matcher method = METHOD.matcher(call.name);
    if (!type.matches() || !method.matches()) {
      return false;
    }
    boolean puts = method.group(1).equals("put");
    Element element = element(method.group(2) == null ? type.group(1) : method.group(2));
    String start = puts ? "(I" + element.descriptor() + ")" : "(I)" + element.descriptor();
    boolean isArray = receiver.name().startsWith("java.nio.Heap") && method.group(2) == null;
    if (isArray || !call.desc.startsWith(start)) {
      return false;
    }
    if (puts && !type.group(2).isEmpty()) {
      throw builder.refuse(Refusal.EXCEPTION, arguments.get(0) + " is read-only");
    }
    frame.push(
        builder.withEach(
            arguments.get(0),
            buffer -> {
              Range range = rangeOf(buffer, receiver, type, arguments.get(1), element);
              if (!puts) {
                return load(range, element);
              }
              store(range, element, arguments.get(2));
              return buffer;
            }));
    return true;
  }

  private Range rangeOf(
      Expr buffer, NodeKind.ClassRef receiver, Matcher type, Expr index, Element wanted) {
    builder.requireKnown(buffer);
    if (!builder.holds(builder.objects.isNull(field(buffer, "segment")), true)) {
      throw builder.refuse(
          Refusal.CALL,
          buffer + " lies in a memory segment, which may be closed or tied to a thread");
    }
    Element own = element(type.group(1));
    boolean bigEndian =
        own == Element.BYTE
            ? wanted != own
                && !builder.holds(field(buffer, "bigEndian").equalTo(index.like(0)), false)
            : type.group(3).equals("B");
    if (receiver.name().startsWith("java.nio.Direct")) {
      return new Range(
          builder.pool.make(new NodeKind.Contents(), Kind.REF, List.of(buffer)),
          index,
          own,
          bigEndian);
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
    if (range.element() == element) {
      return builder.arrays.load(range.array(), range.index(), element, frame);
    }
    Exprs pool = builder.pool;
    Expr bits = pool.constant(element.bytes() == Long.BYTES ? Kind.LONG : Kind.INT, 0);
    for (int i = 0; i < element.bytes(); i++) {
      Expr one = builder.arrays.load(range.array(), range.index().plus(i), Element.BYTE, frame);
      one = pool.apply(Op.AND, one, one.like(0xff));
      one = bits.kind() == Kind.LONG ? pool.apply(Op.TO_LONG, one) : one;
      bits = pool.apply(Op.OR, bits, pool.apply(Op.SHL, one, shift(range, element, i)));
    }
    return element.kind().isFloating()
        ? pool.apply(Op.FROM_BITS, bits)
        : ArrayAccesses.narrow(bits, element);
  }

  private void store(Range range, Element element, Expr value) {
    if (range.element() == element) {
      builder.arrays.store(range.array(), range.index(), element, value, frame);
      return;
    }
    Exprs pool = builder.pool;
    Expr bits = element.kind().isFloating() ? pool.apply(Op.TO_BITS, value) : value;
    for (int i = 0; i < element.bytes(); i++) {
      Expr one = pool.apply(Op.USHR, bits, shift(range, element, i));
      one = one.kind() == Kind.LONG ? pool.apply(Op.TO_INT, one) : one;
      builder.arrays.store(range.array(), range.index().plus(i), Element.BYTE, one, frame);
    }
  }

  private Expr shift(Range range, Element element, int position) {
    return builder.pool.integer(
        Byte.SIZE * (range.bigEndian() ? element.bytes() - 1 - position : position));
  }

  private Expr field(Expr buffer, String name) {
    NodeKind.Member member =
        builder.objects.classOf(buffer).stream()
            .flatMap(type -> builder.world.instanceFields(type).stream())
            .filter(field -> field.name().equals(name))
            .findFirst()
            .orElseThrow(() -> builder.refuse(Refusal.CALL, "this JDK's buffers have no " + name));
    return builder.objects.read(buffer, member, frame);
  }

  private static Element element(String name) {
    return Element.valueOf(name.toUpperCase(Locale.ROOT));
  }
}
