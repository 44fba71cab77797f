package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ConcurrencyTest {
  private static final int THREADS = 16;

  private static void onAllThreads(IntConsumer body) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    try {
      List<Future<?>> results = new ArrayList<>();
      IntStream.range(0, THREADS).forEach(id -> results.add(pool.submit(() -> body.accept(id))));
      for (Future<?> result : results) {
        result.get();
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void randomProgramsOnManyThreadsEvictEachOthersArrays() throws Exception {
    try (Rig rig = new Rig(40_000)) {
      onAllThreads(id -> new Scenario(rig, id).play(150));
      assertEquals(List.of(), rig.memory.warnings());
    }
  }

  @Test
  void threadsThatLockKeptArraysInOppositeOrdersWhilePromisesComeAndGoDoNotDeadlock()
      throws Exception {
    int part = 100;
    int[][] arrays = {ints(THREADS * part), ints(THREADS * part), ints(THREADS * part)};
    int[][] expected = {arrays[0].clone(), arrays[1].clone(), arrays[2].clone()};
    try (Rig rig = new Rig(16_000, false)) {
      onAllThreads(
          id -> {
            Random random = new Random(id);
            for (int call = 0; call < 100; call++) {
              int in = random.nextInt(3);
              int out = random.nextInt(3);
              Sweep sweep = Sweep.of(arrays[in], arrays[out], id * part, (id + 1) * part);
              try (Scope scope = rig.residency.newScope()) {
                scope.promises().keep(arrays[random.nextInt(3)], Promise.PRIVATE_STATE);
                assertEquals(LaunchOutcome.DONE, rig.run(scope, sweep));
                scope.promises().revoke(call % 5 == 0 ? arrays[random.nextInt(3)] : null, HOST);
              }
              sweep.over(expected[in], expected[out]).runPlainly();
            }
          });
    }
    assertArrayEquals(expected, arrays);
  }

  @Test
  void aLaunchGoesOnIfAnotherThreadKeepsItsArrayAtAnyMomentOfTheMapping() {
    try (Rig rig = new Rig()) {
      for (int moment = 0; moment < 8; moment++) {
        int[] array = ints(200);
        int[] expected = Rig.swept(array, 1);
        Sweep own = Sweep.of(array, array, 0, 100);
        Runnable other =
            () -> {
              try (Scope scope = rig.residency.newScope()) {
                scope.promises().keep(array, Promise.PRIVATE_STATE);
                rig.run(scope, Sweep.of(array, array, 100, 200));
              }
            };
        try (Scope scope = rig.residency.newScope()) {
          List<ArrayUse> uses = interrupted(own.uses(), moment, other);
          assertEquals(
              LaunchOutcome.DONE,
              rig.residency.launch(rig.device, scope, Rig.SITE, uses, false, own::queue));
        }
        rig.scope.promises().revoke(array, HOST);
        assertArrayEquals(expected, array);
      }
    }
  }

  /**
   * A list that has another thread do some work before it hands out an element for the nth time.
   */
  private static List<ArrayUse> interrupted(List<ArrayUse> uses, int moment, Runnable work) {
    return new AbstractList<>() {
      private int handedOut;

      @Override
      public ArrayUse get(int index) {
        if (handedOut++ == moment) {
          CompletableFuture.runAsync(work).join();
        }
        return uses.get(index);
      }

      @Override
      public int size() {
        return uses.size();
      }
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void interruptedThreadsThatOwnPartsOfOneArrayKeepEachOthersWork(boolean kept) throws Exception {
    int part = 1001;
    int[] shared = ints(THREADS * part);
    int[] expected = shared.clone();
    try (Rig rig = new Rig(30_000, false)) {
      onAllThreads(
          id -> {
            Thread.currentThread().interrupt();
            int from = id * part;
            for (int call = 0; call < 20; call++) {
              try (Scope scope = rig.residency.newScope()) {
                if (kept && call > id) {
                  scope.promises().keep(shared, Promise.PRIVATE_STATE);
                }
                for (int step = 0; step < 3; step++) {
                  Sweep sweep = Sweep.of(shared, shared, from, from + part);
                  sweep = step == 1 ? sweep.withMask() : sweep;
                  rig.run(scope, sweep);
                  sweep.over(expected, expected).runPlainly();
                  scope.read(shared, from + call, HOST);
                  assertEquals(expected[from + call], shared[from + call]);
                  scope.write(shared, from + step, HOST);
                  shared[from + step] = call;
                  expected[from + step] = call;
                }
              }
            }
            assertTrue(Thread.interrupted());
          });
    }
    assertArrayEquals(expected, shared);
  }
}
