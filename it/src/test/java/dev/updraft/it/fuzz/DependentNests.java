package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Writes nests whose outermost loop carries a dependence, so that they run in parallel only after a
 * transformation. Offsets, directions and bounds are random, so that many allow the transformation
 * that they look like, and many just do not.
 */
final class DependentNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 10;

  private static final int KINDS = 12;

  /** This kind needs sizes of several blocks. */
  private static final int SUBSTITUTION = 11;

  /** Subscripts stay so far from the ends of their arrays that any offset is in range. */
  private static final int MARGIN = 2;

  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Term size;
  private final Term pivot;
  private final boolean flat;

  private DependentNests(Draft draft, int usualSize) {
    this.draft = draft;
    this.dice = draft.dice;
    this.type = dice.of(Type.NUMBERS);
    this.flat = dice.chance(50);
    this.size =
        draft.parameter(
            draft.name("size"),
            call ->
                call == 0 ? usualSize + dice.below(20) : dice.below(dice.of(4, usualSize + 20)));
    this.pivot =
        draft.parameter(draft.name("pivot"), call -> dice.below(1 + (int) size.most()[call]));
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == PERIOD / 2;
  }

  /** The seeds that give one kind of nest, which {@link #method} numbers. */
  static LongStream seeds(int kind) {
    return LongStream.iterate(PERIOD * kind + PERIOD / 2, seed -> seed + PERIOD * KINDS);
  }

  /** The marked method. The kinds of nest take turns, so that a few programs cover all. */
  static Tree method(Draft draft, long seed) {
    int kind = (int) (seed / PERIOD % KINDS);
    DependentNests nests = new DependentNests(draft, kind == SUBSTITUTION ? 130 : 24);
    LinearPatterns patterns = new LinearPatterns(draft, nests.type);
    Tree nest =
        switch (kind) {
          case 0 -> nests.inPlaceStencil();
          case 1 -> nests.pivotRowAndColumn();
          case 2 -> nests.rowAndColumnSums();
          case 3 ->
              seed / PERIOD / KINDS % 2 == 0
                  ? nests.elimination()
                  : new SteeredSweeps(draft, nests.type).nest();
          case 4 -> patterns.readAhead();
          case 5 -> patterns.scan();
          case 6 -> patterns.compaction();
          case 7 -> patterns.scatter();
          case 8 -> draft.dice.chance(50) ? patterns.search() : patterns.orderedSum();
          case 9 -> nests.sweepsOfPlanes();
          case SUBSTITUTION -> nests.substitution();
          default -> nests.anyNest(List.of(), List.of(nests.matrix(), nests.matrix()), List.of());
        };
    return Stages.method("run", Tree.block(List.of(nest, Stages.hostCode(draft))));
  }

  private Tree inPlaceStencil() {
    Data grid = matrix();
    Term i = counter("i");
    Term j = counter("j");
    List<String> terms = new ArrayList<>();
    for (int count = 1 + dice.below(3); count >= 0; count--) {
      terms.add(at(grid, shifted(i), shifted(j)));
    }
    boolean carries = dice.chance(35);
    terms.add(carries ? "along" : "1");
    Tree update = assign(at(grid, i, j), String.join(dice.of(" + ", " - "), terms));
    Tree carry = statement(carries ? "along -= " + at(grid, i, j) + ";" : "");
    List<Tree> row =
        new ArrayList<>(List.of(loop(j, List.of(i), Tree.block(List.of(update, carry)))));
    if (dice.chance(40)) {
      String value = at(grid, shifted(i), shifted(i)) + " + along";
      row.add(dice.below(2), assign(at(grid, i, i), value));
    }
    return loop(i, List.of(), statement(type + " along = 2;\n#", Tree.block(row)));
  }

  /** Several sweeps over each plane of a volume, as in a solver with successive over-relaxation. */
  private Tree sweepsOfPlanes() {
    Data volume = matrix();
    Data plane = matrix();
    Term planes = draft.parameter(draft.name("planes"), call -> call == 0 ? 12 : dice.below(9));
    Term k = Term.between(draft.name("k"), ZERO, planes);
    boolean repeats = dice.chance(25);
    boolean upwards = dice.chance(60);
    List<Tree> sweeps =
        new ArrayList<>(List.of(statement("%s[] pair = new %1$s[2];".formatted(type))));
    for (int left = dice.of(0, 1, 1, 2); left >= 0; left--) {
      Term j = counter("j");
      Term i = counter("i");
      Function<Term, Term> start =
          at -> repeats ? ZERO : at.plus(Term.of(MARGIN)).times(size.plus(Term.of(2 * MARGIN)));
      Term row = start.apply(k).plus(j);
      String before =
          at(
              volume,
              start.apply(k.plus(Term.of(dice.of(-1, -1, 1)))).plus(rarelyShifted(j)),
              rarelyShifted(i));
      String beside =
          at(volume, row.plus(Term.of(dice.of(-1, 1))), rarelyShifted(i))
              + " - "
              + at(volume, row, shifted(i));
      String fill =
          "for (int half = 0; half < %d; half++) pair[half] += %s;"
              .formatted(dice.of(2, 2, 2, 1), beside);
      Tree point =
          left > 0
              ? assign(at(plane, j, i), before)
              : Tree.block(
                  List.of(
                      statement(dice.chance(90) ? fill.replace("+=", "=") : fill),
                      assign(
                          at(volume, row, i),
                          "pair[0] + pair[1] + " + at(plane, rarelyShifted(j), i))));
      boolean up = left > 0 ? dice.chance(50) : upwards;
      Term columns = dice.chance(15) ? pivot : size;
      sweeps.add(loop(j, "0", size.toString(), up, loop(i, "0", columns.toString(), up, point)));
    }
    return loop(k, "0", planes.toString(), upwards, Tree.block(sweeps));
  }

  /** As in Floyd and Warshall's algorithm. */
  private Tree pivotRowAndColumn() {
    Data grid = matrix();
    boolean repeated = dice.chance(60);
    Term k = repeated ? counter("k") : pivot;
    Term i = counter("i");
    Term j = counter("j");
    String via = at(grid, i, rarelyShifted(k)) + " + " + at(grid, rarelyShifted(k), j);
    Tree update = assign(at(grid, i, j), "Math.min(%s, %s)".formatted(at(grid, i, j), via));
    Tree step = loop(i, List.of(), loop(j, List.of(), update));
    return repeated ? loop(k, List.of(), step) : step;
  }

  private Tree rowAndColumnSums() {
    Data grid = matrix();
    Data rows = draft.plainArray(type);
    Data columns = draft.plainArray(type);
    Term i = counter("i");
    Term j = counter("j");
    Term k = counter("k");
    String factor = dice.of("dot", "dot", at(rows, rarelyShifted(i)));
    Tree spread = assign(at(columns, j), at(grid, i, j) + " * " + factor);
    Tree sum = statement("dot += " + at(grid, i, k) + ";");
    Tree body =
        dice.chance(50)
            ? Tree.block(List.of(loop(k, List.of(i), sum), loop(j, List.of(i), spread)))
            : loop(
                j,
                List.of(i),
                Tree.block(List.of(spread, assign(at(rows, i), at(grid, i, j) + " * " + j))));
    return loop(i, List.of(), statement(type + " dot = 1;\n#", body));
  }

  /** Steps with a serial part, as in a factorisation, and with a value that they carry. */
  private Tree elimination() {
    Data grid = matrix();
    Term k = counter("k");
    Term i = counter("i");
    Term j = counter("j");
    String column = at(grid, i, k);
    Tree gather =
        statement(
            dice.of("norm += %1$s;", "if (%1$s > norm) {\nnorm = %1$s;\nwhere = %2$s;\n}")
                .formatted(column, i));
    String update = at(grid, i, rarelyShifted(k)) + " * " + at(grid, rarelyShifted(k), j);
    String rest = "for (int %s = %s + 1; %1$s < %s; %1$s++) {\n#\n}";
    Tree trailing =
        statement(
            rest.formatted(i, k, size),
            statement(rest.formatted(j, k, size), assign(at(grid, i, j), update + " + total")));
    Tree step =
        statement(
            "%s norm = 1;\nint where = %s;\n#\ntotal = total * 3 + norm + where;\n#\n#\n#"
                .formatted(type, k),
            loop(i, List.of(k), gather),
            rarely("norm == 7"),
            loop(i, List.of(k), assign(column, "norm")),
            dice.chance(30) ? statement("if (norm > 2) {\n#\n}", trailing) : trailing);
    return statement(
        "%s total = 1;\n#\nh += %s;".formatted(type, type.bits("total")), loop(k, List.of(), step));
  }

  /** A triangular solve or a factorisation, written with dot products that grow. */
  private Tree substitution() {
    Data grid = matrix();
    Term i = counter("i");
    if (dice.chance(50)) {
      Data x = draft.plainArray(type);
      String terms = dice.of(i.toString(), i + " - 1", "Math.min(%s, %s)".formatted(i, pivot));
      // A term that reads ahead needs an element that is not finished when its step ends.
      Term ahead = Term.of(dice.of(0, 0, 0, 1, 1, -1));
      Function<Term, String> term = k -> at(grid, i, k) + " * " + at(x, k.plus(ahead));
      return loop(i, "0", size.toString(), true, dot(at(x, i), terms, term, at(grid, i, i)));
    }
    Term left = counter("j");
    Term right = counter("j");
    boolean isSymmetric = dice.chance(40);
    Function<Term, String> ofLeft =
        k ->
            at(grid, i, k)
                + " * "
                + (isSymmetric ? at(grid, left, k) : at(grid, rarelyShifted(k), left));
    Tree lower =
        dot(at(grid, i, left), left.toString(), ofLeft, at(grid, left, rarelyShifted(left)));
    Term column = isSymmetric ? i : right;
    Function<Term, String> ofRight =
        k -> at(grid, i, k) + " * " + (isSymmetric ? "3" : at(grid, k, column));
    Tree upper = dot(at(grid, i, column), i.toString(), ofRight, "1");
    Tree row =
        Tree.block(
            List.of(
                loop(left, "0", i.toString(), true, lower),
                isSymmetric ? upper : loop(right, i.toString(), size.toString(), true, upper)));
    return loop(i, "0", size.toString(), true, row);
  }

  /** Subtracts some terms from an element, in place or in a variable, and then a last value. */
  private Tree dot(String element, String terms, Function<Term, String> term, String last) {
    Term k = counter("k");
    String sum = dice.chance(50) ? element : draft.name("rest");
    // This keeps the values finite and small, and gives each order of the terms another result.
    Tree step =
        statement(
            "%1$s = (%2$s) (%1$s * 3 %% 1009 - %3$s %% 101);".formatted(sum, type, term.apply(k)));
    return statement(
        (sum.equals(element) ? "" : "%s %s = %s;\n".formatted(type, sum, element))
            + "#\n#\n%s = (%s) (%s - %s);".formatted(element, type, sum, last),
        loop(k, "0", terms, true, step),
        rarely(sum + " == 77"));
  }

  /** Up to three loops deep, with any of the counters as subscripts. */
  private Tree anyNest(List<Term> outer, List<Data> arrays, List<String> scalars) {
    Term counter = counter("i");
    List<Term> counters = new ArrayList<>(outer);
    counters.add(counter);
    List<String> known = new ArrayList<>(scalars);
    List<Tree> body = new ArrayList<>();
    for (int left = dice.of(1, 1, 2, 3); left > 0; left--) {
      String value = anyElement(arrays, counters) + " * " + anyElement(arrays, counters);
      value += known.isEmpty() || dice.chance(30) ? "" : " + " + dice.of(known);
      if (counters.size() < 3 && dice.chance(outer.isEmpty() ? 80 : 40)) {
        String sum = draft.name("s");
        known.add(sum);
        body.add(
            statement(
                "%s %s = %s;\n#".formatted(type, sum, anyElement(arrays, counters)),
                anyNest(counters, arrays, known)));
      } else if (!known.isEmpty() && dice.chance(25)) {
        body.add(statement(dice.of(known) + " += " + value + ";"));
      } else {
        Tree store = assign(anyElement(arrays.subList(0, dice.of(1, 2)), counters), value);
        String test = dice.of(counter + " % 3 != 0", anyElement(arrays, counters) + " > 0");
        body.add(dice.chance(15) ? statement("if (" + test + ") {\n#\n}", store) : store);
      }
    }
    return loop(counter, outer, Tree.block(body));
  }

  private String anyElement(List<Data> arrays, List<Term> counters) {
    List<Term> choices = new ArrayList<>(counters);
    choices.addAll(counters);
    choices.add(dice.of(ZERO, pivot));
    Term row = dice.chance(50) ? counters.get(Math.max(0, counters.size() - 2)) : dice.of(choices);
    Term column = dice.chance(50) ? counters.get(counters.size() - 1) : dice.of(choices);
    return at(dice.of(arrays), rarelyShifted(row), rarelyShifted(column));
  }

  private Tree rarely(String condition) {
    return statement(
        dice.chance(25) ? "if (" + condition + ") throw new IllegalStateException();" : "");
  }

  private Tree assign(String element, String value) {
    return statement(element + dice.of(" = ", " += ", " -= ") + value + ";");
  }

  private Data matrix() {
    return flat ? draft.plainArray(type) : draft.matrix(type);
  }

  private String at(Data matrix, Term row, Term column) {
    Term margin = Term.of(MARGIN);
    Term pitch = size.plus(Term.of(2 * MARGIN + 1));
    return matrix.element(
        flat
            ? List.of(row.plus(margin).times(pitch).plus(column).plus(margin))
            : List.of(row.plus(margin), column.plus(margin)));
  }

  private String at(Data vector, Term index) {
    return vector.element(List.of(index.plus(Term.of(MARGIN))));
  }

  private Term shifted(Term index) {
    return index.plus(Term.of(dice.of(-1, -1, 0, 0, 1, 1, -2, 2)));
  }

  private Term rarelyShifted(Term index) {
    return dice.chance(20) ? shifted(index) : index;
  }

  private Term counter(String stem) {
    return Term.between(draft.name(stem), ZERO, size);
  }

  /** Upwards or downwards, over the whole size or a triangle. */
  private Tree loop(Term counter, List<Term> outer, Tree body) {
    String from = "0";
    String to = size.toString();
    if (!outer.isEmpty() && dice.chance(20)) {
      from = dice.of(outer) + dice.of("", " + 1");
    } else if (!outer.isEmpty() && dice.chance(25)) {
      to = dice.of(outer).toString();
    }
    return loop(counter, from, to, dice.chance(85), body);
  }

  private static Tree loop(Term counter, String from, String to, boolean upwards, Tree body) {
    String head =
        upwards
            ? "for (int %s = %s; %1$s < %s; %1$s++) {\n#\n}"
            : "for (int %s = %3$s - 1; %1$s >= %2$s; %1$s--) {\n#\n}";
    return statement(head.formatted(counter, from, to), Tree.block(List.of(body)));
  }
}
