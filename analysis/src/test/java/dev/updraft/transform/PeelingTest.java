package dev.updraft.transform;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.bind.NestProofs;
import dev.updraft.bind.Section;
import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Promises;
import dev.updraft.plan.ScheduleTree;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The nests that one iteration becomes, and how {@link NestProofs} binds them. */
class PeelingTest {
  private static final int N = 64;

  private final float[] x = new float[2 * N];
  private final float[] y = new float[2 * N];
  private final float[] z = new float[2 * N];

  static void normalise(float[] x, float[] y, float[] z, int n, int reach) {
    for (int l = 0; l < 4; l++) {
      float norm = 0;
      for (int i = 0; i < n; i++) {
        norm += x[i];
      }
      for (int i = 0; i < n; i++) {
        y[i] = x[i] / norm;
      }
      for (int i = 0; i < n; i++) {
        z[i] = y[i + reach];
      }
      for (int i = 0; i < n; i++) {
        x[i] += z[i];
      }
    }
  }

  @Test
  void neighboursAreFusedAsLongAsTheyStayParallel() {
    assertEquals(List.of("serial", "parallel"), nests(peel("normalise", x, y, z, N, 0)));
    assertEquals(
        List.of("serial", "parallel", "parallel"), nests(peel("normalise", x, y, z, N, 1)));
  }

  @Test
  void eachEntryProvesAFusionAgain() {
    NestProofs proofs = new NestProofs(peel("normalise", x, y, z, N, 0).plan());
    assertEquals(N, section(proofs.bind(new TestWorld(x, y, z, N, 0)), "z").mustWrite().size());
    assertEquals(9, section(proofs.bind(new TestWorld(x, y, z, 9, 0)), "z").mustWrite().size());
    Refused refused = assertThrows(Refused.class, () -> proofs.bind(new TestWorld(x, y, z, N, 1)));
    assertEquals(Refusal.DEPENDENCE, refused.refusal().reason());
  }

  @Test
  void whatAnEarlierNestHasWrittenIsNotCopiedIn() {
    Binding binding = peel("normalise", x, y, z, N, 3).bind();
    assertEquals(N, section(binding, "y").copyIn().first());
    assertEquals(3, section(binding, "y").copyIn().size());
    assertTrue(section(binding, "z").copyIn().isEmpty());
  }

  static void clip(float[] x, float[] y, float[] z, int n, int cleared) {
    for (int l = 0; l < 4; l++) {
      for (int i = 0; i < n; i++) {
        if (x[i] > 0) {
          y[i] = x[i];
        }
      }
      for (int i = 0; i < n; i++) {
        z[i] = y[n - 1 - i];
      }
      for (int i = 0; i < cleared; i++) {
        y[i] = 0;
      }
    }
  }

  @Test
  void whatAnEarlierNestOnlyPerhapsWroteIsCopiedIn() {
    NestProofs proofs = new NestProofs(peel("clip", x, y, z, N, N / 2).plan());
    Section kept = section(proofs.bind(new TestWorld(x, y, z, N, 0)), "y");
    assertEquals(N, kept.copyIn().size());
    assertTrue(kept.isMasked());
    Section cleared = section(proofs.bind(new TestWorld(x, y, z, N, N)), "y");
    assertEquals(N, cleared.copyIn().size());
    assertFalse(cleared.isMasked());
  }

  @Test
  void anIterationNeedsThreeParallelLoops() {
    assertEquals(
        "no-effect: an iteration has too few parallel loops",
        peel("normalise", x, y, y, N, 1).refusal());
  }

  static void total(float[] x, float sum) {
    for (int l = 0; l < 4; l++) {
      for (int i = 0; i < x.length; i++) {
        sum += x[i];
        x[i] = sum;
      }
    }
  }

  @Test
  void theHostDoesNotWaitForAValueThatTheNextIterationNeeds() {
    assertEquals(
        "carried-value: an iteration computes a value for the next",
        peel("total", x, 0f).refusal());
  }

  private static Compilation peel(String method, Object... arguments) {
    return new Compilation(PeelingTest.class, method, Promises.NONE, Iterations.PEELED, arguments);
  }

  private static List<String> nests(Compilation loop) {
    return ScheduleTree.nests(loop.plan().restructuring().tree()).stream()
        .map(nest -> nest.isSerial() ? "serial" : "parallel")
        .toList();
  }

  private static Section section(Binding binding, String name) {
    return binding.sections().keySet().stream()
        .filter(memory -> memory.name().equals(name))
        .map(binding::section)
        .findFirst()
        .orElseThrow();
  }
}
