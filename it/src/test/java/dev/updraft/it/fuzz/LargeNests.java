package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import dev.updraft.it.fuzz.Scope.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes what passes the limits of simple code generation and weaving: a body of hundreds of
 * statements, callees that multiply, and a method with dozens of loops.
 */
final class LargeNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 25;

  /** Each iteration owns so many elements of the array that is written. */
  private static final int WIDTH = 24;

  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Term trips;
  private final Term i;
  private final Data in;
  private final Data out;

  private LargeNests(Draft draft) {
    this.draft = draft;
    dice = draft.dice;
    type = dice.of(Type.NUMBERS);
    trips = draft.parameter(draft.name("size"), call -> WIDTH + dice.below(60));
    i = Term.between(draft.name("i"), Term.ZERO, trips);
    in = draft.plainArray(type);
    out = draft.plainArray(type);
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == PERIOD / 4;
  }

  /** The marked method. The kinds take turns, so that a few programs cover all. */
  static Tree method(Draft draft, long seed) {
    LargeNests nests = new LargeNests(draft);
    Tree code =
        switch ((int) (seed / PERIOD % 3)) {
          case 0 -> nests.longBody();
          case 1 -> nests.callTree();
          default -> nests.manyLoops();
        };
    return Stages.method("run", Tree.block(List.of(code, Stages.hostCode(draft))));
  }

  private Tree longBody() {
    List<Tree> body = new ArrayList<>();
    body.add(statement(type + " x = " + input() + ", y = 1;"));
    body.addAll(steps(dice.of(200, 300, 600), 2));
    body.add(statement(output() + " = x + y;"));
    return loop(Tree.block(body));
  }

  private List<Tree> steps(int count, int depth) {
    List<Tree> steps = new ArrayList<>();
    while (steps.size() < count) {
      steps.add(depth > 0 && dice.below(count) < 2 ? nested(count / 4, depth - 1) : step());
    }
    return steps;
  }

  private Tree nested(int count, int depth) {
    String head =
        dice.of("if (" + input() + " > y)", "for (int @ = 0; @ < q; @++)", "if (flag)")
            .replace("@", draft.name("k"));
    return statement(head + " {\n#\n}", Tree.block(steps(count, depth)));
  }

  private Tree step() {
    int k = dice.below(1000);
    return statement(
        switch (dice.below(12)) {
          case 0, 1 -> output() + dice.of(" = ", " += ") + dice.of("x", "y") + ";";
          case 2 -> "y = " + output() + " - y / 2;";
          case 3 -> "if (" + input() + " < x) y += " + k + ";";
          case 4 -> "y += " + dice.of("off", "gap", "(" + type + ") beta") + " * " + k + ";";
          case 5 -> "h += " + i + " * " + k + ";";
          case 6 ->
              dice.chance(3) ? "if (" + i + " == stop) throw new IllegalStateException();" : "x++;";
          default -> "x = x * 3 / 4 + " + input() + ";";
        });
  }

  /** Each level calls the one below several times. Some levels load, and so must be inlined. */
  private Tree callTree() {
    String below = null;
    for (int level = 0; level < 4; level++) {
      Scope scope = new Scope(draft);
      scope.values.addAll(List.of(new Value(type, "x"), new Value(Type.INT, "k")));
      List<Tree> body = new ArrayList<>();
      for (int calls = below == null ? 0 : 5 + dice.below(3); calls > 0; calls--) {
        String test = dice.chance(20) ? "if ((k & " + calls + ") != 0) " : "";
        body.add(statement(test + "x = " + below + "(x, k + " + calls + ", a);"));
      }
      if (level > 1 && dice.chance(40)) {
        body.add(statement("x += a[k & 7];"));
      }
      body.add(statement("x = x / 2 + #;", Expressions.of(scope, type, 1)));
      below = draft.name("level");
      String head = "static %1$s %2$s(%1$s x, int k, %1$s[] a)".formatted(type, below);
      draft.members.add(statement(head + " {\n#\nreturn x + k;\n}", Tree.block(body)));
    }
    String call = "%s(%s, %s, %s)".formatted(below, input(), i, in.name);
    return loop(statement(output() + " = " + call + " - " + call.replace(", " + i, ", off") + ";"));
  }

  /** Host code between launches, until the method has little room for its guards. */
  private Tree manyLoops() {
    String row = "for (int k = 0; k < %d; k++) %s[%s * %1$d + k] += %s - k;";
    Tree sweep = loop(statement(row.formatted(WIDTH, out.name, i, input())));
    String callee = draft.name("sweep");
    draft.members.add(Stages.method(callee, sweep));
    List<Tree> stages = new ArrayList<>();
    for (int count = dice.of(30, 50, 60, 120); count > 0; count--) {
      stages.add(statement("h += " + callee + "(@NAMES);"));
      for (int accesses = dice.of(0, 1, 5); accesses > 0; accesses--) {
        String element = out.name + "[" + dice.below(WIDTH * WIDTH) + "]";
        stages.add(statement(dice.chance(30) ? element + "++;" : hash(element)));
      }
      if (dice.chance(50)) {
        String element = dice.of(input(), output());
        stages.add(loop(statement(hash(element) + dice.of("", "\n" + element + " += h & 3;"))));
      }
    }
    out.makeRoom(List.of(trips.times(Term.of(WIDTH))));
    return Tree.block(stages);
  }

  private String hash(String element) {
    return "h = h * 31 + (long) (" + element + " * 1000);";
  }

  private Tree loop(Tree body) {
    String text = "for (int %s = 0; %1$s < %s; %1$s++) {\n#\n}".formatted(i, trips);
    return statement(text, Tree.block(List.of(body)));
  }

  private String input() {
    return in.element(List.of(i.plus(Term.of(dice.below(300)))));
  }

  private String output() {
    return out.element(List.of(i.times(Term.of(WIDTH)).plus(Term.of(dice.below(WIDTH)))));
  }
}
