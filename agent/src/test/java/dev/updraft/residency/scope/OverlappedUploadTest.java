package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.LaunchOutcome;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverlappedUploadTest {
  private static final int LENGTH = 1 << 20;
  private static final int CALLS = 6;
  private static final String BESIDE = "write beside the queue";

  /** The host refills one input between launches whose results stay on the device. */
  private static void feed(Rig rig) {
    int[] input = ints(LENGTH);
    int[][] outputs = new int[CALLS][LENGTH];
    int[][] expected = new int[CALLS][LENGTH];
    for (int call = 0; call < CALLS; call++) {
      rig.scope.writeAll(input, HOST);
      Arrays.setAll(input, i -> input[i] * 31 + i);
      Sweep.of(input, expected[call]).runPlainly();
      rig.run(Sweep.of(input, outputs[call]));
    }
    rig.scope.close();
    assertArrayEquals(expected, outputs);
  }

  @Test
  void uploadsAfterAKernelGoBesideTheQueueAndAreLoggedOnce() {
    try (Rig rig = new Rig()) {
      feed(rig);

      // A site's first launch is waited for, and the third shows how much room is needed.
      assertEquals(CALLS - 3, rig.device.count("copy"));
      assertTrue(rig.device.count(BESIDE) >= CALLS - 3);
      rig.assertMoved((long) CALLS * LENGTH, (long) CALLS * LENGTH);
    }
  }

  @ParameterizedTest
  @CsvSource({"10, 11", "30, 2"})
  void aSiteGoesOnOverlappingOnlyIfThatIsFaster(long overlappedNanos, int overlappedLaunches) {
    try (Rig rig = new Rig()) {
      int[] input = ints(LENGTH);
      int[] output = new int[LENGTH];
      for (int call = 0; call < 14; call++) {
        int before = rig.device.count("copy");
        rig.scope.writeAll(input, HOST);
        rig.run(Sweep.of(input, output));
        rig.clock.addAndGet(rig.device.count("copy") > before ? overlappedNanos : 20);
      }
      assertEquals(overlappedLaunches, rig.device.count("copy"));
    }
  }

  @Test
  void theSpareBufferIsNotTakenWhereMemoryIsShort() {
    try (Rig rig = new Rig(8L * LENGTH * Integer.BYTES)) {
      feed(rig);

      assertEquals(0, rig.device.count(BESIDE));
    }
  }

  @Test
  void theSpareBufferGivesWayBeforeAnyArrayDoes() {
    try (Rig rig = new Rig(12L * LENGTH * Integer.BYTES)) {
      feed(rig);
      assertTrue(rig.device.count(BESIDE) > 0);
      int[] large = ints(11 * LENGTH);

      assertEquals(LaunchOutcome.DONE, rig.run(Sweep.of(large, large)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "write beside the queue, 1",
    "write beside the queue, 6",
    "copy, 1",
    "copy, 3",
    "read, 1",
    "read, 3"
  })
  void aFailedCallGivesOneWarningAndTheRightResult(String failing, int number) {
    try (Rig rig = new Rig()) {
      AtomicInteger calls = new AtomicInteger();
      rig.device.failWhen(call -> call.equals(failing) && calls.incrementAndGet() == number);

      feed(rig);

      assertEquals(1, rig.memory.warnings().size());
    }
  }
}
