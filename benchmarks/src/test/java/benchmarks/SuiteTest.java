package benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import benchmarks.opencl.Gpu;
import benchmarks.workloads.Alternative;
import benchmarks.workloads.Benchmark;
import benchmarks.workloads.TunedWorkload;
import benchmarks.workloads.Workload;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SuiteTest {
  private static final Gpu GPU = new Gpu();

  static Stream<Arguments> workloads() {
    return Stream.of(Suite.values())
        .flatMap(suite -> suite.benchmarks().stream().map(one -> Arguments.of(suite, one)));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("workloads")
  void everyVersionByHandGivesTheSequentialResult(Suite suite, Benchmark benchmark) {
    Digest plain = result(suite, benchmark, Workload::plain);
    assertFalse(plain.matches(result(suite, benchmark, untouched -> {}), 0));
    assertFalse(plain.toString().contains("NaN") || plain.toString().contains("Infinity"));
    assertTrue(plain.matches(result(suite, benchmark, Workload::plain), 0));
    for (Alternative alternative : benchmark.alternatives()) {
      Consumer<Workload> run =
          switch (alternative) {
            case STREAMS -> Workload::parallel;
            case LIBRARY_THREADS -> Workload::onLibraryThreads;
            case OPENCL -> fresh -> ((TunedWorkload) fresh).handTuned(GPU).run();
          };
      double tolerance = benchmark.isExact() || alternative != Alternative.OPENCL ? 0 : 1e-12;
      assertTrue(plain.matches(result(suite, benchmark, run), tolerance), alternative.toString());
    }
  }

  @Test
  void aWarmTimeIsTheMedianOfAtLeastThreeLaterCalls() {
    assertEquals(4, Trial.warm(List.of(1L, 1L, 9L, 3L, 4L)));
    assertEquals(5, Trial.warm(List.of(1L, 1L, 1L, 1L, 1L, 9L, 3L, 5L, 7L, 4L)));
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

  private static Digest result(Suite suite, Benchmark benchmark, Consumer<Workload> run) {
    Workload workload = suite.create(benchmark.name(), 0.002);
    workload.reset();
    run.accept(workload);
    return Digest.of(workload.results());
  }
}
