package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.lift.ReferenceForms.Form;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reference that an inner loop changes, carried as numbers. In
 *
 * <pre>{@code
 * for (Shape shape : shapes) if (shape.distance(ray) < least) nearest = shape;
 * }</pre>
 *
 * one number tells whether {@code nearest} is still null, and another is its index in {@code
 * shapes}. A new object is carried as a copy of its fields, and a new array as a copy of its
 * elements. Nothing may store to such a copy.
 */
final class CarriedReference {
  /** Where a condition holds at the end of an iteration, an array is copied. */
  record ArrayMove(Expr condition, Expr from, Expr to) {}

  /** The variables for one form, and the reference that they stand for. */
  private record Arm(
      Expr value,
      List<Expr> indices,
      Map<NodeKind.Member, Expr> numbers,
      Map<NodeKind.Member, CarriedReference> references) {}

  /** The reference as an iteration starts. */
  final Expr value;

  private final NestBuilder builder;
  private final List<Form> forms;
  private final List<Arm> arms = new ArrayList<>();
  private final @Nullable Expr initial;
  private final @Nullable Expr selector;
  private final List<Expr> variables;
  private final String name;

  /**
   * Makes the variables and the copies, before the loop.
   *
   * @param initial the value before the loop, if it has none of the forms
   * @param start gets the fields of the copies
   * @param variables gets the variables
   */
  CarriedReference(
      NestBuilder builder,
      ReferenceForms.Key key,
      String name,
      @Nullable Expr initial,
      FrameState start,
      List<Expr> variables) {
    this.builder = builder;
    this.forms = builder.prunedPaths.forms.of(key);
    this.initial = initial;
    this.variables = variables;
    this.name = name;
    forms.forEach(form -> arms.add(arm(key, form, start)));
    selector = arms.size() > 1 || initial != null ? variable(Kind.INT, name) : null;
    Expr chosen = initial;
    for (int i = arms.size() - 1; i >= 0; i--) {
      Expr own = arms.get(i).value;
      chosen =
          chosen == null || selector == null
              ? own
              : selector.equalTo(selector.like(i)).choose(own, chosen);
    }
    value = Objects.requireNonNull(chosen);
  }

  /**
   * The values of the variables that stand for a reference. Those that do not matter are left out.
   *
   * @param where the condition under which the reference is taken
   * @param moves gets the arrays that have to be copied
   */
  Map<Expr, Expr> encode(Expr reference, FrameState frame, Expr where, List<ArrayMove> moves) {
    Map<Expr, Expr> values = new LinkedHashMap<>();
    if (reference.isChoice() && !reference.equals(initial)) {
      Expr condition = reference.operand(0);
      values.putAll(encode(reference.operand(2), frame, where.and(condition.not()), moves));
      encode(reference.operand(1), frame, where.and(condition), moves)
          .forEach(
              (variable, own) ->
                  values.merge(variable, own, (other, same) -> condition.choose(own, other)));
      return values;
    }
    int index =
        reference.equals(initial)
            ? arms.size()
            : forms.indexOf(ReferenceForms.formOf(builder, reference, forms).orElseThrow());
    if (selector != null) {
      values.put(selector, selector.like(index));
    }
    if (index < arms.size()) {
      encode(arms.get(index), reference, frame, where, moves, values);
    }
    return values;
  }

  private void encode(
      Arm arm,
      Expr reference,
      FrameState frame,
      Expr where,
      List<ArrayMove> moves,
      Map<Expr, Expr> values) {
    if (arm.value.isVariable() && !arm.value.equals(reference)) {
      builder.values.copied(arm.value, reference);
      if (builder.newArrays.isNew(reference)) {
        moves.add(new ArrayMove(where, reference, arm.value));
      }
    }
    for (int i = 0; i < arm.indices.size(); i++) {
      values.put(arm.indices.get(i), builder.arrays.route(reference).subscripts().get(i));
    }
    arm.numbers.forEach((field, variable) -> values.put(variable, read(frame, reference, field)));
    arm.references.forEach(
        (field, own) ->
            values.putAll(own.encode(read(frame, reference, field), frame, where, moves)));
  }

  /** Adds the copying of arrays to the end of an iteration. */
  static void copy(NestBuilder builder, List<ArrayMove> moves) {
    List<ArrayMove> open = new ArrayList<>(moves);
    Expr outer = builder.guard;
    while (!open.isEmpty()) {
      // An array is overwritten only once it has been read for the last time.
      ArrayMove move =
          open.stream()
              .filter(one -> open.stream().noneMatch(other -> other.from.equals(one.to)))
              .findFirst()
              .orElseThrow(
                  () -> builder.refuse(Refusal.CARRIED_VALUE, "it swaps and replaces arrays"));
      open.remove(move);
      builder.guard = outer.and(move.condition);
      builder.newArrays.overwrite(move.to, move.from);
    }
    builder.guard = outer;
  }

  private Arm arm(ReferenceForms.Key key, Form form, FrameState start) {
    if (form instanceof ReferenceForms.NewObject object) {
      return copyOfObject(key, object.type(), start);
    }
    List<Expr> indices = new ArrayList<>();
    Expr own;
    if (form instanceof ReferenceForms.OnPath path) {
      Route route = path.all();
      while (indices.size() < route.path().rank()) {
        indices.add(variable(Kind.INT, "the index of " + name));
      }
      own = route.path().follow(route.root(), indices, Kind.REF);
    } else if (form instanceof ReferenceForms.NewArray array) {
      own = builder.pool.named(builder.newArrays.allocate(array.element(), array.length()), name);
      builder.values.standsForOthers(own);
    } else {
      own = ((ReferenceForms.Known) form).value();
    }
    return new Arm(own, indices, Map.of(), Map.of());
  }

  private Arm copyOfObject(ReferenceForms.Key key, NodeKind.ClassRef type, FrameState start) {
    Expr copy = builder.pool.named(builder.objects.allocate(type, start), name);
    builder.values.standsForOthers(copy);
    Arm arm = new Arm(copy, List.of(), new LinkedHashMap<>(), new LinkedHashMap<>());
    for (NodeKind.Member field : builder.world.instanceFields(type)) {
      Expr current;
      if (field.kind() == Kind.REF) {
        CarriedReference own =
            new CarriedReference(
                builder, key.then(type, field), name + "." + field.name(), null, start, variables);
        arm.references.put(field, own);
        current = own.value;
      } else {
        current = variable(field.kind(), field.name());
        arm.numbers.put(field, current);
      }
      start.fields.put(new FrameState.FieldKey(copy, field), current);
    }
    return arm;
  }

  private Expr variable(Kind kind, String text) {
    Expr variable = builder.pool.named(builder.pool.variable(kind), text);
    variables.add(variable);
    return variable;
  }

  private static Expr read(FrameState frame, Expr object, NodeKind.Member field) {
    return Objects.requireNonNull(frame.fields.get(new FrameState.FieldKey(object, field)));
  }
}
