package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.matrix;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MemoryLimitTest {
  @Test
  void atTheLimitTheLeastRecentlyUsedArrayIsEvicted() {
    int[][] arrays = matrix(3, 10_000);
    try (Rig rig = new Rig(100_000)) {
      for (int i : new int[] {0, 1, 0, 2}) {
        assertEquals(LaunchOutcome.DONE, rig.run(Sweep.of(arrays[i], arrays[i])));
        assertTrue(rig.device.bytesInUse() <= 100_000);
      }
      rig.assertMoved(30_000, 10_000);
      assertArrayEquals(swept(matrix(3, 10_000)[1], 1), arrays[1]);
    }
  }

  @Test
  void aLaunchThatCannotFitEvictsNothing() {
    int[] small = ints(100);
    int[] large = ints(30_000);
    try (Rig rig = new Rig(100_000)) {
      rig.run(Sweep.of(small, small));
      assertEquals(LaunchOutcome.NO_MEMORY, rig.run(Sweep.of(large, large)));
      rig.assertMoved(100, 0);
    }
  }

  @Test
  void anArrayLargerThanTheLimitPassesThroughInParts() {
    int[] a = ints(1_000_000);
    try (Rig rig = new Rig(100_000)) {
      for (int from = 0; from < a.length; from += 10_000) {
        assertEquals(LaunchOutcome.DONE, rig.run(Sweep.of(a, a, from, from + 10_000)));
      }
      rig.scope.close();
      rig.assertMoved(a.length, a.length);
    }
    assertArrayEquals(swept(ints(a.length), 1), a);
  }

  @Test
  @Timeout(60)
  void aCollectedArrayFreesItsBufferWithoutAnotherLaunch() throws InterruptedException {
    try (Rig rig = new Rig()) {
      int[][] m = matrix(10, 1000);
      rig.scope.promises().keep(m, Promise.PRIVATE_STATE);
      rig.run(Sweep.of(m, m));
      int[] a = ints(1000);
      rig.run(Sweep.of(a, a));
      m = null;
      a = null;
      while (rig.memory.events("free").size() < 2) {
        System.gc();
        Thread.sleep(10);
      }
      rig.assertMoved(11_000, 0);
    }
  }

  @Test
  @Timeout(60)
  void arraysThatDieInOneRegionPassOnTheirMemoryAndInTheEndFreeIt() throws InterruptedException {
    try (Rig rig = new Rig(1 << 30, false)) {
      for (int round = 0; round < 5; round++) {
        Stream.generate(() -> new int[1000]).limit(200).forEach(a -> rig.run(Sweep.of(a, a)));
        while (!rig.scope.isIdle()) {
          System.gc();
          Thread.sleep(10);
        }
      }
      assertTrue(rig.device.count("allocate") < 500, rig.device.count("allocate") + " buffers");
      while (rig.device.bytesInUse() > 0) {
        Thread.sleep(50);
      }
    }
  }

  @Test
  void aRowThatOutlivesItsMatrixStillIsDownloaded() {
    try (Rig rig = new Rig()) {
      int[][] m = matrix(10, 1000);
      int[] row = m[4];
      rig.run(Sweep.of(m, m));
      m = null;
      System.gc();
      rig.scope.close();
      assertArrayEquals(swept(matrix(10, 1000)[4], 1), row);
    }
  }

  @Test
  void callsOnFreshArraysOfManySizesReuseFewBuffers() {
    Random random = new Random(1);
    try (Rig rig = new Rig(1 << 30, false)) {
      for (int call = 0; call < 3000; call++) {
        int[] a = new int[1000 + random.nextInt(100)];
        rig.run(Sweep.of(a, a));
        rig.scope.close();
        assertEquals(1, a[999]);
      }
      assertTrue(rig.device.count("allocate") < 10, rig.device.count("allocate") + " buffers");
    }
  }
}
