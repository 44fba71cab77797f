package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The references that one loop may change. Each is taken to stay as it is, until an attempt has
 * shown otherwise. Then it becomes a {@link CarriedReference}, or it rotates with others, as the
 * rows of a table do in
 *
 * <pre>{@code
 * for (int i = 1; i <= n; i++) { fill(next, last); int[] old = last; last = next; next = old; }
 * }</pre>
 */
final class CarriedReferences {
  private record Tracked(
      ReferenceForms.Key key,
      String name,
      Expr first,
      Expr start,
      Function<FrameState, Expr> next,
      @Nullable CarriedReference carried) {}

  /** The variables that stand for the references, each with its value before the loop. */
  final Map<Expr, Expr> firstValues = new LinkedHashMap<>();

  private final NestBuilder builder;
  private final Unrolling.Key loop;
  private final Expr counter;
  private final FrameState before;
  private final List<Tracked> tracked = new ArrayList<>();

  /** In the root a reference cannot change, since the host would have to take it over. */
  private final boolean isRoot;

  CarriedReferences(NestBuilder builder, Unrolling.Key loop, Expr counter, FrameState before) {
    this.builder = builder;
    this.loop = loop;
    this.counter = counter;
    this.before = before;
    this.isRoot = !builder.unrolling.isInLoop();
  }

  /**
   * Returns the reference as an iteration starts.
   *
   * @param variable the slot of a local, or the field of a new object; no two may be equal
   * @param next finds the reference at the end of an iteration
   */
  Expr track(
      Object variable, String name, Expr first, FrameState start, Function<FrameState, Expr> next) {
    ReferenceForms.Key key = new ReferenceForms.Key(loop, List.of(variable));
    ReferenceForms forms = builder.prunedPaths.forms;
    // A local that starts as a new value, such as a complex number, is nearly always replaced.
    boolean changes =
        !forms.of(key).isEmpty() || (variable instanceof Integer && builder.objects.isNew(first));
    boolean hasForm =
        changes
            && !isRoot
            && forms.learn(builder, key, first, before, builder.pool.variable(Kind.INT));
    CarriedReference carried = null;
    if (!forms.of(key).isEmpty()) {
      List<Expr> variables = new ArrayList<>();
      carried = new CarriedReference(builder, key, name, hasForm ? null : first, start, variables);
      List<CarriedReference.ArrayMove> moves = new ArrayList<>();
      Map<Expr, Expr> values = carried.encode(first, before, builder.pool.truth(true), moves);
      CarriedReference.copy(builder, moves);
      variables.forEach(one -> firstValues.put(one, values.getOrDefault(one, one.like(0))));
    }
    Expr value = carried != null ? carried.value : rotated(variable, first);
    tracked.add(new Tracked(key, name, first, value, next, carried));
    return value;
  }

  /** The values of the variables for the next iteration. Those that are missing stay. */
  Map<Expr, Expr> close(FrameState end) {
    requireRotation(end);
    int known = builder.prunedPaths.forms.count();
    for (Tracked one : tracked) {
      if (!rotation().containsKey(one.key.steps().get(0))
          && !learn(one, one.next.apply(end), end)) {
        throw changes(one);
      }
    }
    if (builder.prunedPaths.forms.count() > known) {
      throw builder.prunedPaths.startAfresh();
    }
    Map<Expr, Expr> values = new HashMap<>();
    List<CarriedReference.ArrayMove> moves = new ArrayList<>();
    for (Tracked one : tracked) {
      if (one.carried != null) {
        values.putAll(
            one.carried.encode(one.next.apply(end), end, builder.pool.truth(true), moves));
      }
    }
    CarriedReference.copy(builder, moves);
    return values;
  }

  private boolean learn(Tracked one, Expr next, FrameState end) {
    if (next.equals(one.first) || next.equals(one.start)) {
      return true;
    } else if (isRoot) {
      return false;
    }
    return next.isChoice()
        ? learn(one, next.operand(1), end) && learn(one, next.operand(2), end)
        : builder.prunedPaths.forms.learn(builder, one.key, next, end, counter);
  }

  /** For each local that rotates, the local whose array it gets at the end of an iteration. */
  private Map<Object, Object> rotation() {
    return builder.prunedPaths.rotations.getOrDefault(loop, Map.of());
  }

  private Expr rotated(Object variable, Expr first) {
    List<Expr> cycle = new ArrayList<>(List.of(first));
    for (Object at = rotation().get(variable);
        at != null && !at.equals(variable);
        at = rotation().get(at)) {
      cycle.add(before.local((Integer) at));
    }
    Expr phase =
        cycle.size() == 2
            ? builder.pool.apply(Op.AND, counter, counter.like(1))
            : builder.pool.apply(Op.REM, counter, counter.like(cycle.size()));
    Expr value = cycle.get(cycle.size() - 1);
    for (int i = cycle.size() - 2; i >= 0; i--) {
      value = phase.equalTo(phase.like(i)).choose(cycle.get(i), value);
    }
    return value;
  }

  /** Starts again if some locals only rotate new arrays, and refuses if they no longer do. */
  private void requireRotation(FrameState end) {
    Map<Object, Object> passed = new HashMap<>();
    for (Tracked one : tracked) {
      for (Tracked other : tracked) {
        if (mayRotate(one)
            && mayRotate(other)
            && !one.start.equals(other.start)
            && one.next.apply(end).equals(other.start)) {
          passed.put(one.key.steps().get(0), other.key.steps().get(0));
        }
      }
    }
    boolean isPermutation = passed.values().containsAll(passed.keySet());
    if (rotation().isEmpty() && !passed.isEmpty() && isPermutation) {
      builder.prunedPaths.rotations.put(loop, passed);
      throw builder.prunedPaths.startAfresh();
    }
    for (Tracked one : tracked) {
      Object variable = one.key.steps().get(0);
      if (rotation().containsKey(variable)
          && !Objects.equals(rotation().get(variable), passed.get(variable))) {
        throw changes(one);
      }
    }
  }

  private boolean mayRotate(Tracked one) {
    return one.carried == null
        && one.key.steps().get(0) instanceof Integer
        && isNewArray(one.first);
  }

  private boolean isNewArray(Expr reference) {
    return reference.isChoice()
        ? isNewArray(reference.operand(1)) && isNewArray(reference.operand(2))
        : builder.newArrays.isNew(reference) || builder.newGrids.holds(reference);
  }

  private static Refused changes(Tracked one) {
    return new Refused(
        Refusal.CARRIED_VALUE,
        one.name + " refers to another object or array after each iteration");
  }
}
