package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class MonitorFutureTest {
  private final MonitorFuture<Integer> future = new MonitorFuture<>();

  @Test
  void theFirstValueReachesStagesFromBeforeAndAfterIt() {
    MonitorFuture<Integer> early = future.thenApply(value -> value + 1);
    assertEquals(-1, early.getNow(-1));
    assertFalse(early.await(1));

    future.complete(1);
    future.complete(5);

    assertEquals(2, early.getNow(-1));
    assertEquals(3, future.thenApply(value -> value + 2).join());
  }

  @Test
  void aFailurePassesThroughStagesUntilOneHandlesIt() {
    Error cause = new OutOfMemoryError();
    MonitorFuture<Integer> next = future.thenApply(value -> value + 1);
    future.completeExceptionally(cause);

    assertSame(cause, assertThrows(CompletionException.class, next::join).getCause());
    assertEquals(7, next.exceptionally(failure -> failure.getCause() == cause ? 7 : 0).join());
  }

  @Test
  void aStageWhoseThreadCannotStartFails() {
    MonitorFuture<Integer> next =
        future.thenApplyAsync(
            value -> value,
            task -> {
              throw new OutOfMemoryError("no native thread");
            });
    future.complete(1);

    assertThrows(CompletionException.class, next::join);
  }

  @Test
  void anInterruptOutlastsAWait() {
    Thread waiter = Thread.currentThread();
    Thread completer =
        Daemons.of(
            "completer",
            () -> {
              while (waiter.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
              }
              future.complete(4);
            });
    completer.start();
    waiter.interrupt();

    assertEquals(4, future.join());
    assertTrue(Thread.interrupted());
  }
}
