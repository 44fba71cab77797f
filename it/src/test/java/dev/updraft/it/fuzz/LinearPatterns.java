package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import java.util.List;

/**
 * Writes single loops that follow a pattern with a parallel algorithm: scans, compaction, scatters
 * and searches. Some have a twist that the pattern does not allow.
 */
final class LinearPatterns {
  private final Draft draft;
  private final Dice dice;
  private final Type type;
  private final Term length;
  private final Term i;

  LinearPatterns(Draft draft, Type type) {
    this.draft = draft;
    this.dice = draft.dice;
    this.type = type;
    this.length =
        draft.parameter(
            draft.name("length"),
            call -> call == 0 ? 2000 + dice.below(2000) : dice.below(dice.of(3, 130, 3000)));
    this.i = Term.between(draft.name("i"), ZERO, length);
  }

  Tree readAhead() {
    Data data = draft.plainArray(dice.chance(80) ? type : dice.of(Type.BYTE, Type.SHORT));
    Term ahead = dice.of(Term.ONE, Term.ONE, Term.of(3), draft.off, Term.of(-1));
    String value = at(data, ahead) + " * 3 + " + input();
    String guard = dice.chance(30) ? "if (" + input() + " > 0) " : "";
    String again = dice.chance(15) ? "\n" + output() + " = " + at(data, ZERO) + ";" : "";
    return loop("%s%s = (%s) (%s);%s".formatted(guard, at(data, ZERO), data.type, value, again));
  }

  Tree scan() {
    Type kind = dice.chance(70) ? dice.of(Type.INT, Type.LONG) : type;
    String step = dice.of("@ + %s", "@ + %s", "@ - %s", "Math.max(@, %s)", "@ * %s", "%s - @");
    Data data = draft.plainArray(kind);
    String term = at(dice.chance(75) ? draft.plainArray(kind) : data, dice.of(ZERO, Term.ONE));
    String next = step.formatted(term);
    if (dice.chance(50)) {
      Term behind = Term.of(dice.of(-1, -1, -1, -2));
      return loop(at(data, ZERO) + " = " + next.replace("@", at(data, behind)) + ";");
    }
    String update = "total = " + next.replace("@", "total") + ";";
    String store = at(data, ZERO) + " = total;";
    String guard = dice.chance(25) ? "if (" + input() + " > 0) " : "";
    Tree loop =
        loop(dice.chance(50) ? guard + update + "\n" + store : store + "\n" + guard + update);
    return statement("%s total = 5;\n#\nh += %s;".formatted(kind, kind.bits("total")), loop);
  }

  Tree compaction() {
    Data out = draft.plainArray(type);
    Term room = dice.chance(85) ? length.times(Term.of(2)) : length.minus(draft.n);
    out.makeRoom(List.of(room));
    String value = dice.chance(90) ? input() : at(out, ZERO);
    String append =
        dice.of(
            "@[kept++] = value;",
            "@[kept++] = value;",
            "{\n@[kept++] = value;\n@[kept++] = -value;\n}",
            "{\n@[kept] += value;\nkept += 2;\n}",
            "{\n@[kept + 1] = value;\n@[kept++] = 1;\n}",
            "kept++;\n@[kept] = value;");
    String body = "%s value = %s;\nif (value %s 0) %s";
    return statement(
        "int kept = " + dice.of("0", "0", "off") + ";\n#\nh += kept;",
        loop(body.formatted(type, value, dice.of(">", "<="), append.replace("@", out.name))));
  }

  Tree scatter() {
    Data indices = draft.plainArray(Type.INT);
    indices.role = Data.Role.INDICES;
    String key = indices.element(List.of(i)) + dice.of("", " * 8 + " + i + " % 8");
    Term index = Term.between("key", ZERO, Term.of(8 * Subscripts.TABLE));
    Data target = draft.plainArray(type);
    String element = target.element(List.of(index));
    String update =
        dice.of("@ += #;", "@ = #;", "@ = @ * 3 - #;", "if (# > @) @ = #;", "@ += # + %s;")
            .formatted(target.name + "[1]")
            .replace("@", element)
            .replace("#", input());
    String count = dice.chance(30) ? "\n" + output(index) + " += " + i + ";" : "";
    return loop("int key = " + key + ";\n" + update + count);
  }

  Tree search() {
    Data text = draft.plainArray(Type.INT);
    text.role = Data.Role.INDICES;
    Term k = Term.between("k", ZERO, Term.of(3));
    String mismatch = text.element(List.of(i.plus(k))) + " != (k + off) % 16";
    String test =
        dice.of(
            "if (%s == stop %% 16 && %s > stop) {\nh = %2$s;\nbreak;\n}"
                .formatted(text.element(List.of(i)), i),
            "for (int k = 0; k < %d; k++) {\nif (%s) continue search;\n}\nreturn %s;"
                .formatted(dice.of(2, 3), mismatch, i));
    return statement("search:\n#", loop(test));
  }

  Tree orderedSum() {
    Type kind = dice.of(Type.FLOAT, Type.DOUBLE);
    String term = "(%s) Math.sqrt(Math.abs(%s / 3.0)) / (1 + %s)".formatted(kind, input(), i);
    String update = dice.of("total += %s;", "total = total * 0.5f + %s;", "total -= %s;");
    return statement(
        "%s total = 1;\n#\nh += %s;".formatted(kind, kind.bits("total")),
        loop(update.formatted(term)));
  }

  private String input() {
    return at(draft.plainArray(type), ZERO);
  }

  private String output() {
    return output(i);
  }

  private String output(Term index) {
    return draft.plainArray(type).element(List.of(index));
  }

  /** An element near the counter. Two elements before the first leave room for any offset. */
  private String at(Data data, Term offset) {
    return data.element(List.of(i.plus(offset).plus(Term.of(2))));
  }

  private Tree loop(String body) {
    return statement(
        "for (int %s = 0; %1$s < %s; %1$s++) {\n#\n}".formatted(i, length),
        Tree.block(List.of(statement(body))));
  }
}
