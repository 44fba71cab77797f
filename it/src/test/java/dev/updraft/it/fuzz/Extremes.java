package dev.updraft.it.fuzz;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes searches for the least and the greatest of some values, in the forms that are reductions
 * and in forms that just are not.
 */
final class Extremes {
  private final Scope scope;
  private final Dice dice;
  private final Type type;

  private Extremes(Scope scope, Type type) {
    this.scope = scope;
    this.dice = scope.dice;
    this.type = type;
  }

  /** {@code best} names a variable of the type that the loop carries. */
  static Tree statement(Scope scope, Type type, String best) {
    Extremes extremes = new Extremes(scope, type);
    return switch (scope.dice.below(type.isFloating() ? 3 : 2)) {
      case 0 -> extremes.severalOffers(best);
      case 1 -> extremes.opposites(best);
      default -> extremes.spelledOut(best);
    };
  }

  private Tree severalOffers(String best) {
    String order = order();
    String where = index();
    List<Tree> offers = new ArrayList<>();
    for (int left = dice.of(2, 2, 3); left > 0; left--) {
      String value = scope.draft.name("v");
      String label =
          dice.chance(90) ? where + " = " + scope.index().atom() + " * " + left + ";" : "";
      String text = "%s %s = #;\nif (%2$s %s %s) {\n%4$s = %2$s;\n%s\n}";
      Tree offer =
          Tree.statement(
              text.formatted(type, value, dice.chance(90) ? order : order(), best, label), value());
      offers.add(dice.chance(30) ? Tree.statement("if (#) {\n#\n}", condition(), offer) : offer);
    }
    Tree rest = Tree.block(offers.subList(1, offers.size()));
    return dice.chance(25)
        ? Tree.statement("if (#) {\n#\n} else {\n#\n}", condition(), offers.get(0), rest)
        : Tree.block(offers);
  }

  private Tree opposites(String best) {
    String other = scope.nest.carry(type, scope.draft.name("other"), dice.of(type.literals));
    boolean least = dice.chance(50);
    String first = (least ? "<" : ">") + dice.of("", "", "=");
    String second = (least == dice.chance(90) ? ">" : "<") + dice.of("", "", "=");
    String label = dice.chance(50) ? index() + " = " + scope.index() + ";" : "";
    String text =
        "%s @ = #;\nif (@ %s %s) {\n%3$s = @;\n} else if (@ %s %s%s) {\n%5$s = @;\n%s\n}"
            .formatted(type, first, best, second, other, dice.of("", "", " && @ != 3"), label);
    return Tree.statement(text.replace("@", scope.draft.name("v")), value());
  }

  /** A method that is {@code Math.min} or {@code Math.max}, or differs for zeros or NaN. */
  private Tree spelledOut(String best) {
    String name = scope.draft.name("extreme");
    boolean least = dice.chance(50);
    String isMinusZero =
        type == Type.FLOAT
            ? "Float.floatToRawIntBits(a) == Integer.MIN_VALUE"
            : "Double.doubleToRawLongBits(a) == Long.MIN_VALUE";
    String text =
        "static %s %s(%1$s a, %1$s b) {\nif (a > b) return %s;\nif (a < b) return %s;\n"
            + "if (a != b) return %s;\nreturn %s ? %s;\n}";
    scope.draft.members.add(
        Tree.statement(
            text.formatted(
                type,
                name,
                least ? "b" : "a",
                least ? "a" : "b",
                dice.chance(85) ? type.title() + ".NaN" : dice.of("a", "b"),
                isMinusZero,
                least == dice.chance(85) ? "a : b" : "b : a")));
    String call = dice.of("%s = %s(%1$s, #);", "%s = %s(#, %1$s);");
    return Tree.statement(call.formatted(best, name), value());
  }

  private String index() {
    return scope.nest.carry(Type.INT, scope.draft.name("where"), "-1");
  }

  private String order() {
    return dice.of("<", ">", "<=", ">=");
  }

  private Tree value() {
    return Expressions.of(scope, type, 1);
  }

  private Tree condition() {
    return Expressions.of(scope, Type.BOOLEAN, 1);
  }
}
