package dev.updraft.support;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class HelperThreadsTest {
  @Test
  void aCallThatComesJustAfterAThreadHasFoundNoWorkIsNotLost() throws InterruptedException {
    HelperThreads helpers = new HelperThreads("helper", 1, 0);
    CountDownLatch joined = new CountDownLatch(1);
    HelperThreads.Job later =
        () -> {
          joined.countDown();
          return false;
        };
    AtomicBoolean isFirst = new AtomicBoolean(true);
    // This job has no work, but adds the other while the thread is looking through the earlier
    // ones.
    helpers.add(
        () -> {
          if (isFirst.getAndSet(false)) {
            helpers.add(later);
            helpers.call(1);
          }
          return false;
        });
    helpers.call(1);
    assertTrue(joined.await(10, TimeUnit.SECONDS));
    helpers.close();
  }
}
