package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What stays on the device from one scope to the next. */
class PromiseTest {
  private final Rig rig = new Rig();
  private final int[] a = ints(10_000);

  @AfterEach
  void nothingIsLeft() {
    rig.close();
  }

  private void inRegion(Consumer<Scope> body) {
    try (Scope scope = rig.residency.newScope()) {
      body.accept(scope);
    }
  }

  private void sweepKept(Promise promise, int[] in, int[] out) {
    inRegion(
        scope -> {
          scope.promises().keep(in, promise);
          assertEquals(LaunchOutcome.DONE, rig.run(scope, Sweep.of(in, out)));
        });
  }

  @Test
  void privateStateIsDownloadedOnlyWhenAGuardAsks() {
    int[] expected = swept(a, 3);
    for (int i = 0; i < 3; i++) {
      sweepKept(Promise.PRIVATE_STATE, a, a);
    }
    rig.assertMoved(a.length, 0);
    inRegion(scope -> scope.readAll(a, HOST));
    assertArrayEquals(expected, a);
  }

  @Test
  void privateStateThatLeavesItsClassIsAsAnyOtherArray() {
    sweepKept(Promise.PRIVATE_STATE, a, a);
    rig.scope.promises().revoke(a, HOST);
    assertArrayEquals(swept(ints(a.length), 1), a);
    assertTrue(rig.scope.isIdle());
  }

  @Test
  void residentDataIsUploadedOnceAndWhatKernelsWriteIsDownloaded() {
    sweepKept(Promise.RESIDENT, a, new int[a.length]);
    sweepKept(Promise.RESIDENT, a, a);
    assertArrayEquals(swept(ints(a.length), 1), a);
    rig.assertMoved(a.length, 2 * a.length);
  }

  @Test
  void createdDataNeverTravels() {
    int[] scratch = new int[a.length];
    sweepKept(Promise.CREATE, scratch, scratch);
    sweepKept(Promise.CREATE, scratch, a);
    assertArrayEquals(swept(new int[a.length], 2), a);
    rig.assertMoved(0, a.length);
  }

  @Test
  void createdDataThatTheHostDidFillIsStillRight() {
    int[] out = new int[a.length];
    sweepKept(Promise.CREATE, a, out);
    assertArrayEquals(swept(a, 1), out);
  }

  @Test
  void entersAreCountedAndTheLastExitFreesTheMemory() {
    int[] expected = swept(a, 2);
    rig.scope.promises().enterData(a);
    rig.scope.promises().enterData(a);
    inRegion(scope -> rig.run(scope, Sweep.of(a, a)));
    rig.scope.promises().exitData(a, false, HOST);
    inRegion(scope -> rig.run(scope, Sweep.of(a, a)));
    rig.assertMoved(a.length, 0);
    rig.scope.promises().exitData(a, false, HOST);
    assertArrayEquals(expected, a);
    assertEquals(1, rig.memory.events("free").size());
  }

  @Test
  void finalizeIgnoresTheCount() {
    rig.scope.promises().enterData(a);
    rig.scope.promises().enterData(a);
    inRegion(scope -> rig.run(scope, Sweep.of(a, a)));
    rig.scope.promises().exitData(a, true, HOST);
    assertArrayEquals(swept(ints(a.length), 1), a);
  }

  @Test
  void updatesLetUnguardedCodeReadAndWrite() {
    rig.scope.promises().enterData(a);
    inRegion(scope -> rig.run(scope, Sweep.of(a, a)));
    rig.scope.promises().updateHost(a, HOST);
    assertArrayEquals(swept(ints(a.length), 1), a);
    a[5] = 2;
    rig.scope.promises().updateDevice(a, HOST);
    inRegion(scope -> rig.run(scope, Sweep.of(a, a)));
    rig.scope.promises().exitData(a, false, HOST);
    assertEquals(11, a[5]);
  }

  @Test
  void anUploadBetweenAnotherScopesGuardAndStoreIsTakenBack() {
    int[] out = new int[a.length];
    sweepKept(Promise.PRIVATE_STATE, a, out);
    try (Scope writer = rig.residency.newScope()) {
      writer.write(a, 7, HOST);
      sweepKept(Promise.PRIVATE_STATE, a, out);
      a[7] = 2;
    }
    sweepKept(Promise.PRIVATE_STATE, a, out);
    assertEquals(11, out[7]);
  }

  @Test
  void anAuditFindsTheFirstElementThatUnguardedCodeChanged() {
    int[] out = new int[a.length];
    List<ArrayUse> uses = Sweep.of(a, out).uses();
    PromiseCheck audit = new PromiseCheck(rig.residency);
    sweepKept(Promise.RESIDENT, a, out);
    rig.scope.write(a, 3, HOST);
    a[3]++;
    assertEquals(Optional.empty(), audit.check(rig.scope, uses));
    a[900]++;
    a[70] = 2;
    assertEquals(
        Optional.of(new PromiseCheck.Breach(Promise.RESIDENT, "in[70]")),
        audit.check(rig.scope, uses));
    sweepKept(Promise.RESIDENT, a, out);
    assertEquals(11, out[70]);
  }

  @Test
  void closingDownloadsKeptDataAndRefusesLaterLaunches() {
    sweepKept(Promise.PRIVATE_STATE, a, a);
    rig.residency.close();
    assertArrayEquals(swept(ints(a.length), 1), a);
    assertEquals(LaunchOutcome.FAILED, rig.run(Sweep.of(a, a)));
  }
}
