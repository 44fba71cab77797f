package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes a loop over the layers of a model, which a device runs one peeled iteration at a time, and
 * the code that calls it. {@link LayerSteps} writes what an iteration does.
 */
final class LayerLoops {
  /** Each of these programs has many kernels, so they have seeds of their own. */
  static final long FIRST_SEED = 1_000_000_000;

  /** From here on, {@link FusibleSteps} writes the iterations. */
  static final long FIRST_FUSIBLE_SEED = 2_000_000_000;

  private static final String CLASSES =
      """
      static class Layer {
      $T[] w, b, own;
      $T[][] rows;
      int[] index;
      java.nio.$BBuffer buffer;
      int size, uses;
      $T gain;
      $T apply($T v) { return v / 2 + gain; }
      void mix($T[] to, $T[] from, int n) {
      for (int i = 0; i < n; i++) to[i] = (to[i] + from[i]) / 2;
      }
      }
      static final class Gated extends Layer {
      $T apply($T v) { return v > 0 ? v : -gain; }
      void mix($T[] to, $T[] from, int n) {
      for (int i = 0; i < n; i++) if (from[i] > 0) to[i] = from[i];
      }
      }
      static final class State {
      $T[] x, y, z, out, cache, cell;
      int[] counts;
      $T total;
      int steps;
      boolean fresh;
      java.util.concurrent.atomic.AtomicInteger calls = new java.util.concurrent.atomic.AtomicInteger();
      $T get(int i) { return y[i]; }
      void set(int i, $T v) { z[i] = v; }
      }
      """;

  private static final String RUN =
      """
      static long run(State s, Layer[] layers, java.util.List<Layer> list, int n, int pos, int stop, boolean flag, Trial trial) {
      $T[] x = s.x, y = s.y, z = s.z;
      long h = 0;
      int seen = 0;
      $T last = 0;
      %s{
      #
      all: {
      %s
      #
      %s
      h += 1000;
      }
      #
      }
      return h * 31 + seen + (long) (last * 64);
      }
      """;

  private static final String TEST =
      """
      public static void test(Trial trial) {
      int n = %d, room = n + 2, data = %d;
      State s = new State();
      s.x = trial.array($T[].class, data += 3, room);
      s.y = trial.array($T[].class, data += 3, room);
      s.z = trial.array($T[].class, data += 3, room);
      s.out = trial.array($T[].class, data += 3, room);
      s.cache = trial.array($T[].class, data += 3, 4 * room);
      s.cell = new $T[2];
      s.counts = new int[16];
      Layer[] layers = new Layer[%d];
      for (int l = layers.length - 1; l >= 0; l--) {
      Layer layer = layers[l] = %s;
      layer.w = trial.array($T[].class, data += 3, room * room);
      layer.b = trial.array($T[].class, data += 3, room);
      layer.own = trial.array($T[].class, data += 3, room);
      layer.rows = trial.array($T[][].class, data += 3, 4, room);
      layer.index = trial.indices(data, room);
      layer.buffer = java.nio.ByteBuffer.%s(8 * room).order(java.nio.ByteOrder.%s_ENDIAN).as$BBuffer().put(0, layer.own);
      layer.size = %s;
      layer.gain = l + 1;
      }
      #
      for (int call = 0; call < %d; call++) {
      int pos = call %% 3;
      s.fresh = pos == 1;
      #
      try {
      trial.show(run(s, layers, %s, n, pos, %s, %s, trial));
      } catch (RuntimeException e) {
      trial.show(e);
      }
      for (Object array : new Object[] {s.x, s.y, s.z, s.out, s.cache, s.cell, s.counts}) trial.keep(array);
      for (Layer layer : layers) {
      if (layer == null) continue;
      trial.keep(new Object[] {layer.own, layer.rows, layer.buffer.duplicate().clear(), layer.buffer.limit(), layer.uses, layer.gain});
      }
      trial.keep(new Object[] {s.total, s.steps, s.fresh, s.calls.get()});
      trial.showArrays();
      }
      }
      """;

  /** The head and the tail of each form of the loop. */
  private static final List<List<String>> FORMS =
      List.of(
          List.of("for (Layer layer : layers) {", "}"),
          List.of("for (Layer layer : list) {", "}"),
          List.of("for (int l = 0; l < layers.length; l++) {\nLayer layer = layers[l];", "}"),
          List.of("for (int l = list.size() - 1; l >= 0; l--) {\nLayer layer = list.get(l);", "}"),
          List.of("int l = 0;\ndo {\nLayer layer = layers[l];", "} while (++l < layers.length);"),
          List.of(
              "int l = 0;\nwhile (l < layers.length) {\nLayer layer = layers[l++];", "}\nh += l;"),
          List.of(
              "java.util.Iterator<Layer> it = list.iterator();\n"
                  + "while (it.hasNext()) {\nLayer layer = it.next();",
              "}\nh += it.hasNext() ? 1 : 0;"));

  private final Dice dice;
  private final Type type;
  private final boolean isFusible;

  private LayerLoops(long seed) {
    dice = new Dice(seed);
    isFusible = seed >= FIRST_FUSIBLE_SEED;
    type = dice.of(Type.FLOAT, Type.FLOAT, Type.FLOAT, Type.DOUBLE, Type.INT, Type.LONG);
  }

  static boolean isChosenBy(long seed) {
    return seed >= FIRST_SEED;
  }

  static Program program(long seed, int longest) {
    LayerLoops loops = new LayerLoops(seed);
    List<Tree> members = List.of(statement(CLASSES), loops.run(), loops.test(longest));
    return new Program(seed, loops.typed(Tree.block(members)), List.of());
  }

  private Tree typed(Tree tree) {
    String text = tree.text();
    return new Tree(
        tree.identity(),
        text == null ? null : text.replace("$T", type.toString()).replace("$B", type.title()),
        tree.type(),
        tree.parts().stream().map(this::typed).toList());
  }

  private Tree run() {
    List<String> form = dice.of(FORMS);
    LayerSteps steps = new LayerSteps(dice);
    return statement(
        RUN.formatted(
            dice.of("", "for (int step = 0; step < 4; step++) "),
            form.get(0).replaceFirst("(?m)^(for|while|do) ", "each: $0"),
            form.get(1)),
        steps.onHost(),
        isFusible ? new FusibleSteps(dice).iteration() : steps.iteration(),
        steps.onHost());
  }

  private Tree test(int longest) {
    String text =
        TEST.formatted(
            Math.min(dice.of(17, 24, 40, 150, 300), longest),
            dice.chance(10) ? 3 : 1 + 3 * dice.below(999),
            dice.of(2, 3, 3, 4),
            dice.of("new Layer()", "new Layer()", "l % 2 == 0 ? new Layer() : new Gated()"),
            dice.of("allocate", "allocateDirect", "allocateDirect"),
            dice.of("LITTLE", "LITTLE", "BIG"),
            dice.of("n", "n", "n - l", "l", "l == 1 ? 0 : n", "l == 0 ? 1 : n"),
            Math.min(dice.of(3, 3, 24), longest / 8),
            dice.of("new java.util.ArrayList<>(Arrays.asList(layers))", "Arrays.asList(layers)"),
            dice.of("-1", "1", "pos", "2 - pos"),
            dice.of("true", "false", "pos == 1"));
    return statement(text, twists(""), twists("if (call == " + (1 + dice.below(2)) + ") "));
  }

  /** Aliases, and flaws that make a layer throw. */
  private Tree twists(String condition) {
    List<Tree> twists = new ArrayList<>();
    while (dice.chance(35)) {
      twists.add(
          statement(
              condition
                  + dice.of(
                      "s.y = s.x;",
                      "s.z = s.y;",
                      "layers[1].own = s.x;",
                      "layers[0].b = s.y;",
                      "layers[1].b = layers[0].own;",
                      "layers[1].rows[1] = s.z;",
                      "layers[0].rows[0] = layers[0].rows[1];",
                      "layers[1].buffer = layers[0].buffer;",
                      "layers[1].buffer = java.nio.$BBuffer.wrap(s.x);",
                      "layers[1].buffer = layers[1].buffer.asReadOnlyBuffer();",
                      "layers[layers.length - 1] = layers[0];",
                      "layers[1].b = Arrays.copyOf(s.x, room - 5);",
                      "layers[1].b = null;",
                      "layers[1].index[n / 2] = -1;",
                      "layers[1].gain = 0;",
                      "n = " + dice.of("0;", "1;", "2;", "n / 2;"))));
    }
    return Tree.block(twists);
  }
}
