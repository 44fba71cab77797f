package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes the nests that a GPU has special schedules for: products, convolutions, long sums, sums by
 * groups, searches among sums and repeated stencils. Such a schedule needs a nest that cannot fault
 * and has a particular shape, which {@link Stages} hardly ever writes. Types, sizes, layouts and
 * operators are random.
 */
final class RegularNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 25;

  private final Draft draft;
  private final Dice dice;
  private final Type type;

  private RegularNests(Draft draft) {
    this.draft = draft;
    this.dice = draft.dice;
    this.type = dice.of(Type.NUMBERS);
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == PERIOD - 1;
  }

  static boolean givesGroupSums(long seed) {
    return isChosenBy(seed) && seed / PERIOD % 8 == 6;
  }

  static boolean givesSearch(long seed) {
    return isChosenBy(seed) && seed / PERIOD % 8 == 5;
  }

  /** The marked method. The kinds of nest take turns, so that a few programs cover all. */
  static Tree method(Draft draft, long seed) {
    RegularNests nests = new RegularNests(draft);
    Tree nest =
        switch ((int) (seed / PERIOD % 4)) {
          case 0 -> nests.product();
          case 1 -> givesSearch(seed) ? nests.search() : nests.convolution();
          case 2 -> givesGroupSums(seed) ? nests.groupSums() : nests.longSum();
          default -> nests.stencil(1 + (int) (seed / PERIOD / 4 % 3));
        };
    return Stages.method("run", Tree.block(List.of(nest, Stages.hostCode(draft))));
  }

  /** Each operand follows one axis, so a work-group can stage it in local memory. */
  private Tree product() {
    int least = dice.of(17, 33, 65);
    Term rows = size(least, least + 5);
    Term columns = size(least, least + 5);
    Term depth = size(33, 60);
    Term i = counter("i", rows);
    Term j = counter("j", columns);
    Term k = counter("k", depth);
    String term = combined(element(i, rows, k, depth), element(k, depth, j, columns), k);
    Tree sum = sum(loop(k, depth, accumulate(term)), element(i, rows, j, columns));
    return loop(i, rows, loop(j, columns, sum));
  }

  /** A load follows both axes, so only neighbouring rows of a register tile can share loads. */
  private Tree convolution() {
    int least = dice.of(17, 33);
    Term rows = size(least, least + 5);
    Term columns = size(least, 2 * least - 5);
    int width = 2 + dice.below(4);
    Term taps = size(width, width);
    Term i = counter("i", rows);
    Term j = counter("j", columns);
    Term k = counter("k", taps);
    Term pitch = columns.plus(taps);
    String pixel = draft.plainArray(type).element(List.of(i.times(pitch).plus(j).plus(k)));
    String weight = draft.plainArray(type).element(List.of(k));
    String ofRow = element(i, rows, k, taps);
    String term =
        combined(combined(pixel, weight, j), combined(ofRow, element(k, taps, j, columns), k), i);
    Tree sum = sum(loop(k, taps, accumulate(term)), element(i, rows, j, columns));
    return loop(i, rows, loop(j, columns, sum));
  }

  /** Few points with long sums, so that several threads share each. */
  private Tree longSum() {
    Term rows = size(1, 100);
    Term length = size(100, 400);
    Term i = counter("i", rows);
    Term k = counter("k", length);
    String term =
        combined(element(i, rows, k, length), draft.plainArray(type).element(List.of(k)), i);
    String result = draft.plainArray(type).element(List.of(i));
    return loop(i, rows, sum(loop(k, length, accumulate(term)), result));
  }

  /** Each row takes a sum with every centre, and uses those sums in their order. */
  private Tree search() {
    Term rows = size(1, 300);
    Term centres = size(0, dice.of(5, 20, 40));
    Term columns = size(0, 12);
    Term i = counter("i", rows);
    Term c = counter("c", centres);
    Term k = counter("k", columns);
    String term = combined(element(i, rows, k, columns), element(c, centres, k, columns), c);
    String label = draft.plainArray(Type.INT).element(List.of(i));
    String result = draft.plainArray(type).element(List.of(i));
    String use =
        dice.of(
            "if (sum < best) {\nbest = sum;\n%1$s = %3$s;\n}",
            "if (sum >= best) {\nbest = sum;\n}\n%1$s += %3$s;",
            "best = sum - best;\n%2$s -= best;");
    // A sum that starts from the best so far, or reads what is stored, must wait for its turn.
    String first = dice.of("1", "1", draft.plainArray(type).element(List.of(c)), "best", result);
    Tree one =
        statement(
            type + " sum = " + first + ";\n#\n" + use.formatted(label, result, c),
            loop(k, columns, accumulate(term)));
    return loop(
        i, rows, statement(type + " best = 9;\n#\n" + result + " += best;", loop(c, centres, one)));
  }

  /** Each group picks out its rows and sums them, and counts or sums something else beside. */
  private Tree groupSums() {
    Term groups = size(1, 6);
    Term rows = size(5, 60);
    Term columns = size(0, 12);
    Term group = counter("g", groups);
    Term i = counter("i", rows);
    Term j = counter("j", columns);
    String label = draft.plainArray(Type.INT).element(List.of(i));
    String count = draft.plainArray(type).element(List.of(group));
    String total = element(group, groups, j, columns);
    // A term that reads the count ties the two parts together, so that they must stay in one loop.
    String term = combined(element(i, rows, j, columns), dice.of(label, label, count), i);
    Tree beside = statement(count + dice.of("++;", " += " + label + ";"));
    Tree sweep = loop(j, columns, statement(total + dice.of(" += ", " -= ") + term + ";"));
    Tree both = Tree.block(dice.chance(50) ? List.of(beside, sweep) : List.of(sweep, beside));
    Tree picked = statement("if ((%s & 3) == (%s & 3)) {\n#\n}".formatted(label, group), both);
    return loop(group, groups, loop(i, rows, dice.chance(80) ? picked : both));
  }

  /** Enough sweeps for a chain to be noticed, and then for several to run as one kernel. */
  private Tree stencil(int dimensions) {
    boolean isLine = dimensions == 1;
    int radius = isLine ? dice.of(1, 2, 8) : dice.of(1, 1, 2);
    Term planes = dimensions == 3 ? size(2, 40) : Term.of(1);
    Term rows = size(5, dimensions == 3 ? 30 : 70);
    Term columns = isLine ? size(3, 9000) : dimensions == 3 ? size(3, 64) : size(64, 140);
    Term plane = dimensions == 3 ? counter("k", planes) : Term.of(-radius);
    Term i = isLine ? Term.of(-radius) : counter("i", rows);
    Term j = counter("j", columns);
    Term pitch = isLine ? ZERO : columns.plus(Term.of(dice.of(0, radius, 2 * radius, 2 * radius)));
    Term area =
        dimensions == 3
            ? rows.plus(Term.of(dice.of(0, radius, 2 * radius, 2 * radius))).times(pitch)
            : ZERO;
    Data from = draft.plainArray(type);
    Data to = draft.plainArray(type);
    from.twin = to;
    to.twin = from;
    Term margin = Term.of(radius);
    Term centre =
        plane.plus(margin).times(area).plus(i.plus(margin).times(pitch)).plus(j).plus(margin);
    List<String> neighbours = new ArrayList<>();
    for (int count = 2 + dice.below(3); count > 0; count--) {
      Term down = Term.of(dice.below(2 * radius + 1) - radius);
      Term across = Term.of(dice.below(2 * radius + 1) - radius);
      Term deep = Term.of(dice.below(2 * radius + 1) - radius).times(area);
      neighbours.add(from.element(List.of(centre.plus(deep).plus(down.times(pitch)).plus(across))));
    }
    String value =
        String.join(dice.of(" + ", " - "), neighbours)
            + dice.of("", " + " + (isLine ? j : i), " - " + j);
    Tree sweep = loop(j, columns, statement(to.element(List.of(centre)) + " = " + value + ";"));
    Tree copy =
        loop(
            j,
            columns,
            statement(from.element(List.of(centre)) + " = " + to.element(List.of(centre)) + ";"));
    String swap =
        "%s swapped = %s;\n%2$s = %s;\n%3$s = swapped;"
            .formatted(from.arrayType(), from.name, to.name);
    String arraycopy =
        "System.arraycopy(%s, %s, %s, %2$s, Math.min(%1$s.length, %3$s.length) - %2$s);"
            .formatted(to.name, dice.of(0, 0, 1, 3), from.name);
    if (dimensions > 1) {
      sweep = loop(i, rows, sweep);
      copy = loop(i, rows, copy);
    }
    if (dimensions > 2) {
      sweep = loop(plane, planes, sweep);
      copy = loop(plane, planes, copy);
    }
    Tree next = dice.of(statement(swap), statement(arraycopy), copy);
    Term sweeps = isLine ? size(24, 40) : size(14, 24);
    return loop(counter("step", sweeps), sweeps, Tree.block(List.of(sweep, next)));
  }

  /** A parameter that has another value of the range in each call. */
  private Term size(int least, int most) {
    return draft.parameter(draft.name("size"), call -> least + dice.below(most - least + 1));
  }

  private Term counter(String stem, Term trips) {
    return Term.between(draft.name(stem), ZERO, trips);
  }

  private static Tree loop(Term counter, Term trips, Tree body) {
    String text = "for (int %s = 0; %1$s < %s; %1$s++) {\n#\n}".formatted(counter, trips);
    return statement(text, Tree.block(List.of(body)));
  }

  /** An element of a new flat matrix, which is stored by rows or by columns. */
  private String element(Term row, Term rows, Term column, Term columns) {
    Term index = dice.chance(70) ? row.times(columns).plus(column) : column.times(rows).plus(row);
    return draft.plainArray(type).element(List.of(index));
  }

  private String combined(String left, String right, Term counter) {
    return dice.of("(%s * %s)", "(%s - %s)", "Math.max(%s, %s)", "(%s * %s + %s)")
        .formatted(left, right, counter);
  }

  /** Only a plain sum of integers gives the same result in every order. */
  private Tree accumulate(String term) {
    return statement(dice.of("sum += %s;", "sum += %s;", "sum = %s - sum;").formatted(term));
  }

  private Tree sum(Tree loop, String result) {
    return statement(type + " sum = 1;\n#\n" + result + dice.of(" = ", " += ") + "sum;", loop);
  }
}
