package dev.updraft.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.fuzz.Bench.Result;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShrinkerTest {
  /** Stands for an agent that gets one operator wrong. */
  private static List<Result> judge(List<Program> programs) {
    return programs.stream()
        .map(p -> new Result(p, "P", null, "false", "" + p.source("P").contains(" >>> ")))
        .toList();
  }

  @Test
  void aSeedAlwaysGivesTheSameProgram() {
    for (long seed = 0; seed < 200; seed++) {
      assertEquals(Program.of(seed, 99).source("P"), Program.of(seed, 99).source("P"));
    }
  }

  @Test
  void allThatTheFailureDoesNotNeedGoes() throws IOException {
    Result failure =
        judge(Fuzz.programs(0, 100)).stream().filter(Result::differs).findFirst().orElseThrow();
    Result shrunk = Shrinker.shrink(ShrinkerTest::judge, failure);
    String source = shrunk.program().source("P");
    assertTrue(shrunk.differs());
    assertTrue(source.length() < failure.program().source("P").length() / 5, source);
  }
}
