package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.lift.SegmentElements.Unit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads and stores through {@code sun.misc.Unsafe} at an address within a native segment, as in
 * {@code UNSAFE.getByte(segment.address() + offset)}. An access outside that segment is a fault, so
 * the original loop makes it.
 */
final class UnsafeCalls {
  private static final Pattern METHOD =
      Pattern.compile("(get|put)(Byte|Char|Short|Int|Long|Float|Double)");

  /** An address as an offset into a segment. */
  private record Address(Expr segment, Expr offset) {}

  private final IntrinsicCall call;
  private final NestBuilder builder;

  private UnsafeCalls(IntrinsicCall call) {
    this.call = call;
    this.builder = call.builder();
  }

  static boolean lift(IntrinsicCall call) {
    Matcher method = METHOD.matcher(call.name());
    if (!method.matches() || !call.method().desc.startsWith("(J")) {
      throw call.unsupported();
    }
    Element element = Element.valueOf(method.group(2).toUpperCase(Locale.ROOT));
    return call.returns(new UnsafeCalls(call).access(element, method.group(1).equals("put")));
  }

  private Expr access(Element element, boolean stores) {
    requireSilence(call.classOf(call.argument(0)));
    Address address =
        resolve(call.argument(1))
            .orElseThrow(
                () ->
                    builder.refuse(
                        Refusal.CALL,
                        "Unsafe."
                            + call.name()
                            + " gets an address of no segment that it reaches"));
    Segment segment = Segment.of(call, address.segment);
    if (stores) {
      segment.checkWritable(call);
    }
    segment.check(call, address.offset, address.offset.like(element.bytes()));
    Unit unit = Unit.of(element, SegmentElements.NATIVE_BIG_ENDIAN);
    SegmentElements elements = new SegmentElements(call, segment, address.offset, unit, 1);
    Expr here = builder.pool.integer(0);
    if (stores) {
      elements.store(here, call.argument(2));
      return here;
    }
    return elements.load(here);
  }

  /** From JDK 23 on an access may print a warning or throw, which only the original loop can do. */
  private void requireSilence(NodeKind.ClassRef unsafe) {
    Expr option = call.staticField(unsafe, "MEMORY_ACCESS_OPTION").orElse(null);
    String name = option == null ? "ALLOW" : call.constantName(option, call.classOf(option));
    if (name.equals("WARN")) {
      Expr warned = call.staticField(unsafe, "memoryAccessWarned").orElseThrow(call::unsupported);
      if (call.valueOf(warned) == 0) {
        throw builder.refuse(Refusal.NOT_INITIALISED, "Unsafe has not given its warning yet");
      }
    } else if (!name.equals("ALLOW")) {
      throw builder.refuse(Refusal.CALL, "the JVM reports or denies each access through Unsafe");
    }
  }

  /** Finds the term of a sum that is an address. */
  private Optional<Address> resolve(Expr sum) {
    Op op = sum.op();
    if (op != Op.ADD && op != Op.SUB) {
      return sum.isKnownAtEntry() && !sum.isConstant() ? within(sum) : Optional.empty();
    }
    Optional<Address> left = resolve(sum.operand(0));
    if (left.isPresent() || op == Op.SUB) {
      return left.map(
          at -> new Address(at.segment, builder.pool.apply(op, at.offset, sum.operand(1))));
    }
    return resolve(sum.operand(1))
        .map(at -> new Address(at.segment, sum.operand(0).plus(at.offset)));
  }

  /**
   * The segment of an address that is known at entry: the one that it was taken from, or one that
   * the object which stores the address holds too.
   */
  private Optional<Address> within(Expr address) {
    if (!(address.nodeKind() instanceof NodeKind.Field field) || address.operands().isEmpty()) {
      return Optional.empty();
    }
    Expr holder = address.operand(0);
    NodeKind.ClassRef type = call.classOf(holder);
    if (Segment.isNative(type.name())) {
      return field.member().name().equals("min")
          ? Optional.of(new Address(holder, address.like(0)))
          : Optional.empty();
    }
    for (NodeKind.Member member : builder.world.instanceFields(type)) {
      if (member.descriptor().equals("Ljava/lang/foreign/MemorySegment;") && !member.isVolatile()) {
        Expr segment = builder.objects.read(holder, member, call.frame());
        if (!builder.holds(builder.objects.isNull(segment), true)
            && Segment.isNative(call.classOf(segment).name())) {
          Expr offset = address.minus(call.field(segment, "min"));
          if (!builder.holds(offset.outside(call.field(segment, "length")), true)) {
            return Optional.of(new Address(segment, offset));
          }
        }
      }
    }
    return Optional.empty();
  }
}
