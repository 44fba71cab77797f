package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ONE;
import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes a recurrence whose values steer sweeps over the columns of matrices, as the rotations of a
 * QR iteration do. Some read what the sweeps store, end early, or hold a loop without a bound.
 */
final class SteeredSweeps {
  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Term rows;
  private final Term columns;
  private final Term j;

  SteeredSweeps(Draft draft, Type type) {
    this.draft = draft;
    this.dice = draft.dice;
    this.type = type;
    this.rows =
        draft.parameter(draft.name("rows"), call -> call == 0 ? 200 : dice.below(dice.of(3, 90)));
    this.columns =
        draft.parameter(draft.name("columns"), call -> call == 0 ? 30 : dice.below(dice.of(3, 40)));
    this.j = Term.between(draft.name("j"), ZERO, columns);
  }

  Tree nest() {
    Data diagonal = draft.plainArray(type);
    String here = diagonal.element(List.of(j));
    String next = diagonal.element(List.of(j.plus(ONE)));
    List<Tree> step = new ArrayList<>();
    step.add(statement("%s c = f %% 5 + %s %% 3, s = %s %% 7 - 1;".formatted(type, here, next)));
    if (dice.chance(50)) {
      step.add(statement("int left = (int) c & 1023;\nwhile (left > 2) left /= 3;\nc += left;"));
    }
    Data matrix = draft.matrix(type);
    for (int left = dice.of(1, 1, 2); left > 0; left--) {
      String seen = dice.chance(15) ? matrix.element(List.of(ZERO, j)) : "s";
      step.add(sweep(matrix));
      step.add(statement(dice.of(here, next, "f") + " = c - " + seen + " % 11;\ns += 1;"));
      matrix = dice.chance(70) ? draft.matrix(type) : matrix;
    }
    if (dice.chance(30)) {
      String exit = dice.of("break;", "throw new IllegalStateException();");
      step.add(1 + dice.below(step.size()), statement("if (c * s == 12) " + exit));
    }
    String loop =
        dice.of("for (int %s = 0; %1$s < %s; %1$s++)", "for (int %s = %s - 1; %1$s >= 0; %1$s--)");
    return statement(
        "%s f = 2;\n%s {\n#\nf += s;\n}\nh += %s;"
            .formatted(type, loop.formatted(j, columns), type.bits("f")),
        Tree.block(step));
  }

  private Tree sweep(Data matrix) {
    Term i = Term.between(draft.name("i"), ZERO, rows);
    String left = matrix.element(List.of(i, j));
    String right = matrix.element(List.of(dice.chance(90) ? i : i.plus(ONE), j.plus(ONE)));
    String guard = dice.of("", "", "if (" + j + " != stop) ", "if (s > 0) ");
    String text =
        "%sfor (int %s = 0; %2$s < %s; %2$s++) {\n%s t = (c * %s + s * %s) %% 1009;\n"
            + "%6$s = (c * %6$s - s * %5$s) %% 1013;\n%5$s = t;\n}";
    return statement(text.formatted(guard, i, rows, type, left, right));
  }
}
