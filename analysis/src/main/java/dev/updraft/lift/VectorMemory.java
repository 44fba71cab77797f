package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.lift.SegmentElements.Unit;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The loads and stores of vectors: consecutive, masked or gathered, in arrays and segments. */
final class VectorMemory {
  private final IntrinsicCall call;
  private final NestBuilder builder;
  private final Lanes mask;
  private final Element element;
  private final Expr memory;
  private final Expr offset;
  private final boolean gathers;

  /** {@code end} is the number of arguments before the mask. */
  VectorMemory(IntrinsicCall call, Lanes mask, int end) {
    this.call = call;
    this.builder = call.builder();
    this.mask = mask;
    this.element = mask.element();
    memory = call.argument(1);
    offset = call.argument(2);
    gathers = end == 5;
    // JDK 17 has segments in another package, with other fields.
    if (call.name().endsWith("Segment") && !call.takes(1, "java.lang.foreign.MemorySegment")) {
      throw call.unsupported();
    }
  }

  Lanes load() {
    Expr zero = builder.pool.constant(element.kind(), 0);
    Lanes loaded =
        call.name().endsWith("Segment")
            ? inSegment(false, (elements, distance, lane) -> elements.load(distance))
            : inArray((index, lane) -> builder.arrays.load(memory, index, element, call.frame()));
    return mask.like(lane -> mask.get(lane).choose(loaded.get(lane), zero));
  }

  Expr store(Lanes vector) {
    if (call.name().endsWith("Segment")) {
      inSegment(
          true,
          (elements, distance, lane) -> {
            elements.store(distance, vector.get(lane));
            return vector.get(lane);
          });
    } else {
      inArray(
          (index, lane) -> {
            builder.arrays.store(memory, index, element, vector.get(lane), call.frame());
            return vector.get(lane);
          });
    }
    return offset;
  }

  private Lanes inArray(BiFunction<Expr, Integer, Expr> access) {
    Expr length = builder.arrays.length(memory);
    return mask.like(
        lane -> {
          Expr index = offset.plus(lane);
          if (gathers) {
            // The JDK checks the indices of the lanes that the mask leaves out too.
            Expr at = call.argument(4).plus(lane);
            index =
                offset.plus(builder.arrays.load(call.argument(3), at, Element.INT, call.frame()));
            if (!mask.get(lane).isTrue()) {
              builder.throwsIf(index.outside(length), memory + "[" + index + "] is out of bounds");
            }
          }
          Expr chosen = index;
          return masked(lane, () -> access.apply(chosen, lane));
        });
  }

  /** Accesses one lane, which lies at a distance from the first of some elements. */
  private interface LaneAccess {
    Expr apply(SegmentElements elements, Expr distance, int lane);
  }

  private Lanes inSegment(boolean stores, LaneAccess access) {
    Segment segment = Segment.of(call, memory);
    Unit unit = Unit.of(element, call.isBigEndian(call.argument(3)));
    if (stores) {
      segment.checkWritable(call);
    }
    boolean isWhole = mask.values().stream().allMatch(Expr::isTrue);
    // The JDK has its own limits for a masked access that starts outside the segment.
    segment.check(call, offset, offset.like(isWhole ? mask.species().bits() / Byte.SIZE : 0));
    SegmentElements elements = new SegmentElements(call, segment, offset, unit, 1);
    return mask.like(
        lane ->
            masked(
                lane,
                () -> {
                  if (!isWhole) {
                    segment.check(call, offset, offset.like((lane + 1L) * element.bytes()));
                  }
                  return access.apply(elements, builder.pool.integer(lane), lane);
                }));
  }

  private Expr masked(int lane, Supplier<Expr> access) {
    return builder.guard.and(mask.get(lane)).isFalse()
        ? builder.pool.constant(element.kind(), 0)
        : call.where(mask.get(lane), access);
  }
}
