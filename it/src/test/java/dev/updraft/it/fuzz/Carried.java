package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Scope.Value;
import java.util.List;

/**
 * Writes statements that carry something from one iteration to the next: reductions, what only
 * looks like one, running indices and last values. In a template {@code @} is the variable.
 */
final class Carried {
  private static final List<String> ON_NUMBERS =
      List.of(
          "@ += #;",
          "@ += #;",
          "@ -= #;",
          "@ *= #;",
          "@ = #;",
          "@ = Math.min(@, #);",
          "@ = Math.max(#, @);",
          "if (# > 0) @++;");
  private static final List<String> ON_INTEGERS =
      List.of("@ ^= #;", "@ |= #;", "@ &= #;", "@ = # - @;", "@ = @ * 31 + #;", "@ += # + 0.5;");

  private Carried() {}

  static Tree statement(Scope scope) {
    return switch (scope.dice.below(10)) {
      case 0, 1 -> extreme(scope);
      case 2 -> histogram(scope);
      case 3, 4 -> runningIndex(scope);
      case 5 -> scope.dice.chance(60) ? flag(scope) : bestIndex(scope);
      default -> reduction(scope);
    };
  }

  /** A value that an earlier iteration left behind, which the rest of the block can use. */
  static Tree previous(Scope scope) {
    String name = scope.nest.carry(Type.INT, scope.draft.name("p"), scope.dice.of("0", "off"));
    String next =
        scope.dice.of(
            scope.index().text(), "q", "@ + inc", "@ - 3", "1 - @", "@ + " + scope.index().atom());
    String copy = scope.declare(Type.INT, "v").text();
    return Tree.statement(("int " + copy + " = @;\n@ = " + next + ";").replace("@", name));
  }

  private static Tree reduction(Scope scope) {
    Dice dice = scope.dice;
    Type type = dice.chance(80) ? dice.of(Type.INT, Type.LONG) : dice.of(Type.NUMBERS);
    Type held = type == Type.INT && dice.chance(10) ? dice.of(Type.BYTE, Type.CHAR) : type;
    String name = variable(scope, held, "r");
    String template = dice.of(type.isFloating() || dice.chance(65) ? ON_NUMBERS : ON_INTEGERS);
    if (held != type) {
      template = dice.of("@ += #;", "@ ^= #;", "@ *= #;", "@ >>= #;");
    }
    Tree update = Tree.statement(template.replace("@", name), Expressions.of(scope, type));
    if (dice.chance(20)) {
      Tree again = Tree.statement(name + " += #;", Expressions.of(scope, type, 1));
      update = Tree.block(List.of(update, again));
    }
    if (scope.draft.misbehaves()) {
      scope.values.add(new Value(held, name));
    }
    return update;
  }

  /** The first or the last place of a least or greatest value. */
  private static Tree extreme(Scope scope) {
    Type type = scope.dice.of(Type.NUMBERS);
    String best = variable(scope, type, "best");
    if (scope.dice.chance(60)) {
      return Extremes.statement(scope, type, best);
    }
    String where = scope.nest.carry(Type.INT, scope.draft.name("where"), "-1");
    String value = scope.draft.name("v");
    String order = scope.dice.of("<", "<", ">", "<=", ">=");
    String text = "%s %s = #;\nif (%2$s %s %s) {\n%4$s = %2$s;\n#\n}";
    Tree label =
        scope.dice.chance(70)
            ? Tree.statement(where + " = " + scope.index() + ";")
            : Tree.statement(where + " = #;", Expressions.of(scope, Type.INT));
    return Tree.statement(
        text.formatted(type, value, order, best), Expressions.of(scope, type, 1), label);
  }

  private static Tree histogram(Scope scope) {
    Data data = scope.draft.plainArray(scope.dice.of(Type.INT, Type.INT, Type.LONG, Type.FLOAT));
    data.role = Data.Role.RESERVED;
    data.makeRoom(List.of(Term.of(Subscripts.TABLE - 1)));
    Tree bin =
        scope.dice.chance(50)
            ? Tree.expression(Type.INT, Subscripts.gathered(scope).text())
            : Expressions.fill(scope, Type.INT, "($I & 15)", 1);
    String update = scope.dice.of("]++;", "]++;", "] += 3;", "]--;", "] = " + scope.index() + ";");
    return Tree.statement(data.name + "[#" + update, bin);
  }

  private static Tree runningIndex(Scope scope) {
    Data data = scope.draft.plainArray();
    Term start = scope.draft.off;
    String at = scope.nest.carry(Type.INT, scope.draft.name("at"), start.text());
    data.role = Data.Role.RESERVED;
    String element = data.element(List.of(Term.between(at + "++", start, start.plus(scope.work))));
    return Tree.statement(element + " = #;", Expressions.of(scope, data.type));
  }

  private static Tree flag(Scope scope) {
    String name = variable(scope, Type.BOOLEAN, "seen");
    String text =
        scope.dice.of(
            "if (#) @ = true;", "@ |= #;", "@ = @ || #;", "@ = @ && !#;", "@ &= !#;", "@ ^= #;");
    return Tree.statement(text.replace("@", name), Expressions.rare(scope));
  }

  /** Where the best element so far is, with no variable for the element itself. */
  private static Tree bestIndex(Scope scope) {
    Data data = scope.draft.plainArray(scope.dice.of(Type.NUMBERS));
    data.role = Data.Role.RESERVED;
    String best =
        scope.nest.carry(Type.INT, scope.draft.name("best"), scope.dice.of("0", "0", "q"));
    Term index = scope.index();
    data.makeRoom(List.of(scope.draft.q));
    String order = scope.dice.of(" < ", " > ", " <= ", " >= ");
    String test = data.element(List.of(index)) + order + data.name + "[" + best + "]";
    return Tree.statement("if (" + test + ") " + best + " = " + index + ";");
  }

  /** A local, a field or an element. An object may have two names, and so may an array. */
  private static String variable(Scope scope, Type type, String stem) {
    Dice dice = scope.dice;
    String name = scope.draft.name(stem);
    String first = dice.of(type.literals);
    int choice = dice.below(10);
    if (choice > 2) {
      return scope.nest.carry(type, name, first);
    }
    String place = name;
    if (choice == 0) {
      scope.draft.members.add(Tree.statement("static " + type + " " + name + " = " + first + ";"));
    } else if (choice == 1) {
      scope.draft.members.add(Tree.statement("static class Of" + name + " { " + type + " x; }"));
      String two = "Of@ @ = new Of@(), @Too = flag ? @ : new Of@();";
      scope.nest.before.add(Tree.statement(two.replace("@", name)));
      place = name + ".x";
      if (dice.chance(40)) {
        scope.values.add(new Value(type, name + "Too.x"));
      }
    } else {
      Data data = scope.draft.plainArray(type);
      data.role = Data.Role.RESERVED;
      return data.element(List.of(dice.of(Term.ZERO, Term.ONE, scope.draft.q)));
    }
    scope.nest.after.add(Tree.statement("h = h * 31 + " + type.bits(place) + ";"));
    return place;
  }
}
