package dev.updraft.support;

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
  void theFirstValueCounts() {
    assertFalse(future.await(1));

    future.complete(1);
    future.complete(5);

    assertTrue(future.isDone());
    assertEquals(1, future.join());
  }

  @Test
  void theFailureOfATaskReachesWhoeverWaits() {
    Error cause = new OutOfMemoryError();
    MonitorFuture<Integer> failed =
        MonitorFuture.supplyAsync(
            () -> {
              throw cause;
            },
            Runnable::run);

    assertSame(cause, assertThrows(CompletionException.class, failed::join).getCause());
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
