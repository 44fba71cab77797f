package dev.updraft.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.OperationCount;
import dev.updraft.bind.WorkProfile;
import org.junit.jupiter.api.Test;

/** The estimates of work from which placement guesses times. */
class WorkEstimatesTest {
  private static final int N = 1000;

  static void square(double[] a, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        a[i * n + j] += j;
      }
    }
  }

  static void shrinking(double[] a, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = i; j < n; j++) {
        a[i * n + j] += j;
      }
    }
  }

  static void growing(double[] a, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i + n / 4; j++) {
        a[i * 2 * n + j] += j;
      }
    }
  }

  @Test
  void theAverageIterationOfATriangleIsNotLikeItsFirst() {
    assertEquals(1, growth("square"));
    assertEquals(0.5, growth("shrinking"), 0.02);
    assertEquals(3, growth("growing"), 0.1);
  }

  @Test
  void theLongestIterationHasEachInnerLoopAtItsLongest() {
    double square = longest("square");
    assertTrue(square > 3 * N && square < 12 * N, () -> "" + square);
    assertEquals(1, longest("shrinking") / square, 0.4);
  }

  private static double growth(String method) {
    Compilation loop = compile(method);
    return WorkProfile.growth(loop.plan().root(), loop.values());
  }

  private static double longest(String method) {
    Compilation loop = compile(method);
    return new OperationCount(loop.plan().root()).ofLongestIteration(loop.bind());
  }

  private static Compilation compile(String method) {
    return Compilation.of(WorkEstimatesTest.class, method, new double[2 * N * N], N);
  }
}
