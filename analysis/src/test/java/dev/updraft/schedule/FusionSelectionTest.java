package dev.updraft.schedule;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.bind.Binding;
import dev.updraft.bind.NestProofs;
import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.MathMode;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which kernels of a peeled iteration are joined. */
class FusionSelectionTest {
  private static final String POINTS = "one point per thread";
  private static final Target CPU =
      new Target(false, 2, 1024, 48 << 10, ScheduleThresholds.DEFAULT);

  static void normalise(float[] x, float[] y, float[] z, int n, int m) {
    for (int l = 0; l < 4; l++) {
      for (int i = 0; i < n; i++) {
        x[i] += z[i];
      }
      float norm = 0;
      for (int i = 0; i < n; i++) {
        norm += x[i] * x[i];
      }
      for (int i = 0; i < n; i++) {
        y[i] = x[i] / norm;
      }
      for (int i = 0; i < m; i++) {
        z[i] = y[n - 1 - i];
      }
    }
  }

  @Test
  void smallNestsAndSerialStepsShareOneWorkGroup() {
    assertEquals(
        List.of("kernel fusion of 4 phases in one work-group"),
        mappings(Target.LARGE_GPU, "normalise", 4096, 4096));
  }

  @Test
  void largerNestsKeepTheWholeDevice() {
    assertEquals(
        List.of(POINTS, "cooperative reduction in batches of 256", POINTS, POINTS),
        mappings(Target.LARGE_GPU, "normalise", 4097, 100));
  }

  @Test
  void aNestWithoutTripsHasNoKernel() {
    assertEquals(
        List.of("kernel fusion of 3 phases in one work-group"),
        mappings(Target.LARGE_GPU, "normalise", 100, 0));
  }

  @Test
  void aCpuHasALaunchForEachNest() {
    assertEquals(List.of(POINTS, POINTS, POINTS, POINTS), mappings(CPU, "normalise", 100, 100));
  }

  static void attend(float[] x, float[] y, float[] z, int heads, int length) {
    for (int l = 0; l < 4; l++) {
      for (int i = 0; i < 5000; i++) {
        x[i] += z[i];
      }
      for (int head = 0; head < heads; head++) {
        float sum = 0;
        for (int t = 0; t < length; t++) {
          y[head * length + t] = x[t] * head;
          sum += y[head * length + t];
        }
        for (int t = 0; t < length; t++) {
          y[head * length + t] /= sum;
        }
      }
      for (int i = 0; i < 5000; i++) {
        z[i] = y[i];
      }
    }
  }

  /** The three phases store the terms, add them and divide by the sum. */
  @Test
  void eachOfAFewIterationsGetsAWorkGroupForAllItsPhases() {
    assertEquals(
        List.of(POINTS, "kernel fusion of 3 phases in a work-group for each iteration", POINTS),
        mappings(Target.LARGE_GPU, "attend", 8, 1024));
  }

  @Test
  void manyOrLongIterationsKeepAKernelForEachPhase() {
    assertEquals(5, mappings(Target.LARGE_GPU, "attend", 257, 16).size());
    assertEquals(5, mappings(Target.LARGE_GPU, "attend", 8, 1025).size());
  }

  private static List<String> mappings(Target target, String method, int first, int second) {
    Object[] arguments = {new float[9000], new float[9000], new float[9000], first, second};
    Plan plan =
        new Compilation(
                FusionSelectionTest.class, method, Promises.NONE, Iterations.PEELED, arguments)
            .plan();
    Binding binding = new NestProofs(plan).bind(new TestWorld(arguments));
    SizeClass sizes = SizeClass.of(plan, binding, target.thresholds());
    return Scheduler.choose(plan, binding.variant(), sizes, MathMode.EXACT, target).nests().stream()
        .map(nest -> nest.mapping().toString())
        .toList();
  }
}
