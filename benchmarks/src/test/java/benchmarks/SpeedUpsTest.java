package benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import benchmarks.workloads.Benchmark;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class SpeedUpsTest {
  private static final List<Benchmark> LOOPS = Suite.LOOPS.benchmarks();

  @Test
  void eachTimeIsComparedWithTheBestRivalAndNeverWithAWeakerOneInItsPlace() {
    List<Result> results =
        List.of(
            result(0, Contender.DEFAULTS, 100, 10, 1),
            result(0, Contender.PLAIN, 200, 40, 16),
            result(0, Contender.STREAMS, 400, 20, 2),
            result(1, Contender.DEFAULTS, 100, 10, 1),
            result(1, Contender.PLAIN, 800, 10, 4),
            result(1, Contender.STREAMS, 50, 5, 0));

    assertEquals(
        List.of(
            "| saxpy | 2 / 4 / 16 | 2 / 2 / 2 |",
            "| matmul | 8 / 1 / 4 | 0.5 / 0.5 / – |",
            "| Geometric mean of the figures above | 4 / 2 / 8 | 1 / 1 / 2 |"),
        SpeedUps.table(results).strip().lines().skip(4).toList());
  }

  private static Result result(int index, Contender contender, int process, int first, int warm) {
    Properties values = new Properties();
    values.setProperty("firstNanos", Long.toString(first * 1_000_000L));
    Findings findings = new Findings(Path.of(""), process * 1_000_000L, false, values);
    return new Result(
        LOOPS.get(index), contender, Result.Status.RIGHT, findings, warm, 0, 0, "", "");
  }
}
