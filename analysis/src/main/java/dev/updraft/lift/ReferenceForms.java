package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What the references that inner loops change have been seen to refer to. One attempt to lift the
 * nest learns that, and the next makes a {@link CarriedReference} of it.
 */
final class ReferenceForms {
  private static final int MOST_FORMS = 4;

  /** A list that grows in each iteration ends here. */
  private static final int MOST_NESTED_OBJECTS = 3;

  /** The references that a few numbers can tell apart. */
  sealed interface Form {}

  /** Null, or one object of the program's. */
  record Known(Expr value) implements Form {}

  /** Any of the objects or rows at the end of a route. */
  record OnPath(Route all) implements Form {}

  /** Any object of a class that the nest has made. */
  record NewObject(NodeKind.ClassRef type) implements Form {}

  /** Any array of one length that the nest has made. */
  record NewArray(Element element, Expr length) implements Form {}

  /**
   * A variable of a loop, or a field below it.
   *
   * @param steps the variable's slot or field, and then a class and a field for each object
   */
  record Key(Unrolling.Key loop, List<Object> steps) {
    Key then(NodeKind.ClassRef type, NodeKind.Member field) {
      List<Object> longer = new ArrayList<>(steps);
      longer.addAll(List.of(type, field));
      return new Key(loop, List.copyOf(longer));
    }

    int depth() {
      return steps.size() / 2;
    }
  }

  private final Map<Key, List<Form>> seen = new HashMap<>();
  private int count;

  List<Form> of(Key key) {
    return List.copyOf(seen.getOrDefault(key, List.of()));
  }

  /** Grows whenever something has been learned. */
  int count() {
    return count;
  }

  /**
   * Adds the forms of a reference, and those of its fields. Returns false, and adds nothing, if it
   * has none.
   *
   * @param iteration the counter of the loop. What the loop makes has a later variable
   */
  boolean learn(NestBuilder builder, Key key, Expr reference, FrameState frame, Expr iteration) {
    Map<Key, List<Form>> more = new HashMap<>();
    if (!new Description(builder, frame, iteration, more).add(key, reference)) {
      return false;
    }
    more.forEach((place, forms) -> count += forms.size() - of(place).size());
    seen.putAll(more);
    return true;
  }

  /** One walk through a reference, which collects the longer lists of forms. */
  private final class Description {
    private final NestBuilder builder;
    private final FrameState frame;
    private final Expr iteration;
    private final Map<Key, List<Form>> more;

    Description(NestBuilder builder, FrameState frame, Expr iteration, Map<Key, List<Form>> more) {
      this.builder = builder;
      this.frame = frame;
      this.iteration = iteration;
      this.more = more;
    }

    boolean add(Key key, Expr reference) {
      if (reference.isChoice()) {
        return add(key, reference.operand(1)) && add(key, reference.operand(2));
      }
      List<Form> forms = more.computeIfAbsent(key, place -> new ArrayList<>(of(place)));
      Form form = formOf(builder, reference, forms).orElse(null);
      if (form == null || !mayBeCarried(key, reference, form)) {
        return false;
      }
      if (!forms.contains(form)) {
        forms.add(form);
      }
      return forms.size() <= MOST_FORMS
          && (!(form instanceof NewObject object) || addFields(key, reference, object.type()));
    }

    private boolean addFields(Key key, Expr object, NodeKind.ClassRef type) {
      for (NodeKind.Member field : builder.world.instanceFields(type)) {
        Expr value =
            Objects.requireNonNull(frame.fields.get(new FrameState.FieldKey(object, field)));
        if (field.kind() == Kind.REF && !add(key.then(type, field), value)) {
          return false;
        }
      }
      return true;
    }

    /** A copy may stand for something new only if nothing can change that any more. */
    private boolean mayBeCarried(Key key, Expr reference, Form form) {
      if (form instanceof Known) {
        // Two grids that a time step swaps are better launched sweep by sweep.
        return reference.isConstant() || key.depth() > 0;
      }
      boolean isFinal = reference.id() > iteration.id() || builder.values.isCopy(reference);
      if (form instanceof NewObject object) {
        return key.depth() < MOST_NESTED_OBJECTS
            && (isFinal
                || builder.world.instanceFields(object.type()).stream()
                    .allMatch(NodeKind.Member::isFinal));
      }
      return isFinal || form instanceof OnPath;
    }
  }

  /**
   * The form of a reference that is no choice. An array takes the length of a form that is known.
   */
  static Optional<Form> formOf(NestBuilder builder, Expr reference, List<Form> known) {
    if (reference.isKnownAtEntry()) {
      return Optional.of(new Known(reference));
    } else if (builder.objects.isNew(reference)) {
      return builder.objects.classOf(reference).map(NewObject::new);
    } else if (builder.newArrays.isNew(reference)) {
      NewArrays.NewArray array = builder.newArrays.of(reference);
      Element element = array.memory.element();
      return known.stream()
          .filter(form -> form instanceof NewArray other && other.element() == element)
          .findFirst()
          .or(
              () ->
                  Optional.<Form>of(new NewArray(element, array.length))
                      .filter(form -> array.length.isKnownAtEntry()));
    }
    return ArrayAccesses.isOnPath(reference) && !builder.newGrids.holds(reference)
        ? Optional.of(new OnPath(builder.arrays.route(reference).all()))
        : Optional.empty();
  }
}
