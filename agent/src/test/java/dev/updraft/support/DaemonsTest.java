package dev.updraft.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class DaemonsTest {
  @Test
  void aThreadTakesNeitherItsCreatorsGroupNorItsPriority() {
    Thread creator = Thread.currentThread();
    int priority = creator.getPriority();
    creator.setPriority(Thread.MIN_PRIORITY);
    Thread thread = Daemons.of("idle", () -> {});
    creator.setPriority(priority);

    assertFalse(creator.getThreadGroup().parentOf(thread.getThreadGroup()));
    assertEquals(Thread.NORM_PRIORITY, thread.getPriority());
  }

  @Test
  void aFailureDoesNotReachTheProgramsDefaultHandler() throws InterruptedException {
    AtomicReference<Throwable> seen = new AtomicReference<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> seen.set(failure));
    try {
      Thread thread =
          Daemons.of(
              "failing",
              () -> {
                throw new IllegalStateException("a failure that this test asked for");
              });
      thread.start();
      thread.join();
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
    assertNull(seen.get());
  }
}
