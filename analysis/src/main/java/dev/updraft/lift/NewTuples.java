package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The short arrays of references that the nest makes for itself, such as {@code {{c, -s}, {s, c}}}
 * or the three corners of a triangle. Each element is like a field of a new object.
 */
final class NewTuples {
  private static final int LONGEST = 8;

  private record Tuple(NodeKind.ClassRef component, int length) {}

  /** One element, as a field. */
  private record Component(int index) implements NodeKind.Member {
    @Override
    public String name() {
      return "element " + index + " of a new array";
    }

    @Override
    public Kind kind() {
      return Kind.REF;
    }

    @Override
    public String descriptor() {
      return "Ljava/lang/Object;";
    }

    @Override
    public boolean isFinal() {
      return false;
    }

    @Override
    public boolean isVolatile() {
      return false;
    }
  }

  private final NestBuilder builder;
  private final Map<Expr, Tuple> made = new HashMap<>();

  NewTuples(NestBuilder builder) {
    this.builder = builder;
  }

  Expr allocate(NodeKind.ClassRef component, Expr length, FrameState frame) {
    if (!length.isConstant() || length.bits() < 1 || length.bits() > LONGEST) {
      throw builder.refuse(Refusal.ALLOCATION, "it makes an array of references");
    }
    Expr array = builder.pool.variable(Kind.REF);
    made.put(array, new Tuple(component, (int) length.bits()));
    for (int i = 0; i < length.bits(); i++) {
      frame.fields.put(key(array, i), array.like(0));
    }
    return array;
  }

  boolean isNew(Expr reference) {
    return made.containsKey(reference);
  }

  /** The length of any array. */
  Expr length(Expr array) {
    return isNew(array) ? builder.pool.integer(of(array).length) : builder.arrays.length(array);
  }

  Expr load(Expr array, Expr index, FrameState frame) {
    check(array, index);
    int last = of(array).length - 1;
    Expr value = Objects.requireNonNull(frame.fields.get(key(array, last)));
    for (int i = last - 1; i >= 0; i--) {
      Expr own = Objects.requireNonNull(frame.fields.get(key(array, i)));
      value = index.equalTo(index.like(i)).choose(own, value);
    }
    return value;
  }

  void store(Expr array, Expr index, Expr value, FrameState frame) {
    check(array, index);
    builder.objects.cast(value, of(array).component);
    for (int i = 0; i < of(array).length; i++) {
      frame.store(key(array, i), index.equalTo(index.like(i)), value);
    }
  }

  private void check(Expr array, Expr index) {
    builder.throwsIf(index.outside(length(array)), array + "[" + index + "] is out of bounds");
  }

  private Tuple of(Expr array) {
    return Objects.requireNonNull(made.get(array));
  }

  private static FrameState.FieldKey key(Expr array, int index) {
    return new FrameState.FieldKey(array, new Component(index));
  }
}
