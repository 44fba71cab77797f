package dev.updraft.schedule;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.plan.Promises;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which schedule each kind of nest gets, by its size and by the target. */
class SchedulerTest {
  private static final Target GPU = Target.LARGE_GPU;
  private static final Target CPU =
      new Target(false, 16, 4096, 32 << 10, ScheduleThresholds.DEFAULT);
  private static final float[] IN = new float[2048 * 2048];
  private static final float[] OUT = new float[IN.length];

  @Test
  void theTileOfAProductGrowsWithItsSize() {
    assertEquals(
        List.of(
            "one point per thread",
            "local-memory tiling 2x2",
            "local-memory tiling 4x4",
            "local-memory tiling 8x8"),
        IntStream.of(447, 448, 895, 1789).mapToObj(n -> product(GPU, n).mapping()).toList());
  }

  @Test
  void aProductIsTiledInRegistersWhereLocalMemoryIsSlowOrSmallOrGroupsAre() {
    Target littleMemory = new Target(true, 8, 1024, 8 << 10, ScheduleThresholds.DEFAULT);
    for (Target target : List.of(CPU, littleMemory, smallGroups())) {
      assertEquals("register tiling 8x8", product(target, 2048).mapping(), target::toString);
    }
  }

  @Test
  void lowerThresholdsTileASmallProduct() {
    Target eager = new Target(true, 132, 1024, 48 << 10, ScheduleThresholds.EAGER);

    assertEquals("local-memory tiling 4x4", product(eager, 40).mapping());
  }

  @Test
  void sizesOfOneClassHaveEqualSchedules() {
    ScheduledLoop first = product(GPU, 1800);

    assertEquals(
        first.schedule(), ScheduledLoop.bind(first.plan(), GPU, IN, IN, OUT, 2048).schedule());
    assertNotEquals(
        first.schedule(), ScheduledLoop.bind(first.plan(), GPU, IN, IN, OUT, 900).schedule());
  }

  @Test
  void threadsShareALongSumOnlyWhereThereAreFewOfThem() {
    assertEquals("cooperative reduction in batches of 128", matVec(GPU, 1000, 256).mapping());
    assertEquals("one point per thread", matVec(GPU, 1000, 255).mapping());
    assertEquals("one point per thread", matVec(smallGroups(), 1000, 256).mapping());
    Target busy = new Target(true, 132, 1024, 48 << 10, ScheduleThresholds.EAGER);
    assertEquals("one point per thread", matVec(busy, 1000, 256).mapping());
  }

  @Test
  void aSweepBesideACountGetsAnAxisAndALongLoopOfTestsIsCompactedOnAGpu() {
    List<Schedule.NestSchedule> nests = byGroups(GPU, "groupSums", 1000).schedule().nests();

    assertEquals(List.of(1, 2), nests.stream().map(nest -> nest.axes().size()).toList());
    assertEquals(
        List.of("compaction for one point", "compaction for a row of points"),
        nests.stream().map(nest -> nest.mapping().toString()).toList());
    assertEquals("one point per thread", byGroups(GPU, "groupSums", 100).mapping());
    assertEquals("one point per thread", byGroups(CPU, "groupSums", 1000).mapping());
  }

  @Test
  void aSweepThatReadsTheCountBesideItStaysInItsLoop() {
    List<Schedule.NestSchedule> nests = byGroups(GPU, "runningMeans", 1000).schedule().nests();

    assertEquals(List.of(1), nests.stream().map(nest -> nest.axes().size()).toList());
  }

  @Test
  void theIndependentSumsOfASequentialLoopAreJammedOnAGpu() {
    assertEquals(
        "one point per thread, with 8 iterations jammed", search(GPU, "nearest").mapping());
    assertEquals("one point per thread", search(GPU, "chainedSums").mapping());
    assertEquals("one point per thread", search(CPU, "nearest").mapping());
  }

  private static ScheduledLoop search(Target target, String method) {
    return ScheduledLoop.of(target, method, IN, OUT, new int[1000], 50, 40);
  }

  private static ScheduledLoop byGroups(Target target, String method, int rows) {
    return ScheduledLoop.of(target, method, new int[rows], IN, OUT, new int[8], 64);
  }

  @Test
  void aNestThatMayFaultGetsNoBarriers() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "gatheredRows", new int[999], IN, new float[99]);

    assertTrue(loop.binding().variant().mayFault());
    assertEquals("one point per thread", loop.mapping());
  }

  @Test
  void shortLoopsAreUnrolledOnlyInMuchWork() {
    Schedule.NestSchedule large = convolution(2048).schedule().nests().get(0);

    assertEquals(List.of(7, 7), List.copyOf(large.unrolled().values()));
    assertEquals(new Schedule.RegisterTile(new Tile(8, 8)), large.mapping());
    assertEquals(Map.of(), convolution(500).schedule().nests().get(0).unrolled());
  }

  @Test
  void aStencilIsBlockedInTimeAsFarAsLocalMemoryAllows() {
    Target half = new Target(true, 8, 1024, 12 << 10, ScheduleThresholds.DEFAULT);

    assertEquals(new Schedule.TimeTile(5, 15), sweep(GPU).schedule().timeTile());
    assertEquals(new Schedule.TimeTile(3, 5), sweep(half).schedule().timeTile());
    assertNull(sweep(CPU).schedule().timeTile());
  }

  @Test
  void theGridsOfALargeGpuCoverTheTiles() {
    assertEquals(new GridSelection.Shape(16, 16, 1, 256, 1), product(GPU, 2048).grid());
    assertEquals(new GridSelection.Shape(32, 1, 1, 256, 1), matVec(GPU, 1000, 256).grid());
    assertEquals(new GridSelection.Shape(8, 128, 1, 32, 2), convolution(2048).grid());
    assertEquals(new GridSelection.Shape(32, 128, 1, 64, 4), sweep(GPU).grid());
  }

  @Test
  void aUsersTileSetsTheGroupAndRulesOutOtherTiling() {
    Promises tiled =
        new Promises(
            false, false, Set.of(), Promises.MOST_AXES, new Promises.Group(List.of(4, 20), 0));
    ScheduledLoop loop = ScheduledLoop.of(GPU, tiled, "ikj", IN, IN, OUT, 2048);

    assertEquals("one point per thread", loop.mapping());
    assertEquals(List.of(16, 4), List.of(loop.grid().width(), loop.grid().height()));
  }

  private static Target smallGroups() {
    return new Target(true, 8, 128, 32 << 10, ScheduleThresholds.DEFAULT);
  }

  private static ScheduledLoop product(Target target, int n) {
    return ScheduledLoop.of(target, "ikj", IN, IN, OUT, n);
  }

  private static ScheduledLoop matVec(Target target, int rows, int columns) {
    return ScheduledLoop.of(target, "matVec", IN, new float[columns], new float[rows]);
  }

  private static ScheduledLoop convolution(int n) {
    return ScheduledLoop.of(GPU, "convolve", IN, new float[49], OUT, n, 7);
  }

  private static ScheduledLoop sweep(Target target) {
    return ScheduledLoop.of(target, "sweep", IN, OUT, 2048, 1);
  }
}
