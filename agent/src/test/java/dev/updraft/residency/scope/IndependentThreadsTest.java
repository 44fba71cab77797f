package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One thread is held in a wait for the device, while others go on. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IndependentThreadsTest {
  private final CountDownLatch waiting = new CountDownLatch(1);
  private final CountDownLatch resume = new CountDownLatch(1);
  private Rig rig = new Rig();

  @AfterEach
  void nothingIsLeft() {
    resume.countDown();
    rig.close();
  }

  @ParameterizedTest
  @CsvSource({
    "first launch, 1000, false",
    "kernel, 1000, false",
    "status, 1000, false",
    "download, 1000, false",
    "download, 3000000, false",
    "packed download, 3000000, false",
    "status, 1000, true",
    "download, 3000000, true"
  })
  void aThreadWithOtherDataUploadsLaunchesAndFinishesMeanwhile(
      String wait, int length, boolean kept) throws Exception {
    // With a log, a download would first wait for the kernels, and be held there.
    rig.close();
    rig = new Rig(1L << 30, false);
    int step = wait.equals("packed download") ? 2 : 1;
    int[] first = ints(length);
    int[] expected = first.clone();
    Sweep sweep = Sweep.of(first, first).every(step);
    rig.scope.promises().keep(kept ? first : null, Promise.PRIVATE_STATE);
    if (!wait.equals("first launch")) {
      run(sweep, expected);
    }
    FutureTask<Void> held =
        hold(
            () -> {
              run(wait.equals("status") ? sweep.faultingAt(Sweep.MIGHT) : sweep, expected);
              if (wait.equals("kernel")) {
                rig.scope.awaitKernels();
              }
              rig.scope.readAll(first, HOST);
            });

    int[] second = ints(length + 1);
    int[] secondExpected = second.clone();
    Sweep other = Sweep.of(second, second).every(step);
    try (Scope scope = rig.residency.newScope()) {
      scope.promises().keep(kept ? second : null, Promise.PRIVATE_STATE);
      for (int i = 0; i < 3; i++) {
        assertEquals(LaunchOutcome.DONE, rig.run(scope, other));
        other.over(secondExpected, secondExpected).runPlainly();
      }
      scope.promises().revoke(second, HOST);
    }
    assertArrayEquals(secondExpected, second);

    assertFalse(held.isDone());
    resume.countDown();
    held.get();
    assertArrayEquals(expected, first);
  }

  @Test
  void aThreadWithTheSameKeptArrayWaitsItsTurn() throws Exception {
    int[] shared = ints(1000);
    rig.scope.promises().keep(shared, Promise.PRIVATE_STATE);
    FutureTask<Void> held = hold(() -> rig.run(Sweep.of(shared, shared, 0, 500)));
    FutureTask<LaunchOutcome> second = launchAndBlock(Sweep.of(shared, shared, 500, 1000));
    resume.countDown();
    held.get();
    assertEquals(LaunchOutcome.DONE, second.get());
    rig.scope.readAll(shared, HOST);
    assertArrayEquals(swept(ints(1000), 1), shared);
  }

  @Test
  void aLaunchThatNeedsTheMemoryOfAnotherWaitsForItAndThenEvictsIt() throws Exception {
    rig.close();
    rig = new Rig(6000);
    int[] first = ints(1000);
    int[] second = ints(1000);
    FutureTask<Void> held = hold(() -> rig.run(Sweep.of(first, first)));
    FutureTask<LaunchOutcome> launch = launchAndBlock(Sweep.of(second, second));
    resume.countDown();
    held.get();
    assertEquals(LaunchOutcome.DONE, launch.get());
    assertArrayEquals(swept(ints(1000), 1), first);
    assertArrayEquals(first, second);
  }

  private void run(Sweep sweep, int[] expected) {
    assertEquals(LaunchOutcome.DONE, rig.run(sweep));
    sweep.over(expected, expected).runPlainly();
  }

  /** Runs a task on a thread of its own, and returns once the device holds it in its first wait. */
  private FutureTask<Void> hold(Runnable task) throws InterruptedException {
    FutureTask<Void> future = new FutureTask<>(task, null);
    Thread thread = new Thread(future);
    rig.device.beforeEachWait(
        () -> {
          if (Thread.currentThread() == thread) {
            waiting.countDown();
            try {
              resume.await();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }
        });
    thread.start();
    assertTrue(waiting.await(30, TimeUnit.SECONDS), "the thread did not wait for the device");
    return future;
  }

  /** Launches in a region on a new thread, and returns once that thread waits for another. */
  private FutureTask<LaunchOutcome> launchAndBlock(Sweep sweep) {
    FutureTask<LaunchOutcome> future =
        new FutureTask<>(
            () -> {
              try (Scope scope = rig.residency.newScope()) {
                return rig.run(scope, sweep);
              }
            });
    Thread thread = new Thread(future);
    thread.start();
    while (thread.getState() == Thread.State.RUNNABLE) {
      Thread.yield();
    }
    assertFalse(future.isDone());
    return future;
  }
}
