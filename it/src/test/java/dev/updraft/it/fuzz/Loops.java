package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ONE;
import static dev.updraft.it.fuzz.Term.ZERO;

import dev.updraft.it.fuzz.Scope.Axis;
import dev.updraft.it.fuzz.Scope.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Writes loops that always end. In a template {@code @i} is the counter, {@code @a} its first
 * value, {@code @b} its limit, {@code @s} its step and {@code @L} the label.
 */
final class Loops {
  private static final long MOST_WORK = 40_000;
  private static final List<String> COUNTED =
      List.of(
          "@L for (int @i = @a; @i < @b; @i += @s) {\n#\n}",
          "@L for (int @i = @a; @i <= @b - 1; @i += @s) {\n#\n}",
          "@L for (int @i = @a; @b > @i; @i = @s + @i) {\n#\n}",
          "@L for (int @i = @a; @i + @s <= @b; @i += @s) {\n#\n}",
          "@L for (int @i = @b - 1; @i >= @a; @i -= @s) {\n#\n}",
          "@L for (int @i = @b; @i-- > @a; ) {\n#\n}",
          "@L for (int @i = @a - 1; ++@i < @b; ) {\n#\n}",
          "@L for (int @i = @a; ; @i += @s) {\nif (@i >= @b) break;\n#\n}",
          "if (@a <= @b) @L for (int @i = @a, @iZ = @b; @i != @iZ; @i++) {\n#\n}",
          "@L for (int @i = @a; @i < @b && @i < 2 * m + 1; @i += @s) {\n#\n}",
          "@L for (int @i = @a; 2 * @i < 2 * @b - 1; @i++) {\n#\n}",
          "@L for (int @i = @a, @iC = @b; @iC > 0 && @i < @b; @iC -= 2, @i++) {\n#\n}",
          "@L for (int @i = @a; @i < @b; @i += @i == stop ? 2 : 1) {\n#\n}",
          "@L for (short @i = (short) @a; @i < @b; @i += @s) {\n#\n}",
          "@L for (byte @iB = (byte) @a; @iB < @b; @iB += 3) {\n"
              + "if (@iB < 0) break;\n"
              + "int @i = @iB;\n"
              + "#\n"
              + "}",
          "@L for (int @i = @a; @i < (long) @b; @i += @s) {\n#\n}",
          "@L for (int @i = 1; @i < @b; @i *= 2) {\n#\n}",
          "@L for (long @iL = @a; @iL < @b; @iL += @s) {\nint @i = (int) @iL;\n#\n}",
          "@L for (int @i = @a, @iR = @b - 1; @i < @iR; @i++, @iR--) {\n#\n}",
          "@L for (int @iB = big; @iB < big + @b; @iB++) {\nint @i = @iB - big;\n#\n}",
          "@L for (int @iB = big; @iB <= big + @b - 1; @iB += @s) {\n"
              + "if (@iB < big || @iB - big >= @b) break;\nint @i = @iB - big;\n#\n}",
          "for (int @iT = @a; @iT < @b; @iT += 8)\n"
              + "@L for (int @i = @iT; @i < Math.min(@iT + 8, @b); @i++) {\n#\n}");
  private static final List<String> STEPPING_IN_BODY =
      List.of(
          "int @i = @a;\n@L while (@i < @b) {\n#\n@i += @s;\n}",
          "int @i = @a;\nif (@i < @b) @L do {\n#\n} while ((@i += @s) < @b);",
          "int @i = @b - 1;\n@L while (@i >= @a) {\n#\n@i--;\n}");

  private Loops() {}

  static boolean fits(Scope scope) {
    return scope.axes.size() < 4 && scope.work.times(scope.draft.q).highest() <= MOST_WORK;
  }

  /**
   * A loop around what {@code body} writes.
   *
   * @param owns whether the stores in it use its index
   */
  static Tree of(Scope outer, boolean owns, Function<Scope, Tree> body) {
    Dice dice = outer.dice;
    Scope scope = outer.inner();
    String counter = outer.draft.name("i");
    String label = "L" + counter;
    Term span = span(outer, owns);
    scope.work = outer.work.times(span);
    scope.stepsInBody = false;
    String first = dice.of("0", "0", "0", "0", "1", "q");
    String limit = span.text();
    if (outer.axes.isEmpty() && dice.chance(4)) {
      // A limit that the loop may overwrite, if the array has another name.
      limit = "Math.min(" + span + ", 9 * (" + Subscripts.gathered(outer) + " & 15))";
    } else if (!outer.axes.isEmpty() && dice.chance(18)) {
      String other = outer.index().atom();
      switch (dice.below(4)) {
        case 0 -> first = dice.of(other, "(" + other + " + 1)");
        case 1 -> limit = "Math.min(" + other + dice.of(", ", " + 1, ") + span + ")";
        case 2 -> limit = "Math.min(" + Subscripts.gathered(outer) + " & 15, " + span + ")";
        default -> limit = "(" + span + " - " + other + ")";
      }
    }
    Term index = Term.between(counter, ZERO, span);
    String text = template(scope, index, span, owns);
    scope.labels.add(label);
    Tree inside = body.apply(scope);
    if (text.startsWith("int @i =")) {
      // The counter outlives its loop.
      text += outer.axes.isEmpty() ? "\nh = h * 31 + @i;" : "";
      outer.values.add(new Value(Type.INT, counter));
    }
    boolean named = inside.toString().contains(" " + label + ";");
    return Tree.statement(
        text.replace("@L ", named ? label + ": " : "")
            .replace("@i", counter)
            .replace("@a", first)
            .replace("@b", limit)
            .replace("@s", dice.of("1", "1", "1", "2", "3", "(q + 1)")),
        inside);
  }

  /** Chooses how the loop counts, and gives the scope its axes. */
  private static String template(Scope scope, Term index, Term span, boolean owns) {
    Dice dice = scope.dice;
    Draft draft = scope.draft;
    boolean outermost = scope.axes.isEmpty();
    int form = dice.below(100);
    if (form < 5 && scope.work.times(draft.m).highest() <= MOST_WORK) {
      scope.work = scope.work.times(draft.m);
      scope.axes.add(new Axis(index.spelt("(" + index + " / m)"), span, owns));
      scope.axes.add(new Axis(Term.between("(" + index + " % m)", ZERO, draft.m), draft.m, owns));
      return "@L for (int @i = 0; @i < " + span + " * m; @i++) {\n#\n}";
    } else if (form < 13) {
      Term step = Term.of(dice.of(1, 2));
      Term end = draft.off.plus(span.times(step));
      scope.axes.add(new Axis(Term.between(index + "P", draft.off, end), end, owns));
      return "int @iP = off;\n@L for (int @i = @a; @i < @b; @i++, @iP += " + step + ") {\n#\n}";
    }
    scope.axes.add(new Axis(index, span, owns));
    if (form < 18 && !outermost) {
      // Along a row, as far as its own length.
      Data data = draft.matrix();
      data.role = Data.Role.COUNTED;
      Term row = scope.axes.get(0).index();
      String element = data.element(List.of(row, index));
      scope.values.add(new Value(data.type, element));
      if (owns && scope.owners().size() == 2) {
        scope.variables.add(new Value(data.type, element));
      }
      return "@L for (int @i = @a; @i < " + data.name + "[" + row + "].length; @i++) {\n#\n}";
    } else if (form < 21) {
      Data data = draft.plainArray();
      data.role = Data.Role.COUNTED;
      data.makeRoom(List.of(index));
      if (dice.chance(60)) {
        scope.values.add(new Value(data.type, data.element(List.of(index))));
        return "@L for (int @i = 0; @i < " + data.name + ".length; @i++) {\n#\n}";
      }
      scope.values.add(new Value(data.type, index + "E"));
      return "int @i = -1;\n@L for (" + data.type + " @iE : " + data.name + ") {\n@i++;\n#\n}";
    } else if (form < 31) {
      scope.stepsInBody = true;
      return dice.of(STEPPING_IN_BODY);
    }
    if (form < 39 && scope.nest != null && !scope.inLambda) {
      // A loop that polls runs in slices.
      return dice.of(
          "@L for (int @i = @a; @i < @b && !trial.stopped; @i += @s) {\n#\n}",
          "@L for (int @i = @a; @i < @b; @i++) {\n"
              + "if (Thread.currentThread().isInterrupted()) break;\n"
              + "#\n"
              + "}");
    }
    return form < 65 ? "@L for (int @i = @a; @i < @b; @i++) {\n#\n}" : dice.of(COUNTED);
  }

  private static Term span(Scope scope, boolean owns) {
    Draft draft = scope.draft;
    List<Term> spans = new ArrayList<>(List.of(draft.q, draft.m, draft.m, Term.of(3)));
    if (owns && scope.owners().isEmpty()) {
      spans = new ArrayList<>(List.of(draft.n, draft.n, draft.n, draft.m));
    } else if (scope.dice.chance(20)) {
      spans.add(draft.n);
    }
    Term span = scope.dice.of(spans);
    return scope.work.times(span.plus(ONE)).highest() <= MOST_WORK ? span : draft.q;
  }
}
