package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The edges of some well-known nests, and the refusals that are made from them. */
class DependenceGraphTest {
  static void gaussSeidel(double[] g, int n) {
    for (int i = 0; i < g.length / (n * n); i++) {
      for (int y = 1; y < n - 1; y++) {
        for (int x = 1; x < n - 1; x++) {
          g[(i * n + y) * n + x] = g[(i * n + y - 1) * n + x + 1] + g[(i * n + y) * n + x + 1];
        }
      }
    }
  }

  @Test
  void aSweepInPlaceHasAFlowDependenceOnOneNeighbourAndAnAntiDependenceOnTheOther() {
    assertEquals(
        List.of("ANTI at 2: 0 0 1", "FLOW at 1: 0 1 -1"),
        edges("gaussSeidel", new double[200], 10));
  }

  static void twoNests(float[] a, float[] b, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        a[i * n + j] = j;
      }
      for (int j = 0; j < n; j++) {
        b[i] += a[i * n + n - 1 - j];
        a[i * n + j] = 0;
      }
    }
  }

  @Test
  void edgesBetweenTwoInnerNestsHaveOnlyTheRootInCommon() {
    List<String> edges = edges("twoNests", new float[36], new float[6], 6);

    assertTrue(
        edges.containsAll(List.of("FLOW at 1: 0", "OUTPUT at 1: 0", "ANTI at 1: 0 1..5")),
        edges::toString);
  }

  /** A test must pass the start of {@code i} as well, since the world gives it as a local. */
  static void shift(float[] a, int by) {
    for (int i = 8; i < a.length - 8; i++) {
      a[i] = a[i + by] + 1;
    }
  }

  @Test
  void aRefusalSaysWhichIterationReads() {
    assertEquals(
        "a[i] is read as a[i+by] by the next iteration", refusal("shift", new float[99], -1, 8));
    // So few iterations are not worth a transformation.
    assertEquals(
        "a[i] is read as a[i+by] by an earlier iteration", refusal("shift", new float[19], 2, 8));
    assertEquals(List.of("ANTI at 1: 0"), edges("shift", new float[99], 0, 8));
  }

  static void scatter(int[] index, float[] out) {
    for (int i = 0; i < index.length; i++) {
      out[index[i]] = i;
    }
  }

  @Test
  void aDependenceThatRestsOnDataIsOnlyCalledPossible() {
    assertEquals(
        "out[index[i]] may be stored by another iteration",
        refusal("scatter", new int[2], new float[9]));
  }

  private static String refusal(String method, Object... arguments) {
    Compilation loop = Compilation.of(DependenceGraphTest.class, method, arguments);
    return assertThrows(Refused.class, loop::bind)
        .refusal()
        .detail()
        .replaceAll(" \\(line \\d+\\)", "");
  }

  /** Each edge as its type, its level and its distances. */
  private static List<String> edges(String method, Object... arguments) {
    Loop root = Compilation.of(DependenceGraphTest.class, method, arguments).plan().root();
    PiecewiseAffine forms = new PiecewiseAffine(new TestWorld(arguments));
    DependenceGraph graph =
        new DependenceGraph(new AccessCollector(root, forms).relations, forms.symbols);
    List<String> texts = new ArrayList<>();
    for (AccessRelation source : graph.nodes()) {
      for (AccessRelation sink : graph.nodes()) {
        graph.edges(source, sink).forEach(edge -> texts.add(text(edge)));
      }
    }
    return texts;
  }

  private static String text(Dependence edge) {
    StringBuilder text = new StringBuilder(edge.type() + " at " + edge.level() + ":");
    for (AccessRelation.Counter loop : edge.loops()) {
      Interval range = edge.distance(loop);
      text.append(' ')
          .append(range.low())
          .append(range.low() == range.high() ? "" : ".." + range.high());
    }
    return text.toString();
  }
}
