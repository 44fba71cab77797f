package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes nests that work line by line through a scratch array, as solvers on a grid do. Most fill
 * it before they read it. The others just fail to, so that a value passes between iterations or
 * outlives the last one. In a template {@code @i} is the counter along the line.
 */
final class ScratchNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 25;

  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Term planes;
  private final Term rows;
  private final Term length;
  private final Term plane;
  private final Term row;
  private final Data in;
  private final Data out;
  private final Data scratch;
  private final Term start;
  private final Term stride;
  private final boolean byColumns;
  private final String field;

  private ScratchNests(Draft draft) {
    this.draft = draft;
    dice = draft.dice;
    type = dice.of(Type.NUMBERS);
    planes = draft.parameter("planes", call -> 1 + dice.below(9));
    rows = draft.parameter("rows", call -> 1 + dice.below(9));
    length = draft.parameter("length", call -> 2 + dice.below(20));
    plane = Term.between("k", ZERO, planes);
    row = Term.between("j", ZERO, rows);
    in = draft.plainArray(type);
    out = dice.chance(25) ? in : draft.plainArray(type);
    scratch = new Data("line", type, dice.of(1, 1, 2), Data.Holder.NONE);
    draft.arrays.add(scratch);
    start = dice.of(ZERO, ZERO, draft.off);
    stride = Term.of(dice.of(1, 1, 2));
    byColumns = dice.chance(30);
    field = dice.chance(35) ? "temporary" : "";
    draft.members.add(statement("static " + type + " temporary;"));
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == PERIOD / 2;
  }

  /** The marked method. */
  static Tree method(Draft draft) {
    ScratchNests nests = new ScratchNests(draft);
    Tree result = statement("h = h * 31 + " + nests.type.bits("temporary") + ";");
    return Stages.method("run", Tree.block(List.of(nests.nest(), Stages.hostCode(draft), result)));
  }

  private Tree nest() {
    List<Tree> body = new ArrayList<>();
    if (dice.chance(15)) {
      body.add(statement("{\nint j = 0;\n#\n}", fill(true)));
    }
    for (int loops = dice.of(1, 1, 1, 2); loops > 0; loops--) {
      String loop =
          dice.of(
              "for (int j = 0; j < rows; j++) {\n#\n}",
              "for (int j = 0; j < rows; j++) {\n#\n}",
              "for (int j = rows - 1; j >= 0; j--) {\n#\n}",
              "for (int j = 0; j < Math.min(rows, k + 1); j++) {\n#\n}",
              "for (int t = 0; t < 2; t++) for (int j = 0; j < rows; j++) {\n#\n}");
      body.add(statement(loop, steps()));
    }
    if (dice.chance(15)) {
      body.add(statement("{\nint j = 0;\n#\n}", use()));
    }
    return statement("for (int k = 0; k < planes; k++) {\n#\n}", Tree.block(body));
  }

  private Tree steps() {
    List<Tree> steps = new ArrayList<>(List.of(fill(dice.chance(70))));
    for (int count = dice.below(4); count > 0; count--) {
      steps.add(step());
    }
    steps.add(use());
    return Tree.block(steps);
  }

  private Tree fill(boolean whole) {
    String store = line("@i") + " = " + value(cell(in, "@i") + " + j - k") + ";";
    if (whole) {
      return along("0", "length", store);
    }
    return switch (dice.below(6)) {
      case 0 -> along("0", "length - 1", store);
      case 1 -> along(dice.of("j", "k"), "length", store);
      case 2 -> along("0", "length", "if (" + dice.of("j", "k") + " % 2 == 0) " + store);
      case 3 -> along("0", "length", "if (" + cell(in, "@i") + " > 0) " + store);
      case 4 -> extraElement(store, dice.of("j == 0", "k == 0", "j == rows - 1", "k > 0"));
      default ->
          Tree.block(
              List.of(
                  written(line("0") + " = " + cell(in, "0") + ";"),
                  along("1", "length", line("@i") + " = " + value(line("@i - 1") + " + k") + ";")));
    };
  }

  /** Stores an element that nothing reads in only some iterations. */
  private Tree extraElement(String store, String condition) {
    Tree extra = written("if (" + condition + ") " + line("length") + " = j + 9 * k;");
    return Tree.block(List.of(along("0", "length", store), extra));
  }

  private Tree step() {
    return switch (dice.below(6)) {
      case 0 -> along("1", "length", line("@i") + " -= " + value(line("@i - 1")) + ";");
      case 1 -> along("0", "length", line("@i") + " *= " + cell(in, "@i") + ";");
      case 2 -> written(line("length - 1") + " += " + line("0") + ";");
      case 3 -> {
        Tree scaled = along("0", "length", line("@i") + " -= first;");
        yield statement("{\n" + type + " first = " + line("0") + ";\n#\n}", scaled);
      }
      case 4 -> throughPair();
      default -> use();
    };
  }

  /**
   * Passes values through an array that the iteration makes. Its length may be large, may vary, and
   * may be too short.
   */
  private Tree throughPair() {
    String body =
        "if (%s > 0) pair[1] = %1$s;\npair[0] %s pair[1];\n%1$s = pair[0];"
            .formatted(line("@i"), dice.of("=", "+="));
    String length =
        draft.lengths.of(
            "n % 3 == 0 ? 1030 + rows : 2",
            "n % 3 == 0 ? 1030 + rows : 2",
            "2 + j",
            "2 + 300 * j",
            "4 - j % 5",
            "2 + Math.min(j + 2, rows) - j",
            "2 + ((int) " + line("0") + " & 1030)",
            "2 + Math.abs((int) " + line("0") + " % 7) * j");
    return statement(
        "{\n" + type + "[] pair = new " + type + "[" + length + "];\n#\n}",
        along("0", "length", dice.chance(50) ? "pair[1] = j;\n" + body : body));
  }

  private Tree use() {
    String terms = line("@i") + " - " + line(dice.of("@i + 1", "length - 1 - @i", "0"));
    String store = cell(out, "@i") + dice.of(" = ", " += ") + value(terms) + ";";
    return along("0", dice.of("length - 1", "length - 1", "length - 2"), store);
  }

  private String value(String text) {
    return field.isEmpty() || dice.chance(40) ? text : "(" + field + " = " + text + ") + " + field;
  }

  private Tree along(String first, String end, String body) {
    String loop = "for (int @i = " + first + "; @i < " + end + "; @i++) {\n" + body + "\n}";
    return written(loop.replace("@i", draft.name("i")));
  }

  private static Tree written(String text) {
    return Tree.block(List.of(statement(text)));
  }

  /** Leaves room for one element past the line. */
  private String line(String index) {
    Term place = start.plus(Term.between(index, ZERO, length.plus(Term.ONE)).times(stride));
    return scratch.element(scratch.rank == 1 ? List.of(place) : List.of(Term.ONE, place));
  }

  private String cell(Data grid, String index) {
    Term along = Term.between(index, ZERO, length);
    Term inPlane = byColumns ? along.times(rows).plus(row) : row.times(length).plus(along);
    return grid.element(List.of(plane.times(rows).times(length).plus(inPlane)));
  }
}
