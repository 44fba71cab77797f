package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/** Writes the statements of {@link LayerLoops}, in which {@code $T} is the elements' type. */
final class LayerSteps {
  private final Dice dice;

  /** The numbers that are in scope. */
  private final List<String> scalars =
      new ArrayList<>(List.of("layer.gain", "(pos + 1)", "(seen + 1)"));

  LayerSteps(Dice dice) {
    this.dice = dice;
  }

  /** Four or five loops that are mostly parallel, with other steps among them. */
  Tree iteration() {
    List<Tree> steps = new ArrayList<>();
    int loops = dice.of(4, 4, 5);
    // An array of objects with buffers cannot be lifted as a whole.
    int withBuffer = dice.chance(90) ? dice.below(loops) : -1;
    for (int loop = 0; loop <= loops; loop++) {
      while (dice.chance(35)) {
        steps.add(statement(dice.chance(45) ? serial() : dice.chance(60) ? scalar() : exit()));
      }
      if (loop == withBuffer) {
        steps.add(statement(withBuffer()));
      } else if (loop < loops) {
        steps.add(statement(guard() + parallel()));
      }
    }
    return Tree.block(steps);
  }

  /** Code before or after the loop, which uses the same data. */
  Tree onHost() {
    List<Tree> steps = new ArrayList<>();
    while (dice.chance(50)) {
      String array = dice.of("x", "y", "s.z", "s.cache", "layers[0].own");
      String step =
          dice.of(
              "@[3] += pos;",
              "h += (long) (@[5] * 16);",
              "trial.reverse(@);",
              "Arrays.fill(@, 2, 9, pos);",
              "System.arraycopy(@, 1, s.out, 0, 9);",
              "layers[1].buffer.put(2, @[2]);");
      steps.add(statement((dice.chance(55) ? ordered() : step).replace("@", array)));
    }
    return Tree.block(steps);
  }

  /** A loop that keeps its order and calls methods, and so may run from its lifted code. */
  private String ordered() {
    StringBuilder body = new StringBuilder("{\n");
    body.append(
        dice.of(
            "last = layers[0].apply(last) + @[i];\n",
            "s.total = s.total / 2 + s.get(i);\n",
            "@[i + 1] = (@[i] + s.get(i)) / 3;\n"));
    while (dice.chance(55)) {
      body.append(
          dice.of(
              "if (s.get(i) > last) s.set(i, last);\n",
              "s.set(layers[1].index[i], @[i] / 2);\n",
              "s.cache[seen++ & 31] = s.get(n - i);\n",
              "layers[1].buffer.put(i, layers[0].buffer.get(i + 1) / 2 + last);\n",
              "layers[i & 1].rows[1][i] += last / 4;\n",
              "layers[i & 1].uses += i;\n",
              "h += (long) layers[1].b[i];\n",
              "if (s.get(i) > 5) " + dice.of("break;\n", "continue;\n", "return i;\n"),
              "if (i == 9 * stop && last > 0) throw new IllegalStateException();\n"));
    }
    return each("n", body + "}");
  }

  /**
   * Where only the first layer uses its buffer, the rest of the loop may have a plan of its own.
   */
  private String withBuffer() {
    String loop = each("n", vector() + "[i] += layer.buffer.get(i) / 4;");
    return dice.chance(85) ? loop : "if (s.fresh) {\n" + loop + "\ns.fresh = false;\n}";
  }

  /** Nests with more than one level of loops. */
  private String deep(String to) {
    String text =
        dice.of(
            "for (int half = 8; half > 0; half >>= 1)\n"
                + "for (int i = 0; i < half; i++) @[i] = (@[i] + @[i + half]) / 2;",
            "for (int r = 0; r < 4; r++)\n"
                + "for (int i = 0; i < n; i++) layer.rows[r][i] += @[i] / 4;",
            "for ($T[] both : new $T[][] {@, s.out})\n"
                + "for (int i = 0; i < n; i++) both[i] = both[i] / 2 + 1;",
            "for (int r = 0; r < 4; r++) {\n$T most = 1;\n"
                + "for (int i = 0; i < n; i++) most = Math.max(most, layer.rows[r][i] + @[i]);\n"
                + "for (int i = 0; i < n; i++) s.cache[r * n + i] = layer.rows[r][i] / most;\n}",
            "for (int i = 0; i < n; i++) {\n$T[] pair = {@[i], layer.b[i]};\n"
                + "@[i] = pair[layer.index[i] & 1] / 2;\n}",
            "for (int i = 0; i < n; i++)\n"
                + "for (int j = 0; j < layer.index[i]; j++) @[i] = @[i] / 2 + layer.w[j];");
    return text.replace("@", to);
  }

  private String parallel() {
    String to = vector();
    return switch (dice.below(19)) {
      case 0 -> each(trips(), "if (%s > 0) %s[i] = %s;".formatted(load(to), to, value(to)));
      case 1 -> each(trips(), "if (i %% 3 == %s) %s[i] = %s;".formatted(few(), to, value(to)));
      case 2 -> each("n", "s.cache[pos * n + i] = " + value("") + ";");
      case 3 -> each("n", sum(to, "pos + 1", "s.cache[j * n + i]"));
      case 4 -> each(trips(), sum("s.out", "n", "layer.w[i * n + j] * " + to + "[j] / 64"));
      case 5 -> stream(to);
      case 6 -> "layer.mix(%s, %s, %s);".formatted(to, vector(), trips());
      case 7 -> each(trips(), "layer.buffer.put(i, " + value("") + ");");
      case 8 -> each(trips(), "layer.rows[%s][i] = %s;".formatted(few(), value("")));
      case 9 -> "for (int i = %s - 1; i >= 0; i--) %s[i] = %s;".formatted(trips(), to, value(to));
      case 10 -> each(trips(), "%s[%s] = %s;".formatted(to, shifted(), value("")));
      case 11 ->
          each(
              "n",
              dice.of("s.counts[layer.index[i]]++;", "s.out[i] = i / (int) " + number() + ";"));
      case 12, 13, 14 -> deep(to);
      default -> each(trips(), "%s[i] = %s;".formatted(to, value(to)));
    };
  }

  /** Its elements never meet or throw, or else the JVM's own result would differ between runs. */
  private String stream(String to) {
    String range = dice.of("IntStream", "IntStream", "LongStream") + ".range(0, n).parallel()";
    String body =
        dice.of(
            "to[i] = (to[i] + w[i]) / 2;", sum("s.out", "width", "w[i * width + j] * to[j] / 64"));
    return ("{\n$T[] to = %s, w = layer.w;\nint width = n;\n"
            + "java.util.stream.%s.forEach(k -> {\nint i = (int) k;\n%s\n});\n}")
        .formatted(to, range, body);
  }

  /** A loop that keeps its order. Most leave a number for the later steps. */
  private String serial() {
    String from = vector();
    String name = "v" + scalars.size();
    String body =
        dice.of(
            "@ += FROM[i] * FROM[i] / 64;",
            "@ += FROM[i] / 8;",
            "@ = Math.max(@, FROM[i]);",
            "if (FROM[i] > @) @ = FROM[i];",
            "{\nFROM[i] = ($T) Math.exp(FROM[i] % 3);\n@ += FROM[i];\n}",
            "FROM[i + 1] = (FROM[i] + FROM[i + 1]) / 2;",
            "s.cell[0] += FROM[i] / 8;",
            "if (FROM[i] > 0) s.out[(int) @++] = FROM[i];");
    String loop = each(trips(), body.replace("@", name).replace("FROM", from));
    scalars.addAll(List.of(name, name));
    return "$T " + name + " = 1;\n" + guard() + loop;
  }

  private String scalar() {
    return dice.of(
        "seen++;",
        "seen++;",
        "h = h * 31 + layer.size;",
        "s.steps += layer.size;",
        "layer.uses++;",
        "layer.gain += 1;",
        "s.total += layer.gain;",
        "last = layer.gain;",
        dice.of("last", "s.total") + " = " + dice.of("x[1]", "layer.b[0]", number()) + ";",
        vector() + "[" + few() + "] = " + number() + ";",
        "s.cell[1] = s.cell[0] + " + vector() + "[2];",
        "if (s.fresh) {\ns.fresh = false;\ns.out[0] = layer.buffer.get(0);\n}",
        "{\n$T[] t = x;\nx = y;\ny = t;\n}",
        "{\n$T[] t = s.x;\ns.x = s.z;\ns.z = t;\n}",
        "z = layer.own;",
        "s.calls.addAndGet(layer.size);",
        "s.counts[0] = layer.index[pos];",
        "s.counts[0]++;",
        "layer.buffer.limit(n + 1 - pos);",
        "layer.buffer.clear();",
        "seen += layer.index[0];",
        "try {\ns.out[2] = layer.b[n - 1];\n} catch (RuntimeException e) {\nh++;\n}",
        "System.arraycopy(" + vector() + ", 0, s.cache, pos * n, n);",
        "Arrays.fill(" + vector() + ", 0, n, 1);");
  }

  private String exit() {
    String condition =
        dice.of(
            "layer.gain == stop + 1",
            "layer.gain == stop + 1",
            "seen++ == stop",
            "trial.stopped",
            vector() + "[1] > 2",
            number() + " > 3");
    String exit =
        dice.of(
            "break;",
            "continue;",
            "continue each;",
            "break all;",
            "return h - 1;",
            "throw new IllegalStateException();",
            "trial.note(seen);");
    String text = "if (" + condition + ") " + exit;
    return dice.chance(15) ? each("n", "if (x[i] > 7 && flag) " + exit) : text;
  }

  private String guard() {
    return dice.chance(80)
        ? ""
        : "if ("
            + dice.of("flag", "layer.gain > 1", "pos > 0", "x[0] > 0", number() + " > 1")
            + ") ";
  }

  private static String each(String trips, String body) {
    return "for (int i = 0; i < %s; i++) %s".formatted(trips, body);
  }

  private static String sum(String to, String trips, String term) {
    return "{\n$T sum = 0;\nfor (int j = 0; j < %s; j++) sum += %s;\n%s[i] = sum / 4;\n}"
        .formatted(trips, term, to);
  }

  /** It reads the array {@code to} only at {@code i}. */
  private String value(String to) {
    String first = load(to);
    return switch (dice.below(8)) {
      case 0 -> "layer.apply(" + first + ")";
      case 1 -> first + " / " + number();
      case 2 -> "($T) Math.exp(" + first + " % 2)";
      case 3, 4 -> first + " / 2 + " + number();
      default -> "(" + first + " - " + load(to) + ") / 2";
    };
  }

  private String load(String to) {
    String from = vector();
    return switch (dice.below(10)) {
      case 0 -> "layer.b[i]";
      case 1 -> dice.of("layer.rows[" + few() + "][i]", "s.cell[0]", "s.out[i]", "s.cache[i]");
      case 2, 3, 4 -> from + "[" + (from.equals(to) ? "i" : shifted()) + "]";
      case 5 -> from.equals(to) ? "s.out[i]" : from + "[layer.index[i]]";
      default -> from + "[i]";
    };
  }

  private String shifted() {
    return dice.of("i + 1", "i + 2", "n - i");
  }

  private String trips() {
    return dice.chance(70)
        ? "n"
        : dice.of(
            "layer.size",
            "layer.size",
            "pos",
            "pos + 1",
            "n / 2",
            "1",
            "(s.counts[0] & 15)",
            "layer.index[1]",
            "seen % 9");
  }

  private String few() {
    return dice.of("0", "1", "pos");
  }

  private String number() {
    return dice.of(scalars);
  }

  private String vector() {
    return dice.of("x", "x", "y", "y", "z", "s.z", "layer.own");
  }
}
