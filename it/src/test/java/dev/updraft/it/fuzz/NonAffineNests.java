package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.List;

/**
 * Writes nests whose subscripts are not affine as they stand: packed triangles, stages whose stride
 * doubles or halves, and blocks whose sizes are looked up. In some the iterations overlap by an
 * element, so that they are not independent after all.
 */
final class NonAffineNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 25;

  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Data in;
  private final Data out;

  private NonAffineNests(Draft draft) {
    this.draft = draft;
    dice = draft.dice;
    type = dice.of(Type.NUMBERS);
    in = draft.plainArray(type);
    out = draft.plainArray(type);
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == PERIOD * 2 / 3;
  }

  /** The marked method. The kinds of nest take turns, so that a few programs cover all. */
  static Tree method(Draft draft, long seed) {
    NonAffineNests nests = new NonAffineNests(draft);
    String nest =
        switch ((int) (seed / PERIOD % 4)) {
          case 0 -> nests.packedByCounter();
          case 1 -> nests.stages();
          case 2 -> nests.blocks();
          default -> nests.packedByFormula();
        };
    return Stages.method("run", Tree.block(List.of(statement(nest), Stages.hostCode(draft))));
  }

  private String packedByCounter() {
    Term side = draft.parameter("side", call -> 1 + dice.below(24));
    makeRoom(side.plus(Term.of(3)).times(side).times(Term.of(4)).plus(draft.off));
    String columns =
        dice.of(
            "int j = i + 1; j < side; j++",
            "int j = 0; j <= i; j++",
            "int j = 0; j < i - q; j++",
            "int j = 2 * i; j < side; j++",
            "int j = side; j > i + q; j--");
    String store = update(dice.of("at++", "at++", "++at"));
    String after =
        dice.of("", "", "at++;", "at--;", "at += i;", "at += i * i / 9;", "at += i * i;");
    if (after.contains("i * i")) {
      makeRoom(side.times(side).times(side.plus(Term.of(9))).plus(draft.off));
    }
    return "int at = off + 1;\nfor (int i = 0; i < side; i++) {\nfor (%s) {\n%s\n%s\n}\n%s\n}\nh = at;"
        .formatted(columns, store, dice.chance(20) ? update("at++") : "", after);
  }

  private String packedByFormula() {
    Term side = draft.parameter("side", call -> 1 + dice.below(24));
    makeRoom(side.plus(Term.of(3)).times(side).plus(draft.off));
    String row =
        dice.of(
            "for (int j = 0; j <= i@; j++) " + update("off + i * (i + 1) / 2 + j"),
            "for (int j = 0; j < i@; j++) " + update("(i * i - i >> 1) + j"),
            "for (int j = i; j < side@; j++) " + update("i * side - i * (i + 1) / 2 + j"),
            "for (int j = 0; j <= 2 * i@; j++) " + update("i * i + j"));
    return "for (int i = %s; i < side; i++) {\n%s\n}"
        .formatted(dice.of("0", "0", "q"), row.replace("@", dice.of("", "", " + 1", " - 1")));
  }

  private String stages() {
    Term levels = draft.parameter("levels", call -> 1 + dice.below(4));
    Term width = Term.of("(1 << levels)", call -> 1L << levels.most()[call]);
    Term stretches = draft.parameter("stretches", call -> 1 + dice.below(12));
    makeRoom(stretches.plus(Term.ONE).times(width.plus(Term.of(3))));
    String stage =
        dice.of(
            "for (int half = width >> 1; half > 0; half >>= 1) {",
            "for (int half = 1; half < width; half *= 2) {",
            "for (int l = 0; l < levels; l++) {\nint half = 1 << l;",
            "for (int l = 1; l <= levels; l++) {\nint half = (int) Math.pow(2, levels - l);");
    String pairs =
        dice.of(
            "for (int b = 0; b < half; b++) for (int i = base + b; i < base + width; i += 2 * half)"
                + " {",
            "for (int b = 0; b < width / (2 * half); b++) for (int j = 0; j < half; j++) {\n"
                + "int i = base + 2 * half * b + j;",
            "for (int i = base; i < base + half; i++) {");
    String butterfly =
        "%1$s x = %2$s[i], y = %2$s[i + half];\n%2$s[i] = x + y + turn;\n%2$s[i + half] = x - y * %3$s[half];"
            .formatted(type, out.name, in.name);
    String extra = dice.of("", "turn += " + out.name + "[base];", "if (half == 2) turn = 7;");
    return ("int width = 1 << levels;\n"
            + "for (int s = 0; s < stretches; s++) {\n"
            + "int base = s * (width + pad);\n"
            + "%s turn = 1;\n"
            + "%s\n"
            + "%s\n"
            + "%s\n"
            + "}\n"
            + "%s\n"
            + "}\n"
            + "%s[base] += turn;\n"
            + "}")
        .formatted(type, stage, pairs, butterfly, extra, out.name);
  }

  private String blocks() {
    Term blocks = draft.parameter("blocks", call -> 1 + dice.below(dice.of(4, 4, 15, 20)));
    makeRoom(blocks.plus(Term.ONE).times(Term.of(30)));
    String tables =
        "int[] size = new int[blocks], start = new int[blocks + 1];\n"
            + "for (int b = 0; b < blocks; b++) {\nsize[b] = (b * 7 + n) % 9;\n"
            + "start[b + 1] = Math.max(0, start[b] + 3 * size[b] + pad);\n}\n";
    String nest =
        dice.of(
            "for (int j = 0; j < 3 * size[i]; j++) " + update("start[i] + j"),
            "for (int j = start[i]; j < start[i + 1]; j++) " + update("j"),
            "for (int r = 0; r < 3; r++) for (int j = 0; j < size[i]; j++) "
                + update("27 * i + 9 * r + j"),
            "for (int j = 0; j < size[blocks - 1 - i]; j++) " + update("7 * i + j"));
    return tables
        + "for (int i = 0; i < blocks"
        + dice.of("", "", "", " + 1")
        + "; i++) {\n"
        + nest
        + "\n}";
  }

  /** A statement whose result shows in which order two iterations reach an element. */
  private String update(String index) {
    String value = in.name + "[j] + i";
    return dice.chance(50)
        ? out.name + "[" + index + "] = " + value + ";"
        : "{\nint p = %s;\n%s[p] = %s - %2$s[p];\n}".formatted(index, out.name, value);
  }

  private void makeRoom(Term length) {
    in.makeRoom(List.of(length));
    out.makeRoom(List.of(length));
  }
}
