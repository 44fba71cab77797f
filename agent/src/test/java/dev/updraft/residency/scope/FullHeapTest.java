package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.Allocations;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Data is downloaded whatever the state of the heap, the stack and the thread. */
class FullHeapTest {
  private static final int N = 200_003;

  private final Rig rig = new Rig();
  private final Scope scope = rig.scope;
  private final int[] array = Rig.ints(N);
  private final int[] expected = Rig.swept(array, 1);

  @AfterEach
  void close() {
    rig.heap.full = false;
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "close",
        "sync",
        "read",
        "write",
        "readAll",
        "writeAll",
        "touchAll",
        "copy",
        "fill"
      })
  void everyGuardDownloadsWithoutAllocating(String guard) {
    Runnable action =
        switch (guard) {
          case "close" -> () -> scope.close(HOST);
          case "sync" -> () -> scope.sync(HOST, HOST);
          case "read" -> () -> scope.read(array, 7, HOST);
          case "write" -> () -> scope.write(array, 7, HOST);
          case "readAll" -> () -> scope.readAll(array, HOST);
          case "writeAll" -> () -> scope.writeAll(array, HOST);
          case "touchAll" -> () -> scope.touchAll(true, HOST);
          case "copy" -> () -> scope.bulk().arraycopy(array, 0, array, 1, 9, HOST);
          default -> () -> scope.bulk().fill(array, 0, 9, 1, HOST);
        };
    rig.run(Sweep.of(array, array));
    whileFull(action);
    assertArrayEquals(expected, array);
  }

  @Test
  void stridedMaskedAndRowSectionsStoreOnlyTheirOwnElements() {
    int[] masked = Rig.ints(N + 1);
    int[][] matrix = Rig.matrix(300, 501);
    int[] plainStrided = array.clone();
    int[] plainMasked = masked.clone();
    int[][] plainMatrix = Stream.of(matrix).map(int[]::clone).toArray(int[][]::new);
    rig.run(Sweep.of(array, array, 5, N).every(3));
    rig.run(Sweep.of(masked, masked).withMask());
    rig.run(Sweep.of(matrix, matrix).every(2).withMask());
    Sweep.of(plainStrided, plainStrided, 5, N).every(3).runPlainly();
    Sweep.of(plainMatrix, plainMatrix).every(2).withMask().runPlainly();
    Sweep.of(plainMasked, plainMasked).withMask().runPlainly();
    // Another thread owns the elements that the loops do not store to.
    array[6] = plainStrided[6] = 42;
    matrix[9][1] = plainMatrix[9][1] = 42;
    int unstored = 0;
    while (masked[unstored] != plainMasked[unstored]) {
      unstored++;
    }
    masked[unstored] = plainMasked[unstored] = 42;

    whileFull(() -> scope.close(HOST));

    assertArrayEquals(plainStrided, array);
    assertArrayEquals(plainMasked, masked);
    assertArrayEquals(plainMatrix, matrix);
  }

  @Test
  void aKeptArrayIsDownloadedWhenItsPromiseEnds() {
    scope.promises().keep(array, Promise.PRIVATE_STATE);
    rig.run(Sweep.of(array, array));
    scope.close();
    whileFull(() -> scope.promises().revoke(array, HOST));
    assertArrayEquals(expected, array);
  }

  @Test
  void theBookkeepingOfGuardsNeedsNoHeapEither() {
    rig.run(Sweep.of(array, array));
    whileFull(
        () -> {
          scope.awaitKernels();
          scope.holds(array);
          scope.heldBytes();
          scope.allocations().allocated(expected, true);
          scope.allocations().escaped(array);
          scope.acquire(1, HOST);
          scope.allocations().deadIfConfined(array);
          scope.allocations().dead(expected);
          scope.waitedNanos();
          scope.close(HOST);
        });
    assertArrayEquals(expected, array);
  }

  @Test
  void noLoopIsLaunchedUntilThereIsRoomAndThenTheLogCatchesUp() {
    rig.run(Sweep.of(array, array));
    rig.heap.full = true;
    assertEquals(LaunchOutcome.HEAP_FULL, rig.run(Sweep.of(array, array)));
    assertEquals(List.of(), rig.reasons("download"));

    rig.heap.full = false;
    assertEquals(LaunchOutcome.DONE, rig.run(Sweep.of(array, array)));
    assertEquals(List.of("the heap or the stack was nearly full"), rig.reasons("download"));
    assertEquals(4L * N, rig.memory.bytesDownloaded());
    scope.close();
    assertArrayEquals(Rig.swept(expected, 2), array);
  }

  @Test
  void anErrorAtAnyCallOfADownloadLosesNothing() {
    for (int call = 1; call <= 3; call++) {
      int[] large = Rig.ints(1 << 20);
      int[] swept = Rig.swept(large, 1);
      rig.run(Sweep.of(large, large));
      AtomicInteger countdown = new AtomicInteger(call);
      Error error = call % 2 == 0 ? new StackOverflowError() : new OutOfMemoryError();
      rig.device.failWhen(
          name -> {
            if (countdown.decrementAndGet() == 0) {
              throw error;
            }
            return false;
          });
      scope.close();
      assertTrue(countdown.get() <= 0, "the error was not thrown");
      assertArrayEquals(swept, large);
    }
  }

  @Test
  void aGuardThatOverflowsTheStackLeavesTheDataToTheEndOfTheRegion() {
    rig.run(Sweep.of(expected, new int[N]));
    scope.close();
    rig.run(Sweep.of(array, array));
    assertThrows(StackOverflowError.class, this::syncAtTheLimit);
    scope.close();
    assertArrayEquals(expected, array);
  }

  @Test
  void waitingForAnotherThreadsLaunchLeavesThePermitToPark() throws InterruptedException {
    rig.run(Sweep.of(array, array));
    Thread waiter =
        new Thread(
            () -> {
              LockSupport.unpark(Thread.currentThread());
              scope.close();
              LockSupport.park();
            });
    waiter.setDaemon(true);
    scope
        .accesses()
        .arrays()
        .find(array)
        .mapped()
        .withLock(
            () -> {
              waiter.start();
              while (waiter.getState() == Thread.State.RUNNABLE) {
                Thread.yield();
              }
            });
    waiter.join(60_000);
    assertFalse(waiter.isAlive(), "the permit was consumed");
    assertTrue(Arrays.equals(expected, array));
  }

  /** Tries a guard in each of the deepest frames, and fails like the deepest. */
  private int syncAtTheLimit() {
    try {
      return syncAtTheLimit() + 1;
    } catch (StackOverflowError deepest) {
      scope.sync(HOST, HOST);
      throw deepest;
    }
  }

  private void whileFull(Runnable action) {
    rig.heap.full = true;
    // This class's first use of the constant would allocate it.
    assertFalse(HOST.isEmpty());
    Allocations.assertNone(action);
  }
}
