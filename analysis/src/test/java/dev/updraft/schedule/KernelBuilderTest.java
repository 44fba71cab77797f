package dev.updraft.schedule;

import dev.updraft.ir.PassObserver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The kernels that applying a schedule gives. */
class KernelBuilderTest {
  private static final Target GPU = Target.LARGE_GPU;
  private static final Target CPU =
      new Target(false, 16, 4096, 32 << 10, ScheduleThresholds.DEFAULT);
  private static final float[] IN = new float[2048 * 2048];
  private static final float[] OUT = new float[IN.length];

  @Test
  void aProductInIkjOrderGetsAThreadPerElementAndKeepsItInARegister() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "ikj", IN, IN, OUT, 3);
    Kernel kernel = loop.kernels().get(0);

    List<Loop> loops = Statements.all(loop.plan().root().body(), Loop.class);
    assertEquals(
        List.of(loops.get(1).counter(), loop.plan().root().counter()), counters(kernel.axes()));
    List<Loop> inOrder = Statements.all(kernel.body(), Loop.class);
    assertEquals(List.of(loops.get(0).counter()), counters(inOrder));
    assertEquals(Set.of(), Statements.written(inOrder));
    assertEquals(List.of(), Statements.all(kernel.body(), Fault.class));
  }

  @Test
  void inARegisterTileSixteenLoadsServeSixtyFourPoints() {
    Kernel kernel = ScheduledLoop.of(CPU, "ikj", IN, IN, OUT, 2048).kernels().get(0);

    assertEquals(new Tile(8, 8), kernel.tile());
    assertEquals(16, Statements.all(kernel.body(), Loop.class).get(0).body().size());
  }

  @Test
  void inALocalTileThoseLoadsComeFromLocalMemory() {
    Kernel kernel = ScheduledLoop.of(GPU, "ikj", IN, IN, OUT, 2048).kernels().get(0);

    List<Loop> loops = Statements.all(kernel.body(), Loop.class);
    List<Access> loads = Statements.all(loops.get(loops.size() - 1).body(), Access.class);
    assertEquals(new Tile(128, 128), kernel.tile());
    assertEquals(
        Collections.nCopies(16, Memory.Storage.GROUP),
        loads.stream().map(load -> load.memory().storage()).toList());
  }

  @Test
  void aValueThatAnEarlierPhaseOverwritesIsHandedOn() {
    List<Kernel> kernels =
        ScheduledLoop.of(GPU, "eliminate", new double[9][9], new double[9], 9).kernels();

    assertEquals(List.of(1, 2), kernels.stream().map(kernel -> kernel.axes().size()).toList());
    assertEquals(
        List.of(Memory.Storage.HOST, Memory.Storage.SCRATCH),
        Statements.written(kernels.get(0).body()).stream().map(Memory::storage).toList());
  }

  @Test
  void aSumOverTwoLoopsHasBothAsAxesOnADeviceAndOneOnThreads() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "total", new int[9][9], 9);

    assertEquals(2, loop.kernels().get(0).axes().size());
    assertEquals(1, loop.kernels().get(0).sums().size());
    assertEquals(
        List.of(loop.plan().root()), loop.builder(PassObserver.NONE).forThreads().axes());
  }

  @Test
  void theObserverSeesTheKernelAfterEachStep() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "convolve", IN, new float[49], OUT, 2048, 7);
    List<String> seen = new ArrayList<>();

    loop.builder(
            (step, kernel) -> seen.add(step + " " + kernel.axes().size() + " " + kernel.tile()))
        .kernels(loop.schedule());

    assertEquals(
        List.of(
            "check removal 1 1x1",
            "unrolling 1 1x1",
            "collapse 2 1x1",
            "hoisting 2 1x1",
            "register tiling 2 8x8"),
        seen);
  }

  @Test
  void noKernelTakesMoreLocalMemoryThanItsTargetHas() {
    for (int bytes : List.of(12 << 10, 32 << 10)) {
      Target target = new Target(true, 8, 256, bytes, ScheduleThresholds.DEFAULT);
      ScheduledLoop sweep = ScheduledLoop.of(target, "sweep", IN, OUT, 2048, 1);
      List<Kernel> kernels =
          List.of(
              sweep
                  .builder(PassObserver.NONE)
                  .temporalBlocking(sweep.schedule(), sweep.kernels())
                  .orElseThrow()
                  .kernel(),
              ScheduledLoop.of(target, "ikj", IN, IN, OUT, 900).kernels().get(0),
              ScheduledLoop.of(target, "matVec", IN, new float[999], new float[999])
                  .kernels()
                  .get(0));
      for (Kernel kernel : kernels) {
        long used = localBytes(kernel);
        assertTrue(0 < used && used <= bytes, used + " of " + bytes);
      }
    }
  }

  private static long localBytes(Kernel kernel) {
    return Statements.written(kernel.body()).stream()
        .filter(memory -> memory.storage() == Memory.Storage.GROUP)
        .mapToLong(memory -> memory.extents().get(0).bits() * memory.element().bytes())
        .sum();
  }

  private static List<Expr> counters(List<Loop> loops) {
    return loops.stream().map(Loop::counter).toList();
  }
}
