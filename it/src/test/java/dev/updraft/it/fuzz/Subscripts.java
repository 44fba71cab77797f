package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ONE;
import static dev.updraft.it.fuzz.Term.ZERO;

import dev.updraft.it.fuzz.Scope.Axis;
import dev.updraft.it.fuzz.Scope.Home;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Chooses the elements that a loop accesses. Most are independent, often by the narrowest margin.
 */
final class Subscripts {
  /** The length of an array that is indexed by data. */
  static final int TABLE = 16;

  private static final int MOST_ARRAYS = 6;
  private static final long LONGEST = 50_000;

  /** An element of an array. */
  record Place(Data data, List<Term> subscripts) {}

  private Subscripts() {}

  static Place toWrite(Scope scope) {
    Scope.Nest nest = scope.nest;
    List<Data> free = new ArrayList<>(ordinary(scope));
    if (!scope.draft.misbehaves()) {
      free.removeIf(a -> nest.written.containsKey(a) ? !isAtHome(scope, a) : nest.read.contains(a));
    }
    Data data = choose(scope, free);
    if (!isAtHome(scope, data)) {
      nest.written.put(data, new Home(scope.owners(), home(scope, data, scope.owners())));
    }
    return new Place(data, nearHome(scope, data));
  }

  static Place toRead(Scope scope) {
    List<Data> arrays = new ArrayList<>(ordinary(scope));
    if (!scope.draft.misbehaves()) {
      arrays.removeIf(a -> scope.nest.written.containsKey(a) && !seesHome(scope, a));
    }
    Data data = choose(scope, arrays);
    if (seesHome(scope, data) && !scope.draft.misbehaves()) {
      return new Place(data, nearHome(scope, data));
    }
    scope.nest.read.add(data);
    List<Axis> axes = new ArrayList<>(scope.axes);
    axes.removeIf(axis -> scope.dice.chance(20));
    List<Term> subscripts = home(scope, data, axes);
    int d = scope.dice.below(data.rank);
    if (scope.dice.chance(45)) {
      subscripts.set(d, inBounds(scope, bent(scope, subscripts.get(d))));
    }
    return new Place(data, subscripts);
  }

  /** A subscript below {@link #TABLE} that comes from data, and that is at times out of bounds. */
  static Term gathered(Scope scope) {
    List<Data> known = scope.draft.arrays.stream().filter(Data::holdsIndices).toList();
    Data data = known.isEmpty() ? scope.draft.plainArray(Type.INT) : known.get(0);
    data.role = Data.Role.INDICES;
    return Term.between(data.element(List.of(scope.index())), ZERO, Term.of(TABLE));
  }

  /** The same element of a plain array or of a new one, as a condition chooses. */
  static String ofEither(Scope scope, Place place) {
    Data other = scope.draft.plainArray(place.data().type);
    other.role = Data.Role.RESERVED;
    other.makeRoom(place.subscripts());
    place.data().makeRoom(place.subscripts());
    String test = scope.dice.of("flag", "flag", scope.index().atom() + " % 2 == 0");
    return "(%s ? %s : %s)[%s]"
        .formatted(test, place.data().name, other.name, place.subscripts().get(0));
  }

  private static List<Data> ordinary(Scope scope) {
    return scope.draft.arrays.stream().filter(a -> a.role == Data.Role.ANY).toList();
  }

  private static Data choose(Scope scope, List<Data> arrays) {
    boolean fresh = scope.draft.arrays.size() < MOST_ARRAYS && scope.dice.chance(25);
    return arrays.isEmpty() || fresh ? scope.draft.anyArray() : scope.dice.of(arrays);
  }

  private static boolean isAtHome(Scope scope, Data data) {
    return seesHome(scope, data) && scope.nest.written.get(data).owners().equals(scope.owners());
  }

  private static boolean seesHome(Scope scope, Data data) {
    Home home = scope.nest.written.get(data);
    return home != null && scope.axes.containsAll(home.owners());
  }

  private static List<Term> nearHome(Scope scope, Data data) {
    List<Term> subscripts = new ArrayList<>(scope.nest.written.get(data).subscripts());
    int d = scope.dice.below(data.rank);
    if (scope.dice.chance(10 + scope.draft.mischief)) {
      Term distance = scope.dice.of(scope.draft.gap, scope.draft.gap, ONE, Term.of(-1));
      subscripts.set(d, inBounds(scope, subscripts.get(d).plus(distance)));
    } else if (scope.draft.misbehaves()) {
      subscripts.set(d, inBounds(scope, bent(scope, subscripts.get(d))));
    }
    return subscripts;
  }

  /** Assigns the axes to the dimensions, and flattens those that share one. */
  private static List<Term> home(Scope scope, Data data, List<Axis> loops) {
    Dice dice = scope.dice;
    Draft draft = scope.draft;
    List<Axis> axes = new ArrayList<>(loops);
    if (axes.size() > 1 && dice.chance(25)) {
      Collections.swap(axes, 0, 1 + dice.below(axes.size() - 1));
    }
    List<Term> subscripts = new ArrayList<>(Collections.nCopies(data.rank, ZERO));
    int first = dice.chance(50) ? 0 : Math.max(0, data.rank - axes.size());
    for (int a = 0; a < axes.size(); a++) {
      Axis axis = axes.get(a);
      int d = Math.min(first + a, data.rank - 1);
      Term index = axis.index();
      if (dice.chance(10)) {
        index = Term.between(axis.span() + " - 1 - " + index.atom(), ZERO, axis.span());
      }
      Term stride = dice.chance(50) ? axis.span() : axis.span().plus(draft.pad);
      Term outer = subscripts.get(d);
      subscripts.set(d, outer == ZERO ? index : outer.times(stride).plus(index));
    }
    for (int d = 0; d < data.rank; d++) {
      Term index = subscripts.get(d);
      if (index != ZERO && dice.chance(22 / data.rank)) {
        index = index.times(dice.of(Term.of(2), Term.of(3), draft.inc, draft.inc));
      }
      if (dice.chance(35 / data.rank)) {
        index = index.plus(dice.of(draft.off, draft.off, ONE, draft.q));
      }
      subscripts.set(d, inBounds(scope, index));
    }
    return subscripts;
  }

  /** A subscript that is shifted, folded, wrapped or not affine at all. */
  private static Term bent(Scope scope, Term index) {
    Draft draft = scope.draft;
    String text = index.atom();
    Term table = Term.between("", ZERO, Term.of(TABLE));
    return switch (scope.dice.below(16)) {
      case 0, 1, 2 -> index.plus(Term.of(scope.dice.of(-2, -1, 1, 2)));
      case 3 -> index.plus(scope.dice.of(draft.gap, draft.m, draft.n));
      case 4 -> index.plus(scope.index());
      case 5 -> index.minus(scope.index());
      case 6 -> index.with(text + scope.dice.of(" / 2", " >> 1"), ONE, (a, b) -> a >> b);
      case 7 -> table.spelt(text + scope.dice.of(" % 7", " & 15", " % (q + 1)"));
      case 8 -> table.spelt("Math.floorMod(" + index + " - 3, 5)");
      case 9 -> index.with("Math.min(" + index + " + 1, n)", draft.n, (a, b) -> Math.min(a + 1, b));
      case 10 -> index.with("Math.max(" + index + " - 1, 0)", ONE, (a, b) -> Math.max(a - b, 0));
      case 11 -> index.spelt(scope.dice.of("big + " + text + " - big", "(int) (long) " + text));
      case 12 -> index.spelt(text + " * 65536 * 65536 + " + text);
      case 13 -> Term.between("(byte) " + text + " & 0xFF", ZERO, Term.of(256));
      default -> gathered(scope);
    };
  }

  private static Term inBounds(Scope scope, Term subscript) {
    Term index = subscript;
    if (index.text().matches(".*(&|>>).*")) {
      index = index.spelt(index.atom());
    }
    if (index.highest() > LONGEST || index.lowest() < -LONGEST) {
      return Term.between("(" + index.atom() + " & 1023)", ZERO, Term.of(1024));
    }
    boolean shifted = !scope.draft.misbehaves();
    return shifted && index.lowest() < 0 ? index.plus(Term.of(-index.lowest())) : index;
  }
}
