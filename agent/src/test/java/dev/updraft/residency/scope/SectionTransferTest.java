package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.SITE;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.matrix;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Element;
import dev.updraft.log.Event;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.launch.KernelWork;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What one launch outside any region puts on the bus. */
class SectionTransferTest {
  private final Rig rig = new Rig();

  @AfterEach
  void nothingIsLeft() {
    rig.close();
  }

  private void runOnce(Sweep sweep) {
    assertEquals(LaunchOutcome.DONE, rig.run(rig.residency.noRegion(), sweep));
  }

  private void assertLikePlain(int[] out, Function<int[], Sweep> sweepInto) {
    int[] expected = out.clone();
    sweepInto.apply(expected).runPlainly();
    runOnce(sweepInto.apply(out));
    assertArrayEquals(expected, out);
  }

  @Test
  void anArrayThatIsOnlyWrittenIsNotUploaded() {
    int[] in = ints(9000);
    assertLikePlain(ints(9001), out -> Sweep.of(in, out, 1000, 3000));
    rig.assertMoved(2000, 2000);
    Event.Transfer up = (Event.Transfer) rig.memory.events("upload").get(0);
    assertEquals("in[1000:2000]", up.section());
  }

  @Test
  void oneArrayUnderTwoNamesTravelsOnce() {
    assertLikePlain(ints(5000), a -> Sweep.of(a, a));
    rig.assertMoved(5000, 5000);
  }

  @Test
  void theGapsOfALargeStridedSectionDoNotTravel() {
    int[] in = ints(3_000_000);
    try (Rig small = new Rig(32 << 20)) {
      int[] out = ints(3_000_001);
      int[] expected = out.clone();
      Sweep.of(in, expected).every(3).runPlainly();
      assertEquals(
          LaunchOutcome.DONE, small.run(small.residency.noRegion(), Sweep.of(in, out).every(3)));
      assertArrayEquals(expected, out);
      small.assertMoved(1_000_000, 1_000_000);
    }
  }

  @Test
  void columnsOfRowsTravelInOneCopyEachWay() {
    int[][] m = matrix(500, 400);
    int[][] expected = matrix(500, 400);
    Sweep.Block block = new Sweep.Block(m, "m", 5, 400);
    Sweep sweep = new Sweep(block, block, 500, 11, 1, 7, false, Sweep.NEVER);
    sweep.over(expected, expected).runPlainly();
    runOnce(sweep);
    assertArrayEquals(expected, m);
    rig.assertMoved(5500, 5500);
    assertEquals(1, rig.device.count("read"));
    assertEquals(
        "m[0:500][5:11]", ((Event.Transfer) rig.memory.events("download").get(0)).section());
  }

  @Test
  void theHostIsStoredToOnlyWhereTheLoopStores() {
    int[] in = ints(400_000);
    int[] out = new int[400_000];
    Sweep sweep = Sweep.of(in, out).withMask();
    assertEquals(LaunchOutcome.DONE, rig.run(sweep));
    // Another thread owns the elements that the loop leaves alone.
    Arrays.fill(out, -1);
    int[] expected = out.clone();
    sweep.over(in, expected).runPlainly();
    rig.scope.close();
    assertArrayEquals(expected, out);
    rig.assertMoved(400_000, 400_000);
  }

  @Test
  void narrowGapsTravelButAreNotStored() {
    int[] a = ints(2000 * 100);
    Sweep.Block interior = new Sweep.Block(a, "a", 1, 2000);
    rig.run(new Sweep(interior, interior, 100, 1998, 1, 0, false, Sweep.NEVER));
    int before = a[2001];
    a[2000] = 42;
    rig.scope.close();
    assertEquals(42, a[2000]);
    assertEquals(before * 5, a[2001]);
    assertEquals(1, rig.device.count("launch"));
  }

  @ParameterizedTest
  @EnumSource(Element.class)
  void everyElementTypeSurvivesPackingAndCopying(Element element) throws Exception {
    Class<?> type = Class.forName("[" + element.descriptor()).getComponentType();
    Object from = Array.newInstance(type, 100);
    Object to = Array.newInstance(type, 100);
    Object expected = Array.newInstance(type, 100);
    for (int i = 0; i < 100; i++) {
      Array.set(
          from,
          i,
          element == Element.BOOLEAN
              ? (Object) (i % 2 == 0)
              : element == Element.CHAR ? (Object) (char) -i : (Object) (byte) -i);
      Array.set(expected, i, Array.get(i % 3 == 0 ? from : to, i));
    }
    IndexSet thirds = IndexSet.range(0, 1).repeat(34, 3);
    copy(HostArray.flat(from), HostArray.flat(to), thirds);
    assertTrue(Objects.deepEquals(expected, to));
    assertEquals(34L * element.bytes(), rig.memory.bytesDownloaded());
  }

  @Test
  void aDirectBufferInEitherByteOrderIsDownloadedWithinARegion() {
    IntBuffer from = ByteBuffer.allocateDirect(400).order(ByteOrder.BIG_ENDIAN).asIntBuffer();
    IntBuffer to = ByteBuffer.allocateDirect(400).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    from.put(ints(100));
    copy(HostArray.direct(from), HostArray.direct(to), IndexSet.range(0, 100));
    assertEquals(IntBuffer.wrap(ints(100)), to);
    assertEquals(100, from.position());
  }

  @Test
  void nullAndShortRowsArePassedOver() {
    int[][] from = {{1, 2, 3}, null, {4}, {}, {5, 6, 7}};
    int[][] to = {new int[3], null, new int[1], new int[0], new int[3]};
    copy(
        HostArray.rows(from, from.clone(), 3, Element.INT),
        HostArray.rows(to, to.clone(), 3, Element.INT),
        IndexSet.range(0, 15));
    assertArrayEquals(from, to);
  }

  @Test
  void aWrittenRowThatLiesInTwoPlacesIsRefused() {
    int[][] in = matrix(4, 10);
    int[][] out = {in[1], new int[10], new int[10], new int[10]};
    Sweep sweep = Sweep.of(in, out);
    assertEquals(
        LaunchOutcome.SHARED_ROWS,
        rig.residency.launch(rig.device, rig.scope, SITE, sweep.uses(), false, sweep::queue));
  }

  @Test
  void aDeclaredSectionNarrowsWhatWasGuessed() {
    int[] in = ints(1000);
    int[] out = new int[1000];
    Sweep sweep = Sweep.of(in, out, 100, 200);
    List<ArrayUse> guessed =
        List.of(
            new ArrayUse(
                HostArray.flat(in),
                "in",
                IndexSet.range(0, 1000),
                IndexSet.EMPTY,
                IndexSet.EMPTY,
                true),
            sweep.uses().get(1));
    int mark = rig.scope.promises().declare(in, List.of(IndexSet.range(100, 200)), true, false);
    rig.residency.launch(rig.device, rig.scope, SITE, guessed, false, sweep::queue);
    rig.assertMoved(100, 0);
    rig.scope.promises().undeclare(mark);
    assertEquals(
        new Traffic(3600, 0, 400, 400, 800, 0, 0), rig.residency.bytesToMove(rig.scope, guessed));
    rig.scope.close();
    assertEquals(in[150] * 5 + 1, out[150]);
  }

  /** Copies a section from one array to another of the same shape. */
  private void copy(HostArray from, HostArray to, IndexSet section) {
    List<ArrayUse> uses =
        List.of(
            new ArrayUse(from, "from", section, IndexSet.EMPTY, IndexSet.EMPTY, false),
            new ArrayUse(to, "to", IndexSet.EMPTY, section, section, false));
    KernelWork work =
        (at, workspace) -> {
          rig.device.copy(
              at.get(0).buffer(), 0, at.get(1).buffer(), 0, from.length() * from.element().bytes());
          return true;
        };
    assertEquals(
        LaunchOutcome.DONE, rig.residency.launch(rig.device, rig.scope, SITE, uses, false, work));
    if (!from.isDirect()) {
      rig.scope.close();
    }
  }
}
