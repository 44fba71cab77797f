package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Op;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * {@code Arrays.sort} on primitives within a nest, as inner loops. Numbers have only one sorted
 * order, so any algorithm gives the JDK's result.
 */
final class ArraySorts {
  private static final String TEMPLATE = "dev/updraft/lift/SortTemplate";

  /** Up to this length, an array whose length is a constant is sorted without a branch. */
  private static final int LONGEST_NETWORK = 32;

  /** Reads the template when a nest first sorts. */
  private static final class Code {
    static final MethodFlow SORT = read();
  }

  private ArraySorts() {}

  static boolean isSort(MethodInsnNode call) {
    return call.owner.equals("java/util/Arrays")
        && call.name.equals("sort")
        && call.desc.charAt(2) != 'L';
  }

  /** The code to inline for such a call. It takes the {@link #arguments}. */
  static World.Method code(NestBuilder builder, InlinedCall caller, MethodInsnNode call) {
    builder.world.requireUnaltered(caller.owner(), call.owner);
    return new World.Method(builder.world.find(caller.owner(), call.owner), Code.SORT);
  }

  /** The array and the range to sort, which is checked as the JDK checks it. */
  static List<Expr> arguments(NestBuilder builder, List<Expr> given) {
    Expr length = builder.arrays.length(given.get(0));
    if (given.size() == 1) {
      return List.of(given.get(0), length.like(0), length);
    }
    builder.requireRange(given.get(1), given.get(2), length, "Arrays.sort");
    return given;
  }

  /**
   * Sorts a short range with a fixed sequence of comparisons, which is Batcher's merge exchange.
   * Returns false for any other range.
   */
  static boolean sortByNetwork(
      NestBuilder builder, MethodInsnNode call, List<Expr> arguments, FrameState frame) {
    Expr from = arguments.get(1);
    Expr length = Polynomial.difference(arguments.get(2), from);
    if (!length.isConstant() || length.bits() < 0 || length.bits() > LONGEST_NETWORK) {
      return false;
    }
    Element element = Element.ofDescriptor(call.desc.charAt(2));
    Expr[] values = new Expr[(int) length.bits()];
    Arrays.setAll(values, i -> builder.arrays.load(arguments.get(0), from.plus(i), element, frame));
    int top = Integer.highestOneBit(Math.max(1, values.length - 1));
    for (int part = top; part > 0; part /= 2) {
      exchange(values, part, part, 0);
      for (int span = top; span > part; span /= 2) {
        exchange(values, span - part, part, part);
      }
    }
    for (int i = 0; i < values.length; i++) {
      builder.arrays.store(arguments.get(0), from.plus(i), element, values[i], frame);
    }
    return true;
  }

  /** Orders the pairs at a distance whose first index has a given value in one bit. */
  private static void exchange(Expr[] values, int distance, int bit, int wanted) {
    for (int i = 0; i + distance < values.length; i++) {
      if ((i & bit) == wanted) {
        Expr first = values[i];
        Expr second = values[i + distance];
        boolean isInteger = first.kind().isInteger();
        Expr swaps = precedes(second, first);
        values[i] =
            isInteger ? first.pool().apply(Op.MIN, first, second) : swaps.choose(second, first);
        values[i + distance] =
            isInteger ? first.pool().apply(Op.MAX, first, second) : swaps.choose(first, second);
      }
    }
  }

  /** Lifts one of the template's native methods, or returns false for any other call. */
  static boolean liftStep(
      NestBuilder builder, InlinedCall template, MethodInsnNode call, FrameState frame) {
    if (!call.owner.equals(TEMPLATE) || !template.flow().owner().equals("java/util/Arrays")) {
      return false;
    }
    List<Expr> operands = frame.pop(Type.getArgumentTypes(call.desc).length);
    String sort = ((MethodInsnNode) template.calls().get(template.calls().size() - 1)).desc;
    Element element = Element.ofDescriptor(sort.charAt(2));
    Expr first = operands.get(0);
    switch (call.name) {
      case "get" -> frame.push(builder.arrays.load(first, operands.get(1), element, frame));
      case "set" -> builder.arrays.store(first, operands.get(1), element, operands.get(2), frame);
      default -> {
        Expr precedes = precedes(first, operands.get(1));
        frame.push(precedes.choose(builder.pool.integer(1), builder.pool.integer(0)));
      }
    }
    return true;
  }

  /** The order of {@code Double.compare}: -0.0 comes before 0.0, and NaN comes last. */
  private static Expr precedes(Expr first, Expr second) {
    Expr isLess = first.below(second);
    if (!first.kind().isFloating()) {
      return isLess;
    }
    Expr bits = first.pool().apply(Op.TO_BITS, first);
    Expr isNegativeZero = bits.below(first.pool().apply(Op.TO_BITS, second));
    return isLess
        .or(first.equalTo(second).and(isNegativeZero))
        .or(first.equalTo(first).and(second.equalTo(second).not()));
  }

  private static MethodFlow read() {
    ClassNode type = new ClassNode();
    try (InputStream in = ArraySorts.class.getResourceAsStream("SortTemplate.class")) {
      new ClassReader(Objects.requireNonNull(in))
          .accept(type, ClassReader.SKIP_FRAMES | ClassReader.SKIP_DEBUG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return MethodFlow.of(
        "java/util/Arrays",
        type.methods.stream()
            .filter(method -> method.name.equals("sort"))
            .findFirst()
            .orElseThrow());
  }
}
