package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.SITE;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.backend.DeviceException;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.launch.KernelWork;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceFailureTest {
  private final Rig rig = new Rig();
  private final int[] a = ints(10_000);
  private final int[] out = new int[10_000];

  @AfterEach
  void nothingIsLeft() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"allocate", "pin", "write", "compile", "launch", "finish"})
  void aCallThatAlwaysFailsLeavesEveryLoopToTheJvmWithOneWarning(String call) {
    int[] expected = a.clone();
    rig.device.failWhen(call::equals);
    for (int i = 0; i < 3; i++) {
      assertEquals(LaunchOutcome.FAILED, rig.run(Sweep.of(a, a).every(2)));
      Sweep.of(expected, expected).every(2).runPlainly();
    }
    rig.scope.close();
    assertArrayEquals(expected, a);
    assertEquals(1, rig.memory.warnings().size());
  }

  @Test
  void resultsAreDownloadedWithoutThePackingKernel() {
    int[] expected = a.clone();
    Sweep.of(a, expected).every(2).runPlainly();
    int[] target = a.clone();
    rig.run(Sweep.of(a, out));
    rig.device.failWhen("compile"::equals);
    assertEquals(LaunchOutcome.DONE, rig.run(Sweep.of(a, target).every(2)));
    rig.scope.close();
    assertArrayEquals(expected, target);
  }

  @Test
  void aDeviceThatIsLostWithNothingOfItsOwnCostsNothing() {
    rig.run(Sweep.of(a, out));
    rig.scope.readAll(out, HOST);
    rig.device.failWhen(call -> true);
    assertEquals(LaunchOutcome.FAILED, rig.run(Sweep.of(out, a)));
    rig.scope.close();
    assertArrayEquals(swept(ints(a.length), 2), a);
  }

  @Test
  void aDeviceThatIsLostWithTheOnlyCopyNamesTheArraysEveryTime() {
    rig.run(Sweep.of(a, a));
    rig.run(Sweep.of(ints(10_000), out));
    rig.scope.read(a, 0, HOST);
    rig.device.failWhen(call -> true);
    assertThrows(DeviceLostError.class, () -> rig.scope.read(a, 3, HOST));
    assertThrows(DeviceLostError.class, () -> rig.scope.sync(HOST, "unknown code"));
    assertThrows(DeviceLostError.class, () -> rig.scope.read(a, 3, HOST));
    assertEquals(
        "the device failed while it held the only current copy of a, out: the device could not"
            + " read",
        assertThrows(DeviceLostError.class, rig.scope::close).getMessage());
  }

  @Test
  void aLaunchThatFailsHalfwayThroughTheOnlyCopyIsAnError() {
    Sweep sweep = Sweep.of(a, a);
    rig.run(sweep);
    KernelWork twoKernels =
        (at, workspace) -> {
          sweep.queue(at, workspace);
          throw new DeviceException("the second kernel was refused");
        };
    assertThrows(
        DeviceLostError.class,
        () -> rig.residency.launch(rig.device, rig.scope, SITE, sweep.uses(), false, twoKernels));
    assertThrows(DeviceLostError.class, () -> rig.scope.read(a, 0, HOST));
    assertThrows(DeviceLostError.class, rig.scope::close);
  }
}
