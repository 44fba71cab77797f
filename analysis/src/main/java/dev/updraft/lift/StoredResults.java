package dev.updraft.lift;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NewValue;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Objects and arrays that an iteration makes and stores in an array of references, as in
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) sums[i] = new Complex(a[i].re + b[i].re, a[i].im + b[i].im);
 * }</pre>
 *
 * The kernel stores their numbers, and sets a flag for the element. The host then builds a {@link
 * NewValue} for each flag. So the nest must not read an element that it has replaced, except
 * through the very reference that it stored.
 */
final class StoredResults {
  private final NestBuilder builder;
  private final List<NewValues.Place> stores = new ArrayList<>();

  private final Set<Expr> arraysRead = new LinkedHashSet<>();

  StoredResults(NestBuilder builder) {
    this.builder = builder;
  }

  /**
   * The new value that an element is sure to hold, or null if it must hold what it did at entry.
   */
  @Nullable Expr read(Expr array, Expr index) {
    arraysRead.add(array);
    if (builder.prunedPaths.results.isEmpty()) {
      return null;
    }
    Route slot = builder.arrays.route(array).then(index);
    NewValue value = builder.prunedPaths.results.get(slot.all());
    if (value == null) {
      return null;
    }
    for (NewValues.Place store : stores) {
      Expr here = builder.values.guardIn(store.scope());
      if (store.slot().equals(slot) && here != null && here.implies(store.guard())) {
        builder.values.usedLater.add(slot.all());
        return store.value();
      }
    }
    Expr flag =
        builder.load(
            builder.values.flags(slot, value), slot.subscripts(), array + "[" + index + "]");
    builder.fault(
        builder.guard.and(flag.equalTo(flag.like(0)).not()),
        builder
            .refuse(Refusal.OBJECTS, "it reads an element of " + array + " that it has replaced")
            .refusal());
    return null;
  }

  void store(Expr array, Expr index, Expr value, FrameState frame) {
    builder.requireInlining();
    Refused notNew = builder.refuse(Refusal.OBJECTS, "it stores a reference in " + array);
    if (array.isChoice() || array.isVariable() || !(value.isChoice() || value.isVariable())) {
      throw notNew;
    }
    builder.throwsIf(
        index.outside(builder.arrays.length(array)), array + "[" + index + "] is out of bounds");
    Route slot = builder.arrays.route(array).then(index);
    builder.withEach(
        value,
        one -> {
          if (one.isVariable()) {
            store(new NewValues.Place(slot, one, builder.guard, builder.body), frame);
          } else {
            builder.fault(builder.guard, notNew.refusal());
          }
          return one;
        });
  }

  private void store(NewValues.Place place, FrameState frame) {
    Route slot = place.slot();
    NewValue built = builder.values.build(place, slot, place.value(), frame);
    NewValue known = builder.prunedPaths.results.putIfAbsent(slot.all(), built);
    if (known == null) {
      throw new PrunedPaths.Retry();
    } else if (!known.equals(built)) {
      throw builder.refuse(Refusal.OBJECTS, "it stores objects of two shapes in " + slot.root());
    }
    builder.store(
        builder.values.flags(slot, built), slot.subscripts(), builder.pool.integer(1), slot.name());
    stores.add(place);
  }

  /** Refuses if an array that is stored to can be reached in a second way. */
  void requireUnshared() {
    Set<Route> targets = new LinkedHashSet<>();
    Set<Route> slots = new HashSet<>();
    for (NewValues.Place store : stores) {
      if (!slots.add(store.slot().all()) && builder.values.usedLater.contains(store.slot().all())) {
        throw new Refused(
            Refusal.OBJECTS,
            "it uses an element of " + store.slot().root() + " that two stores set");
      }
      AccessPath path = store.slot().path();
      targets.add(new Route(store.slot().root(), path.prefix(path.length() - 1), List.of()));
    }
    Set<Route> used = new LinkedHashSet<>(targets);
    if (!targets.isEmpty()) {
      arraysRead.forEach(array -> used.add(builder.arrays.route(array).all()));
    }
    for (Route target : targets) {
      for (Route other : used) {
        if (builder.holds(other.equals(target) ? target.repeats() : target.shares(other), false)) {
          throw new Refused(
              Refusal.SHARED_ROWS,
              "it stores references in "
                  + target.name()
                  + (other.equals(target)
                      ? ", which has a row twice"
                      : ", and uses " + other.name()));
        }
      }
    }
  }
}
