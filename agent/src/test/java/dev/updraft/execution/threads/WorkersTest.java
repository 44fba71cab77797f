package dev.updraft.execution.threads;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkersTest {
  @Test
  void everyChunkRunsOnceAndNoTwoShareAWorkerAtOneTime() {
    try (Workers workers = new Workers(Workers.ChunkOrder.ASCENDING)) {
      AtomicIntegerArray runs = new AtomicIntegerArray(5000);
      AtomicIntegerArray busy = new AtomicIntegerArray(workers.count());

      workers
          .upTo(workers.count())
          .run(
              runs.length(),
              (worker, chunk) -> {
                runs.addAndGet(chunk, busy.incrementAndGet(worker));
                busy.decrementAndGet(worker);
              });

      assertTrue(IntStream.range(0, runs.length()).allMatch(chunk -> runs.get(chunk) == 1));
    }
  }

  @Test
  void oneThreadTakesTheChunksInTheOrderThatWasAskedFor() {
    assertEquals(List.of(0, 1, 2), taken(Workers.ChunkOrder.ASCENDING));
    assertEquals(List.of(2, 1, 0), taken(Workers.ChunkOrder.DESCENDING));
  }

  @Test
  void aChunkThatThrowsFailsTheJobWithAnErrorThatNoFallbackCatches() {
    RuntimeException planted = new IllegalStateException();
    try (Workers workers = new Workers(Workers.ChunkOrder.ASCENDING)) {
      Workers.Chunk failing =
          (worker, chunk) -> {
            throw planted;
          };

      assertSame(
          planted,
          assertThrows(InternalError.class, () -> workers.upTo(2).run(4, failing)).getCause());
    }
  }

  private static List<Integer> taken(Workers.ChunkOrder order) {
    List<Integer> chunks = new ArrayList<>();
    try (Workers workers = new Workers(order)) {
      workers.upTo(1).run(3, (worker, chunk) -> chunks.add(chunk));
    }
    return chunks;
  }
}
