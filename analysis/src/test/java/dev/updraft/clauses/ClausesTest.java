package dev.updraft.clauses;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.driver.Compilation;
import org.junit.jupiter.api.Test;

/** The data clauses that the feedback prints for compiled loops. */
class ClausesTest {
  static void descend(double[][] p, int n) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = n - 2; j >= 1; j--) {
        p[i][j] *= 2;
      }
    }
  }

  @Test
  void aDescendingInnerLoopIsSpeltWithoutItsCounter() {
    Compilation loop = Compilation.of(ClausesTest.class, "descend", new double[9][9], 9);
    assertEquals("copy(p[1:n-2][1:n-2])", loop.clauses());
  }

  static void reverse(int[] a, int[] b, int n) {
    int last = (n << 1) - 1;
    for (int i = last; i >= 0; i--) {
      a[i] = b[last - i];
    }
  }

  @Test
  void aDescendingRootStartsFromItsInitialValue() {
    Compilation loop = Compilation.of(ClausesTest.class, "reverse", new int[9], new int[9], 4);
    assertEquals("copyin(b[0:last+1]) copyout(a[0:last+1])", loop.clauses());
  }

  static void smooth(int[] a, int[] b, int n) {
    for (int i = 1; i < n - 1; i++) {
      b[i] = a[i - 1] + a[i] + a[i + 1];
    }
  }

  @Test
  void theLoadsOfAStencilAreOneSection() {
    Compilation loop = Compilation.of(ClausesTest.class, "smooth", new int[9], new int[9], 9);
    assertEquals("copyin(a[0:n]) copyout(b[1:n-2])", loop.clauses());
  }

  static void clearThenAdd(int[][] c, int[] b, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        c[i][j] = 0;
      }
      for (int k = 0; k < n; k++) {
        for (int j = 0; j < n; j++) {
          c[i][j] += b[k];
        }
      }
    }
  }

  @Test
  void whatIsSureToBeStoredFirstIsNotCopiedIn() {
    Compilation loop =
        Compilation.of(ClausesTest.class, "clearThenAdd", new int[9][9], new int[9], 9);
    assertEquals("copyin(b[0:n]) copyout(c[0:n][0:n])", loop.clauses());
  }

  static void patch(int[] a, int[] b, int n) {
    for (int i = 0; i < n; i++) {
      if (b[i] < 0) {
        a[i] = 0;
      }
      b[i] = a[i];
    }
  }

  @Test
  void whatIsOnlySometimesStoredFirstIsCopiedIn() {
    Compilation loop = Compilation.of(ClausesTest.class, "patch", new int[9], new int[9], 9);
    assertEquals("copy(b[0:n], a[0:n])", loop.clauses());
  }
}
