package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.List;

/**
 * Writes the code around loops in which the JDK calls back, an error is thrown, or another thread
 * takes over an array.
 */
final class Surroundings {
  private static final List<String> CALLBACKS =
      List.of(
          "new Trial.Seeded(7);",
          "h += new Trial.Traced().hashCode() * 0;",
          "h += (\"\" + trial.label).length();",
          "h += String.format(\"%s\", trial.label).length();",
          "h += new java.util.ArrayList<>(java.util.List.of(trial.label)).toString().length();");

  private static final List<String> ERRORS =
      List.of(
          "throw new AssertionError(\"planted\");",
          "h += new long[Integer.MAX_VALUE].length;",
          "h += Trial.overflow(1);");

  private static final List<String> HAND_OVERS =
      List.of(
          "trial.turn = Trial.THEIRS;\nwhile (trial.turn == Trial.THEIRS) {\n}",
          "synchronized (trial) {\n"
              + "trial.lockedTurn = Trial.THEIRS;\n"
              + "}\n"
              + "while (true) {\n"
              + "synchronized (trial) {\n"
              + "if (trial.lockedTurn != Trial.THEIRS) break;\n"
              + "}\n"
              + "}",
          "trial.joinAfterTurn();");

  private Surroundings() {}

  /**
   * Runs a nest, then something that reverses an array behind the agent's back, and then the nest
   * again.
   */
  static Tree around(Draft draft, Tree nest, Data data) {
    Dice dice = draft.dice;
    boolean threads = dice.chance(50);
    String step = draft.name("pass");
    String text =
        (threads ? "trial.handOver(" : "trial.onCallback(")
            + data.name
            + ");\n"
            + "for (int @ = 0; @ < 2; @++) {\n#\nif (@ == 0) {\n".replace("@", step)
            + dice.of(threads ? HAND_OVERS : CALLBACKS)
            + "\n}\n}";
    return statement(text, Tree.block(List.of(nest)));
  }

  /** An error after a nest, which the method either catches or lets out of the region. */
  static Tree failing(Draft draft, Tree nest) {
    String error = "if (n >= 0) " + draft.dice.of(ERRORS);
    String text =
        draft.dice.chance(50)
            ? "try {\n#\n" + error + "\n} catch (Error e) {\nh++;\n}"
            : "#\n" + error;
    return statement("{\n" + text + "\n}", Tree.block(List.of(nest)));
  }
}
