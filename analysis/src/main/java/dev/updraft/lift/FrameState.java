package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** The locals, operands and new objects' fields at one point of one path. */
final class FrameState {
  /**
   * Names a field of an object that the nest made. If {@code field} is null, it names the scalar
   * that {@link ScalarPromotion} has promoted.
   */
  record FieldKey(Expr object, NodeKind.@Nullable Member field) {}

  final @Nullable Expr[] locals;
  final Map<FieldKey, Expr> fields;

  /** As in the JVM, a long or a double takes two slots; the upper one is null. */
  private final List<@Nullable Expr> stack;

  FrameState(int locals, Map<FieldKey, Expr> fields) {
    this(new Expr[locals], new ArrayList<>(), fields);
  }

  private FrameState(
      @Nullable Expr[] locals, List<@Nullable Expr> stack, Map<FieldKey, Expr> fields) {
    this.locals = locals;
    this.stack = stack;
    this.fields = new LinkedHashMap<>(fields);
  }

  FrameState copy() {
    return new FrameState(locals.clone(), new ArrayList<>(stack), fields);
  }

  /** Takes over all the values of a copy of this frame. */
  void become(FrameState other) {
    System.arraycopy(other.locals, 0, locals, 0, locals.length);
    stack.clear();
    stack.addAll(other.stack);
    fields.putAll(other.fields);
  }

  Expr local(int slot) {
    return Objects.requireNonNull(locals[slot]);
  }

  void push(Expr value) {
    stack.add(value);
    if (value.kind().slots() == 2) {
      stack.add(null);
    }
  }

  Expr pop() {
    Expr top = stack.remove(stack.size() - 1);
    return top != null ? top : Objects.requireNonNull(stack.remove(stack.size() - 1));
  }

  /** The number of stack slots in use. */
  int stackSize() {
    return stack.size();
  }

  void clearStack() {
    stack.clear();
  }

  /** Puts a value of one slot below all others. */
  void pushBottom(Expr value) {
    stack.add(0, value);
  }

  /** The topmost values, the deepest first. */
  List<Expr> pop(int count) {
    List<Expr> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      values.add(0, pop());
    }
    return values;
  }

  /** Gives a field a value where a condition holds. */
  void store(FieldKey key, Expr where, Expr value) {
    fields.merge(key, value, (old, fresh) -> where.choose(fresh, old));
  }

  /** Runs an instruction from {@code pop} to {@code swap}. */
  void shuffle(int opcode) {
    int size = stack.size();
    if (opcode <= Opcodes.POP2) {
      stack.subList(size - 1 - (opcode - Opcodes.POP), size).clear();
    } else if (opcode == Opcodes.SWAP) {
      Collections.swap(stack, size - 1, size - 2);
    } else {
      int copied = 1 + (opcode - Opcodes.DUP) / 3;
      int skipped = (opcode - Opcodes.DUP) % 3;
      stack.addAll(size - copied - skipped, new ArrayList<>(stack.subList(size - copied, size)));
    }
  }

  /** The frame that is this one where a condition holds, and the other elsewhere. */
  FrameState orElse(Expr condition, FrameState other) {
    FrameState merged = other.copy();
    for (int i = 0; i < locals.length; i++) {
      merged.locals[i] = merge(condition, locals[i], other.locals[i]);
    }
    for (int i = 0; i < stack.size(); i++) {
      merged.stack.set(i, merge(condition, stack.get(i), other.stack.get(i)));
    }
    fields.forEach(
        (key, value) -> merged.fields.merge(key, value, (old, own) -> condition.choose(own, old)));
    return merged;
  }

  /** Every expression that {@link #map} would visit. */
  List<Expr> values() {
    List<Expr> values = new ArrayList<>();
    map(
        value -> {
          values.add(value);
          return value;
        });
    return values;
  }

  FrameState map(UnaryOperator<Expr> mapping) {
    FrameState mapped = copy();
    Arrays.setAll(mapped.locals, i -> locals[i] == null ? null : mapping.apply(local(i)));
    mapped.stack.replaceAll(value -> value == null ? null : mapping.apply(value));
    mapped.fields.replaceAll((key, value) -> mapping.apply(value));
    return mapped;
  }

  private static @Nullable Expr merge(Expr condition, @Nullable Expr own, @Nullable Expr other) {
    return own == null || other == null || own.kind() != other.kind()
        ? null
        : condition.choose(own, other);
  }
}
