package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Refusal;
import java.util.List;

/** {@code System.arraycopy} within a nest, as one more inner loop. */
final class ArrayCopy {
  private ArrayCopy() {}

  static void lift(NestBuilder builder, FrameState frame) {
    List<Expr> arguments = frame.pop(5);
    Expr from = arguments.get(0);
    Expr start = arguments.get(1);
    Expr to = arguments.get(2);
    Expr target = arguments.get(3);
    Expr length = arguments.get(4);
    ArrayAccesses arrays = builder.arrays;
    Element element =
        arrays
            .element(from)
            .orElseThrow(() -> builder.refuse(Refusal.RECEIVER, "it copies arrays of any type"));
    if (arrays.element(to).orElse(null) != element) {
      throw builder.refuse(Refusal.EXCEPTION, "it copies between arrays of different types");
    }
    builder.throwsIf(
        length
            .below(length.like(0))
            .or(exceeds(start, length, arrays.length(from)))
            .or(exceeds(target, length, arrays.length(to))),
        "System.arraycopy is out of bounds");
    builder.fault(
        builder
            .guard
            .and(arrays.same(from, to))
            .and(start.below(target))
            .and(target.minus(start).below(length)),
        builder.refuse(Refusal.CALL, "System.arraycopy overtakes its source").refusal());
    builder.repeat(
        length,
        "System.arraycopy",
        counter -> {
          Expr value = arrays.load(from, start.plus(counter), element, frame);
          arrays.store(to, target.plus(counter), element, value, frame);
        });
  }

  private static Expr exceeds(Expr start, Expr length, Expr size) {
    return start.below(start.like(0)).or(size.minus(length).below(start));
  }
}
