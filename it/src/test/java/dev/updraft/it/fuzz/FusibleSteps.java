package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes iterations of {@link LayerLoops} that cannot fault, as only those have their kernels
 * joined: small loops with sums between them, nests of several phases, and runs of equal loops that
 * may or may not depend on each other.
 */
final class FusibleSteps {
  private static final List<String> VECTORS = List.of("x", "y", "z", "s.out", "layer.own");

  private final Dice dice;
  private int sums;

  FusibleSteps(Dice dice) {
    this.dice = dice;
  }

  Tree iteration() {
    List<Tree> steps = new ArrayList<>();
    steps.add(statement("for (int i = 0; i < n; i++) x[i] = (x[i] + layer.buffer.get(i)) / 2;"));
    steps.add(statement(heads()));
    for (int step = dice.of(2, 3, 4); step > 0; step--) {
      int kind = dice.below(4);
      String text = kind == 0 ? small() : kind == 1 ? normalised() : products();
      steps.add(dice.below(steps.size() + 1), statement(text));
    }
    return Tree.block(steps);
  }

  private String small() {
    String from = dice.of(VECTORS);
    String body =
        dice.of(
            "TO[i] = (TO[i] + FROM[n - 1 - i]) / 2;",
            "if (FROM[i + 1] > 0) TO[i] = FROM[i + 1] / 2;",
            "for (int k = 0; k < (i < pos ? 2 : 1); k++) TO[i] = TO[i] / 2 + FROM[i + k] / 4;",
            "s.cache[pos * n + i] = FROM[i];");
    return "for (int i = 0; i < %s; i++) %s"
        .formatted(trips(), body.replace("TO", other(from)).replace("FROM", from));
  }

  private String normalised() {
    String from = dice.of(VECTORS);
    String term =
        dice.of(
            "@ += FROM[i] * FROM[i] / 64;",
            "{\nFROM[i] = FROM[i] / 2 + 1;\n@ += FROM[i];\n}",
            "{\nTO[i + 1] = TO[i] / 2 + FROM[i] / 4;\n@ = @ / 2 + TO[i + 1];\n}",
            "{\nTO[i / 2] = FROM[i] / 2;\n@ += TO[i / 2];\n}");
    return ("$T @ = 1;\nfor (int i = 0; i < n; i++) " + term + "\n")
        .concat("for (int i = 0; i < " + trips() + "; i++) TO[i] = FROM[i] / 2 + @ / 64;")
        .replace("@", "sum" + sums++)
        .replace("TO", other(from))
        .replace("FROM", from);
  }

  private String products() {
    StringBuilder text = new StringBuilder();
    String from = dice.of(VECTORS);
    for (int product = dice.of(2, 3, 5); product > 0; product--) {
      from = dice.chance(70) ? from : dice.of(VECTORS);
      text.append("for (int i = 0; i < %s; i++) {\n$T sum = 0;\n".formatted(trips()))
          .append("for (int j = 0; j < n; j++) sum += layer.w[i * n + j] * " + from + "[j] / 64;\n")
          .append(other(from) + "[i] = sum / 4;\n}\n");
    }
    return text.toString();
  }

  /** Each of up to four heads has a row of the cache, and a quarter of a vector. */
  private String heads() {
    String from = dice.of(VECTORS);
    String text =
        """
        for (int head = 0; head < HEADS; head++) {
        for (int t = 0; t < LENGTH; t++) s.cache[head * n + t] = FROM[t] / 2 + head;
        $T most = 0, total = 1;
        for (int t = 0; t < LENGTH; t++) if (s.cache[head * n + t] > most) most = s.cache[head * n + t];
        for (int t = 0; t < LENGTH; t++) {
        s.cache[head * n + t] = TERM;
        total += s.cache[head * n + t];
        }
        for (int i = 0; i < n / 4; i++) TO[head * (n / 4) + i] = total / 64;
        for (int t = 0; t < LENGTH; t++)
        for (int i = 0; i < n / 4; i++) TO[head * (n / 4) + i] += s.cache[head * n + t] * layer.w[t * n + i] / 64;
        }
        """;
    String term = "s.cache[head * n + t] - most";
    return text.replace("HEADS", dice.of("4", "pos + 1", "2 * pos"))
        .replace("LENGTH", dice.of("n", "pos + 1", "n - head", "n - pos"))
        .replace("TERM", dice.of(term, "($T) Math.exp(" + term + ")"))
        .replace("TO", other(from))
        .replace("FROM", from);
  }

  private String trips() {
    return dice.of("n", "n", "n - 1", "n / 2", "pos");
  }

  private String other(String vector) {
    return dice.of(VECTORS.stream().filter(one -> !one.equals(vector)).toList());
  }
}
