package benchmarks;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import benchmarks.opencl.Gpu;
import benchmarks.workloads.Suite;
import benchmarks.workloads.Workload;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SuiteTest {
  private static final Gpu GPU = new Gpu();

  @ParameterizedTest
  @EnumSource
  void streamsAndHandTunedKernelsGiveTheSequentialResult(Suite workload) {
    Digest plain = result(workload, Workload::plain);
    assertFalse(plain.matches(result(workload, untouched -> {}), 1e-12));
    assertTrue(plain.matches(result(workload, Workload::parallel), 0));
    Digest tuned = result(workload, fresh -> fresh.handTuned(GPU).run());
    assertTrue(plain.matches(tuned, workload.isExact() ? 0 : 1e-12));
  }

  @Test
  void aDigestTellsOneBitApartAndToleratesOnlySmallErrors() {
    Digest exact = Digest.parse(Digest.of(List.of(new float[] {1, 2})).toString());
    Digest close = Digest.of(List.of(new float[] {1, Math.nextUp(2f)}));
    assertFalse(exact.matches(close, 0));
    assertTrue(exact.matches(close, 1e-3));
    assertFalse(exact.matches(Digest.of(List.of(new float[] {2, 1})), 1e-3));
    assertFalse(exact.matches(Digest.of(List.of(new float[] {1, Float.NaN})), 1e-3));
  }

  private static Digest result(Suite suite, Consumer<Workload> run) {
    Workload workload = suite.create(0.002);
    workload.reset();
    run.accept(workload);
    return Digest.of(workload.results());
  }
}
