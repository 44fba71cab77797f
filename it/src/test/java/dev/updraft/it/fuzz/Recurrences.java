package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import dev.updraft.it.fuzz.Scope.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes loops that step a few integers without looking at any data, so that the analysis may well
 * solve them in closed form. In a template {@code @} is the variable and {@code #} an operand.
 */
final class Recurrences {
  private static final List<String> UPDATES =
      List.of(
          "@ += #;",
          "@ += #;",
          "@ -= #;",
          "@++;",
          "@ = #;",
          "@ = #;",
          "@ = # + #;",
          "@ = # * #;",
          "@ += # * #;",
          "@ = # - @;",
          "@ *= #;",
          "@ ^= #;",
          "@ <<= #;",
          "@ = (byte) (@ + #);",
          "@ = Math.max(@, #);",
          "@ = Math.min(#, @);",
          "@ = # / 2;",
          "@ = # % 3;");

  private Recurrences() {}

  /** Either the outermost loop steps them, or a loop in each of its iterations does. */
  static Tree nest(Scope scope) {
    if (scope.dice.chance(60)) {
      return Loops.of(scope, true, body -> Tree.block(List.of(inner(body), storeAll(body))));
    }
    List<Value> own = new ArrayList<>();
    for (int left = scope.dice.of(1, 1, 2, 3); left > 0; left--) {
      Type type = scope.dice.of(Type.INT, Type.INT, Type.LONG);
      own.add(new Value(type, scope.nest.carry(type, scope.draft.name("s"), "off")));
    }
    return Loops.of(
        scope,
        true,
        body -> {
          Tree steps = steps(body, own, 1);
          if (body.dice.chance(50)) {
            return steps;
          }
          body.variables.addAll(own);
          return Tree.block(List.of(steps, storeAll(body)));
        });
  }

  /** An inner loop, whose last values the rest of the block can use. */
  static Tree inner(Scope scope) {
    List<Tree> statements = new ArrayList<>();
    List<Value> own = new ArrayList<>();
    for (int left = scope.dice.of(1, 2, 2, 3); left > 0; left--) {
      Tree first = operand(scope, List.of());
      Value variable = scope.declare(scope.dice.of(Type.INT, Type.INT, Type.LONG), "s");
      statements.add(statement(variable.type() + " " + variable.text() + " = #;", first));
      own.add(variable);
    }
    statements.add(Loops.of(scope, false, body -> steps(body, own, 1)));
    return Tree.block(statements);
  }

  private static Tree steps(Scope scope, List<Value> own, int depth) {
    Dice dice = scope.dice;
    List<Tree> statements = new ArrayList<>();
    for (int left = own.size() + dice.below(2); left > 0; left--) {
      Tree update = update(scope, own, own.get(left % own.size()));
      statements.add(
          switch (dice.below(12)) {
            case 0, 1, 2 -> statement("if (#) {\n#\n}", condition(scope, own), update);
            case 3 ->
                statement(
                    "if (#) {\n#\n} else {\n#\n}",
                    condition(scope, own),
                    update,
                    update(scope, own, dice.of(own)));
            case 4, 5 -> statement("if (#) " + exit(scope) + "\n#", condition(scope, own), update);
            case 6 ->
                depth > 0 && Loops.fits(scope)
                    ? Loops.of(scope, false, body -> steps(body, own, depth - 1))
                    : update;
            default -> update;
          });
    }
    return Tree.block(statements);
  }

  private static String exit(Scope scope) {
    if (!scope.stepsInBody && scope.dice.chance(30)) {
      return "continue;";
    }
    int outwards = scope.labels.size() > 2 ? scope.dice.below(2) : 0;
    return "break " + scope.labels.get(scope.labels.size() - 1 - outwards) + ";";
  }

  private static Tree update(Scope scope, List<Value> own, Value variable) {
    String template = scope.dice.of(UPDATES);
    Tree[] operands = new Tree[template.split("#", -1).length - 1];
    for (int i = 0; i < operands.length; i++) {
      operands[i] = operand(scope, own);
    }
    return Tree.block(List.of(statement(template.replace("@", variable.text()), operands)));
  }

  private static Tree condition(Scope scope, List<Value> own) {
    Dice dice = scope.dice;
    String test = dice.of("<", "<", "<=", ">", ">=", "==", "!=", "% 2 ==");
    Tree left =
        dice.chance(60) ? Tree.expression(Type.INT, scope.index().atom()) : operand(scope, own);
    return Tree.expression(Type.BOOLEAN, "(# " + test + " #)", left, operand(scope, own));
  }

  private static Tree operand(Scope scope, List<Value> own) {
    Dice dice = scope.dice;
    int choice = dice.below(10);
    if (choice < 2 && !own.isEmpty()) {
      Value variable = dice.of(own);
      return Expressions.converted(Tree.expression(variable.type(), variable.text()), Type.INT);
    }
    return Tree.expression(
        Type.INT,
        choice < 5
            ? scope.index().atom()
            : dice.of("0", "0", "1", "1", "2", "7", "(-3)", "q", "m", "inc", "gap", "big"));
  }

  private static Tree storeAll(Scope scope) {
    Subscripts.Place place = Subscripts.toWrite(scope);
    Tree mixed = Tree.expression(Type.LONG, "1L");
    for (Value variable : scope.variables) {
      Tree value = Tree.expression(variable.type(), variable.text());
      mixed =
          Tree.expression(
              Type.LONG, "(# * 31 + #)", mixed, Expressions.converted(value, Type.LONG));
    }
    return place
        .data()
        .assignment(place.subscripts(), Expressions.converted(mixed, place.data().type));
  }
}
