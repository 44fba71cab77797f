package dev.updraft.schedule;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The kernels that applying a schedule gives. */
class KernelBuilderTest {
  private static final Target GPU = Target.LARGE_GPU;
  private static final float[] IN = new float[2048 * 2048];
  private static final float[] OUT = new float[IN.length];

  @Test
  void aSumOverTwoLoopsHasBothAsAxesOnADeviceAndOneOnThreads() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "total", new int[9][9], 9);

    assertEquals(2, loop.kernels().get(0).axes().size());
    assertEquals(1, loop.kernels().get(0).sums().size());
    assertEquals(
        List.of(loop.plan().root()),
        loop.builder(PassObserver.NONE).forThreads(loop.plan().root(), 2).axes());
  }

  @Test
  void theObserverSeesTheKernelAfterEachStep() {
    ScheduledLoop loop = ScheduledLoop.of(GPU, "convolve", IN, new float[49], OUT, 2048, 7);
    List<String> seen = new ArrayList<>();

    loop.builder(
            (pass, result) -> {
              Kernel kernel = (Kernel) result;
              seen.add(pass + " " + kernel.axes().size() + " " + kernel.tile());
            })
        .kernels(loop.schedule());

    assertEquals(
        List.of(
            "REMOVE_CHECKS 1 1x1",
            "UNROLL 1 1x1",
            "COLLAPSE 2 1x1",
            "KERNEL_HOIST 2 1x1",
            "REGISTER_TILING 2 8x8"),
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
}
