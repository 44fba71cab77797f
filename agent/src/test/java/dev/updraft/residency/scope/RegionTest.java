package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.matrix;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Element;
import dev.updraft.log.Event;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.section.IndexSet;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What stays on the device within one scope. */
class RegionTest {
  private final Rig rig = new Rig();
  private final Scope scope = rig.scope;
  private final int[] a = ints(100_000);

  @AfterEach
  void nothingIsLeft() {
    rig.close();
  }

  @Test
  void manyLaunchesMoveAnArrayOnceEachWayAndWaitOnce() {
    int[] expected = swept(a, 50);
    for (int i = 0; i < 50; i++) {
      rig.run(Sweep.of(a, a));
    }
    assertEquals(1, rig.device.count("finish"));
    scope.close();
    assertArrayEquals(expected, a);
    rig.assertMoved(a.length, a.length);
    assertEquals(1, rig.memory.events("wait").size());
    assertEquals(49, rig.memory.events("present").size());
    assertEquals(1, rig.memory.events("alloc").size());
    assertTrue(scope.isIdle());
  }

  @Test
  void aProbeAndASourceMoveOneElementEach() {
    for (int step = 0; step < 100; step++) {
      rig.run(Sweep.of(a, a));
      scope.write(a, 500, HOST);
      a[500] = step;
      scope.read(a, 520, HOST);
    }
    rig.assertMoved(a.length + 99, 100);
    assertEquals("at " + HOST + " the host wrote it", rig.reasons("upload").get(1));
    assertEquals(swept(ints(a.length), 100)[520], a[520]);
  }

  @Test
  void codeWithoutGuardsIsNotSaidToHaveWritten() {
    rig.run(Sweep.of(a, a));
    scope.touchAll(true, HOST);
    rig.run(Sweep.of(a, a));
    String why = "the host may write it, in code whose single accesses are not seen";
    assertEquals(List.of(why), rig.reasons("download"));
    assertEquals("at " + HOST + " " + why, rig.reasons("upload").get(1));
  }

  @Test
  void aWalkOverAnArrayWaitsFewTimes() {
    int[] expected = swept(a, 1);
    rig.run(Sweep.of(a, a));
    for (int i = 0; i < a.length; i++) {
      scope.read(a, i, HOST);
      assertEquals(expected[i], a[i]);
    }
    assertTrue(rig.device.count("read") < 32, rig.device.count("read") + " waits");
  }

  @Test
  void guardsLeaveBadArgumentsToTheInstruction() {
    rig.run(Sweep.of(a, a));
    scope.read(null, 0, HOST);
    scope.write(a, -1, HOST);
    scope.write(a, a.length, HOST);
    scope.accesses().readRange(a, Long.MIN_VALUE, -5, HOST);
    scope.writeAll("not an array", HOST);
    scope.readAll(new String[] {"x"}, HOST);
    assertFalse(scope.bulk().arraycopy(a, 1, a, 0, a.length, HOST));
    assertFalse(scope.bulk().arraycopy(a, 0, new long[9], 0, 9, HOST));
    assertFalse(scope.bulk().arraycopy(a, Integer.MAX_VALUE, a, 0, Integer.MAX_VALUE, HOST));
    assertFalse(scope.bulk().fill(a, 5, 4, 0, HOST));
    rig.run(Sweep.of(a, a));
    rig.assertMoved(a.length, 0);
  }

  @Test
  void copiesAndFillsOfResidentDataRunOnTheDevice() {
    int[] expected = swept(a, 1);
    System.arraycopy(expected, 0, expected, 10, 5000);
    Arrays.fill(expected, 7, 99, -3);
    rig.run(Sweep.of(a, a));
    assertTrue(scope.bulk().arraycopy(a, 0, a, 10, 5000, HOST));
    assertTrue(scope.bulk().fill(a, 7, 99, -3, HOST));
    int[] longer = new int[a.length + 5];
    assertTrue(scope.bulk().arraycopy(a, 0, longer, 0, a.length, HOST));
    rig.assertMoved(a.length, 0);
    scope.close();
    assertArrayEquals(expected, a);
    assertArrayEquals(Arrays.copyOf(expected, a.length + 5), longer);
  }

  @Test
  void anArrayThatIsAllocatedAndDiesInTheRegionNeverTravels() {
    int[][] temporary = new int[100][1000];
    scope.allocations().allocated(temporary, true);
    rig.run(Sweep.of(temporary, temporary));
    scope.sync(HOST, "unknown code");
    Sweep.Block rows = new Sweep.Block(temporary, "temporary", 0, 1000);
    rig.run(new Sweep(rows, new Sweep.Block(a, "a", 0, 1000), 100, 1000, 1, 1, false, Sweep.NEVER));
    scope.close();
    assertArrayEquals(swept(new int[a.length], 2), a);
    rig.assertMoved(0, a.length);
  }

  @Test
  void aFillOnTheHostSavesTheUpload() {
    int[] fresh = new int[5000];
    scope.allocations().allocated(fresh, false);
    assertFalse(scope.bulk().fill(fresh, 0, 5000, 9, HOST));
    Arrays.fill(fresh, 9);
    rig.run(Sweep.of(fresh, fresh));
    scope.close();
    assertEquals(46, fresh[4999]);
    rig.assertMoved(0, 5000);
  }

  @Test
  void swappedRowsTravelAndTheOthersStay() {
    int[][] m = matrix(100, 50);
    int[][] expected = matrix(100, 50);
    assertEquals(
        new Traffic(20_000, 20_000, 0, 0, 0, 200, 0),
        rig.residency.bytesToMove(scope, Sweep.of(m, expected).uses()));
    rig.run(Sweep.of(m, m));
    assertEquals(
        new Traffic(0, 20_000, 20_000, 0, 20_000, 100, 0),
        rig.residency.bytesToMove(scope, Sweep.of(m, expected).uses()));
    Collections.swap(Arrays.asList(m), 0, 70);
    rig.run(Sweep.of(m, m));
    rig.run(Sweep.of(m[3], m[3]));
    rig.assertMoved(5000 + 100, 100);
    scope.close();
    Collections.swap(Arrays.asList(expected), 0, 70);
    for (int r = 0; r < m.length; r++) {
      assertArrayEquals(swept(expected[r], r == 3 ? 3 : 2), m[r]);
    }
  }

  @Test
  void aRowThatTakesThePlaceOfNullIsUploaded() {
    int[][] m = {{1, 2}, null, {5, 6}};
    HostArray rows = HostArray.rows(m, m.clone(), 2, Element.INT);
    ArrayUse all =
        new ArrayUse(rows, "m", IndexSet.range(0, 6), IndexSet.EMPTY, IndexSet.EMPTY, true);
    rig.residency.launch(rig.device, scope, Rig.SITE, List.of(all), false, (at, workspace) -> true);
    m[1] = new int[] {3, 4};
    rig.run(Sweep.of(m, m));
    scope.close();
    assertArrayEquals(new int[][] {{6, 11}, {16, 21}, {26, 31}}, m);
  }

  @Test
  void aFaultIsUndoneWhileTheDeviceHasTheOnlyCopy() {
    int[] expected = swept(a, 1);
    Sweep.of(expected, expected).faultingAt(777).runPlainly();
    rig.run(Sweep.of(a, a));
    assertEquals(LaunchOutcome.FAULTED, rig.run(Sweep.of(a, a).faultingAt(777)));
    assertArrayEquals(expected, a);
  }

  @Test
  void aSieveOfManyStridesStaysResidentAndSimple() {
    int[] sieve = new int[200_000];
    int[] expected = sieve.clone();
    scope.allocations().allocated(sieve, false);
    for (int step = 2; step < 200; step++) {
      rig.run(Sweep.of(sieve, sieve, step * step, sieve.length).every(step));
      Sweep.of(expected, expected, step * step, sieve.length).every(step).runPlainly();
      scope.read(sieve, step * 7, HOST);
      assertEquals(expected[step * 7], sieve[step * 7]);
      assertTrue(
          scope.accesses().arrays().find(sieve).mapped().validity().dirty().complexity() < 20_000);
    }
    scope.close();
    assertArrayEquals(expected, sieve);
    assertEquals(0, rig.memory.bytesUploaded());
    assertTrue(rig.memory.bytesDownloaded() <= 4 * (sieve.length + 200));
  }

  @Test
  void theLogSaysWhatEndedAnArraysStay() {
    rig.run(Sweep.of(a, a));
    scope.sync(HOST, "Foo#bar could not be seen into");
    rig.run(Sweep.of(a, a));
    assertEquals(List.of("Foo#bar could not be seen into"), rig.reasons("download"));
    assertEquals("at " + HOST + " Foo#bar could not be seen into", rig.reasons("upload").get(1));
    assertEquals(
        1,
        rig.memory.events(Event.Transfer.class).stream()
            .map(Event.Transfer::arrayId)
            .distinct()
            .count());
    assertEquals(1, rig.memory.events("alloc").size());
  }
}
