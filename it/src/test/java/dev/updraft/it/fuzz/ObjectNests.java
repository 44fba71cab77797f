package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes loops, streams and tasks over the objects of a {@link programs.fuzz.Graph}. In a template
 * {@code @N} is an object, {@code @V} a number, {@code @C} a condition and {@code @I} an index.
 */
final class ObjectNests {
  /** One seed in so many gives such a program. */
  private static final int PERIOD = 25;

  private static final String VARIABLES =
      """
      Node[] p = g.first, r = g.second, made = g.made;
      java.util.List<Node> list = g.list;
      Node one = g.one;
      Pair[] z = g.pairs, sums = g.sums;
      double[][] rows = g.rows;
      double[] out = g.out;
      int size = out.length;
      """;

  private static final List<String> STORES =
      List.of(
          "out[i] += @V;",
          "@N.x = @V;",
          "@N.x += @V;",
          "@N.f -= @V;",
          "@N.k += (int) (@V * 9);",
          "@N.b += 77;",
          "if (@C) g.count.add(i);",
          "g.hits.addAndGet((int) (@V * 9));",
          "out[i] += g.hits.get();",
          "@N.on ^= @C;",
          "@N.data[0] = @V;",
          "if ((Object) @N instanceof Heavy heavy) heavy.mass += i;",
          "for (Node other : @A) if (other != @N) out[i] += other.weight();",
          "for (double value : @N.data) out[i] -= value;");

  private static final List<String> ALLOCATIONS =
      List.of(
          "sums[@I] = z[@I].plus(new Pair(@V, i));",
          "sums[i] = sums[i].plus(z[@I]);",
          "sums[i] = @C ? new Pair(@V, 1) : new Pair(2, i);",
          "sums[i] = @C ? new Pair(@V, 1) : z[i];",
          "{\nPair sum = new Pair(0, 0);\nfor (int j = 0; j < i % 4; j++) sum = sum.plus(z[j]);\n"
              + "sums[i] = sum;\n}",
          "{\nPair sum = new Pair(@V, 0);\nsums[i] = sum;\nif (@C) z[i] = sum;\n}",
          "out[i] = sums[@I].re();",
          "made[@I] = new Node(@V);",
          "{\nmade[i] = new Heavy(@V);\nif (@C) made[i].k = i;\n}",
          "{\nNode fresh = new Node(@V);\nfresh.data = @N.data.clone();\n"
              + "fresh.next = @N;\nif (@C) made[i] = fresh;\nfresh.f = i;\n}",
          "{\nNode fresh = new Node(1);\nfresh.next = new Node(@V);\nmade[i] = fresh;\n"
              + "made[@I] = new Node(2);\nfresh.next.k = 4;\n}",
          "rows[@I] = @N.data.clone();",
          "{\nrows[i] = new double[@L];\nrows[i][0] = @V;\n}",
          "{\ndouble[] row = new double[@L];\nrow[0] = @V;\nif (@C) rows[i] = row;\n"
              + "out[i] = row[0];\n}",
          "{\ndouble[] row = new double[2];\nrows[i] = row;\nrows[@I] = new double[2];\n"
              + "row[1] = @V;\n}",
          "if (@C) g.added.add(@N);",
          "g.added.add(@C ? new Pair(@V, i) : z[@I]);",
          "g.added.add((int) (@V * 99));",
          "g.lists.get(@N.k % 3).add(p[i]);",
          "{\nNode fresh = new Node(@V);\ng.added.add(fresh);\nfresh.k = i;\n}",
          "out[i] += g.added.size();",
          "rows[@I][0] += @V;");

  /** Inner loops that replace references, and an iteration's own tables and sorts. */
  private static final List<String> REPLACEMENTS =
      List.of(
          "{\nNode best = @B;\nfor (Node other : @A) if (other.x * i > @V) best = other;\n"
              + "out[i] = best == null ? -1 : best.weight();\n}",
          "{\nNode best = @B;\nfor (int j = 0; j < @T; j++) {\n"
              + "if (best == null || p[j].f < best.f) best = @C ? p[j] : r[j].next;\n"
              + "if (j == stop) break;\n}\nif (best != null) @U\n}",
          "{\nNode best = @B;\nfor (int j = 0; j < @T; j++) {\nNode fresh = new Node(@V + j);\n"
              + "fresh.next = j % 3 == 0 ? null : p[j];\nif (fresh.x > j / 2.0) best = fresh;\n"
              + "if (j == stop) break;\nfresh.k = j;\n}\nif (best != null) @U\n}",
          "{\nNode holder = new Node(1);\nfor (int j = 0; j < @T; j++) for (int k = j; k < 3; k++)"
              + " if (p[k].x < @V) holder.next = p[j];\n"
              + "Node best = holder.next;\nif (best != null) @U\n}",
          "{\n"
              + "Pair best = null, other = null;\n"
              + "for (int j = 0; j < @T; j++) {\n"
              + "if (@C) other = best;\n"
              + "if (z[j].re() < @V) best = new Pair(j, i);\n"
              + "}\n"
              + "if (best != null) sums[i] = best;\n"
              + "if (@C) out[i] = other == null ? 1 : other.re();\n"
              + "}",
          "{\ndouble[] last = @R, next = @R;\nfor (int j = 0; j < @T; j++) {\n"
              + "for (int k = 0; k < next.length; k++) next[k] += last[0] + @V + j;\n"
              + "if (j == stop) break;\n@W\n}\n@E\n}",
          "{\n"
              + "double[] last = @R, next = @R;\n"
              + "for (int j = 0; j < @T; j++) {\n"
              + "double[] fresh = new double[last.length];\n"
              + "fresh[j % 2] = last[0] - next[1] + @V;\n"
              + "@F\n"
              + "if (j == stop) break;\n"
              + "}\n"
              + "@E\n"
              + "}",
          "{\ndouble[][] table = new double[@L][@L];\nfor (int j = 0; j < @T; j++)"
              + " table[j % table.length][j % 2] += table[0][i % 2] + @V;\n"
              + "double[] last = table[0], next = table[table.length - 1];\n@E\n}",
          "{\ndouble[] last = new double[60], next = @R;\nfor (int j = 0; j < 60; j++)"
              + " last[j] = j % 9 == 0 ? 0.0 / (j % 2 - j % 4) : p[j % size].x * i % 1;\n"
              + "Arrays.sort(last, i % 3, @T + 40);\nArrays.sort(next);\n"
              + "out[i] = 1 / last[i % 60] + next[0];\n}",
          "{\n"
              + "int at = i;\n"
              + "out[i] = Arrays.stream(@N.data).filter(v -> v < at % 3).map(v -> v * at).@Z;\n"
              + "}",
          "{\nint at = i;\nout[i] = list.stream().filter(node -> node.k > at % 9)"
              + ".mapToDouble(Node::weight).@Z;\n}",
          "{\nint at = i;\nout[i] = java.util.stream.IntStream.range(i % 5, @T)"
              + ".mapToDouble(j -> p[j].f / at).@Z;\n}",
          "{\n"
              + "Node[] some = {@N, new Node(@V), null};\n"
              + "for (int j = 0; j < @T; j++) if (p[j].on) some[j % 3] = p[j];\n"
              + "Node best = some[i % 3];\n"
              + "if (best != null) @U\n"
              + "}",
          "if (i % 13 == stop % 13) g.added.add(\"at \" + out[i / 2] + @V);");

  private static final List<String> TERMINALS =
      List.of(
          "Double.hashCode(@S.mapToDouble(i -> @V).sum())",
          "Double.hashCode(@S.filter(i -> @C).mapToDouble(i -> @V).sum())",
          "@S.mapToLong(i -> (long) (@V * 99)).filter(v -> v % 3 != 0).sum()",
          "@S.filter(i -> @C).count()",
          "@S.filter(i -> @C).mapToDouble(i -> @V).max().hashCode()",
          "Arrays.hashCode(@S.filter(i -> @C).map(i -> (int) (@V * 9)).toArray())",
          "@S.map(i -> (int) (@V * 9)).reduce(stop, Math::min)",
          "list.stream().filter(node -> node.on).mapToInt(node -> node.k).sum()",
          "Arrays.stream(p).mapToDouble(node -> node.weight()).average().hashCode()");

  private final Draft draft;
  private final Dice dice;

  private ObjectNests(Draft draft) {
    this.draft = draft;
    this.dice = draft.dice;
  }

  static boolean isChosenBy(long seed) {
    return seed % PERIOD == 3;
  }

  /** The marked method. */
  static Tree method(Draft draft) {
    ObjectNests nests = new ObjectNests(draft);
    List<Tree> stages = new ArrayList<>();
    for (int count = 1 + draft.dice.below(3); count > 0; count--) {
      stages.add(nests.stage());
    }
    String text =
        "Graph g = new Graph(n + m, 1 + n % 90, "
            + draft.dice.of(0, 5, 20)
            + ");\n"
            + VARIABLES
            + "try {\n"
            + "#\n"
            + "} catch (RuntimeException e) {\n"
            + "trial.show(e);\n"
            + "}\n"
            + "h = h * 31 + g.digest();";
    return Stages.method("run", statement(qualified(text), Tree.block(stages)));
  }

  private Tree stage() {
    String loop = "for (int i = " + dice.of("0", "0", "1") + "; i < size; i++) {\n#\n}";
    return switch (dice.below(10)) {
      case 0, 1 -> statement(filled("h = h * 31 + " + dice.of(TERMINALS) + ";"));
      case 2 ->
          statement(
              "java.util.stream.IntStream.range(0, size).filter(i -> i != stop).forEach(i -> {\n"
                  + "#\n"
                  + "});",
              body());
      case 3 ->
          statement(
              "for (int step = 0; step < 3; step++) {\n" + loop + "\n" + loop + "\n}",
              body(),
              body());
      case 4 ->
          statement(
              qualified("{\nint i = 0;\nfor (Node each : list) {\neach.f += i;\n#\ni++;\n}\n}"),
              body());
      case 5 -> tasks();
      case 6 -> dice.chance(50) ? workers() : chunks();
      default -> statement(loop, body());
    };
  }

  /** The tasks are of a class that the config does not name. */
  private Tree tasks() {
    return statement(
        qualified(
            "{\n"
                + "java.util.List<java.util.concurrent.Callable<Void>> tasks = new"
                + " java.util.ArrayList<>();\n"
                + "for (int start = 0; start < size; start += 40) {\n"
                + "int from = start;\n"
                + "tasks.add(new java.util.concurrent.Callable<Void>() {\n"
                + "public Void call() {\n"
                + "for (int i = from; i < Math.min(size, from + 40); i++) {\n"
                + "#\n"
                + "}\n"
                + "return null;\n"
                + "}\n"
                + "});\n"
                + "}\n"
                + "Graph.onAPool(tasks);\n"
                + "}"),
        body());
  }

  /** Two threads take indices from one counter. No iteration uses what another one stores. */
  private Tree workers() {
    String loop =
        dice.of(
            "for (int i; (i = next.getAndIncrement()) < size; ) {\n",
            "for (int i = next.getAndIncrement(); i < size; i = next.getAndIncrement()) {\n",
            "while (!Thread.currentThread().isInterrupted()) {\n"
                + "int i = size - next.incrementAndGet();\nif (i < 0) break;\n",
            "for (int at; (at = next.getAndAdd(3)) < size; ) "
                + "for (int i = at; i < Math.min(size, at + 3); i++) {\n");
    return statement(
        filled(
            "{\nvar next = new java.util.concurrent.atomic.AtomicInteger();\n"
                + "h += Graph.onTwoThreads(part -> {\n"
                + loop
                + dice.of(
                    "out[i] += @V;",
                    "out[i] = out[i] * i + 1;",
                    "out[i] -= i;\nif (out[i] < 0) g.count.increment();")
                + "\n}\n}) + next.get();\n}"));
  }

  /** Two threads each take a part of the range, and the parts may or may not meet. */
  private Tree chunks() {
    return statement(
        filled(
            "h += Graph.onTwoThreads(part -> {\n"
                + ("int from = part * (size / 2 + " + dice.of(0, 0, 0, 1) + "), ")
                + "to = part == 0 ? size / 2 : size;\n"
                + "for (int i = from, j = "
                + dice.of("2 * from", "0")
                + "; i < to; i++, j += 2) {\n"
                + ("out[i] += " + dice.of("j", "j", "out[i] * i", "part", "to - i", "@V") + ";\n")
                + "}\n});"));
  }

  private Tree body() {
    List<Tree> statements = new ArrayList<>();
    for (int count = dice.of(1, 1, 2, 3); count > 0; count--) {
      String text =
          dice.of(dice.chance(20) ? REPLACEMENTS : dice.chance(60) ? STORES : ALLOCATIONS);
      statements.add(statement(filled(dice.chance(25) ? "if (@C) {\n" + text + "\n}" : text)));
    }
    return Tree.block(statements);
  }

  private String filled(String template) {
    StringBuilder text = new StringBuilder(template);
    for (int at = text.indexOf("@"); at >= 0; at = text.indexOf("@")) {
      text.replace(at, at + 2, choose(text.charAt(at + 1)));
    }
    return qualified(text.toString());
  }

  private String choose(char kind) {
    boolean isOdd = dice.chance(2 + draft.mischief / 2);
    return switch (kind) {
      case 'I' -> isOdd ? dice.of("0", "size - 1 - i", "(i + 1) % size", "i / 2", "i + 1") : "i";
      case 'A' -> dice.of("p", "r", "list");
      case 'L' -> dice.of("2", "@N.data.length", "@N.data.length + 1", "1 + m % 3");
      case 'S' -> "java.util.stream.IntStream.range(0, size)";
      case 'N' ->
          isOdd
              ? dice.of("one", "made[@I]", "(@C ? p[i] : r[i])", "((Heavy) p[i])")
              : dice.of("p[@I]", "p[@I]", "p[@I]", "r[@I]", "list.get(@I)", "p[@I].next");
      case 'C' ->
          dice.of(
              "@N.on",
              "@N.x > 0",
              "i % 3 == 0",
              "@N != null",
              "@N == one",
              "@N instanceof Heavy",
              "@N != @N");
      case 'B', 'T', 'U', 'R', 'W', 'F', 'E', 'Z' -> partOfAReplacement(kind);
      default ->
          dice.of(
              "@N.x",
              "@N.x",
              "@N.weight()",
              "@N.f * @N.b",
              "@N.k",
              "@N.data[0]",
              "z[@I].re()",
              "i",
              "one.x",
              "(@V - @V)");
    };
  }

  private String partOfAReplacement(char kind) {
    return switch (kind) {
      case 'B' -> dice.of("null", "null", "@N", "one", "new Node(i)");
      case 'T' -> dice.of("i % 11", "size", "size", "3");
      case 'U' ->
          dice.of(
              "out[i] = best.x + best.k;",
              "out[i] = best.weight() + (best.next == null ? 0 : best.next.f);",
              "out[i] = best == @N ? 1 : 2;",
              "made[i] = best;",
              "best.k++;");
      case 'Z' ->
          dice.of(
              "sum()",
              "average().orElse(2)",
              "max().getAsDouble()",
              "min().orElse(i)",
              "count()",
              "reduce(1, (u, v) -> u / 2 - v)",
              "allMatch(v -> v < 1) ? 1 : 2");
      case 'R' -> dice.of("new double[3]", "new double[] {i, @V}", "new double[1100]", "rows[i]");
      case 'W' ->
          dice.of(
              "double[] old = last;\nlast = next;\nnext = old;",
              "double[] old = last;\nlast = next;\nnext = old;",
              "if (@C) {\ndouble[] old = last;\nlast = next;\nnext = old;\n}",
              "last = next;");
      case 'F' ->
          dice.of(
              "last = fresh;",
              "next = last;\nlast = fresh;",
              "if (j % 3 > 0) last = fresh;\nelse next = fresh;",
              "last = next;\nnext = fresh;",
              "last[1] = j;\nlast = fresh;");
      default ->
          dice.of(
              "out[i] = last[0] - next[1];",
              "out[i] = last[1] + next.length;",
              "last[0] = i;\nout[i] = next[0];",
              "out[i] = last == next ? 1 : last[0];",
              "rows[i] = last;",
              "System.arraycopy(last, 0, next, 1, 1);\nout[i] = next[1] + last[1];");
    };
  }

  private static String qualified(String text) {
    return text.replaceAll("\\b(Node|Heavy|Pair)\\b", "Graph.$1")
        .replaceAll("\\bGraph\\b", "programs.fuzz.Graph");
  }
}
