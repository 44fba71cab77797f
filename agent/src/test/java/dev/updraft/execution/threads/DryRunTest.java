package dev.updraft.execution.threads;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DryRunTest {
  @Test
  void itVisitsTheEdgesFirstAndThenHalvesTheGaps() {
    assertEquals(List.of(7, 0, 4, 2, 6, 1, 5, 3), order(8));
  }

  @Test
  void itVisitsEveryChunkOnce() {
    for (int chunks = 0; chunks < 40; chunks++) {
      assertEquals(
          IntStream.range(0, chunks).boxed().toList(), order(chunks).stream().sorted().toList());
    }
  }

  private static List<Integer> order(int chunks) {
    List<Integer> order = new ArrayList<>();
    new DryRun(0, Long.MAX_VALUE / 2, 1).thread(1).run(chunks, (worker, chunk) -> order.add(chunk));
    return order;
  }
}
