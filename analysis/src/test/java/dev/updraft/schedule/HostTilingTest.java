package dev.updraft.schedule;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.ir.Loop;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Statements;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which loops run several iterations as one on the host's threads. */
class HostTilingTest {
  private static final int N = 100;
  private static final float[] IN = new float[N * N];
  private static final float[] OUT = new float[N * N];

  @Test
  void eightColumnsAreWalkedTogetherAndTheRestOneByOne() {
    assertEquals(List.of(8, 1), sumsOfInnermostLoops("ijk", IN, IN, OUT, N));
  }

  @Test
  void fourRowSumsHideTheLatencyOfAnAddition() {
    assertEquals(List.of(4, 1), sumsOfInnermostLoops("matVec", IN, new float[N], new float[N]));
  }

  @Test
  void sumsOfSquareRootsAreNotInterleaved() {
    assertEquals(List.of(1), sumsOfInnermostLoops("sumsOfRoots", IN, new float[N]));
  }

  @Test
  void aLoopThatHotSpotVectorisesStaysAsItIs() {
    assertEquals(List.of(0), sumsOfInnermostLoops("ikj", IN, IN, OUT, N));
  }

  @Test
  void iterationsThatMayThrowAreNotInterleaved() {
    assertEquals(List.of(1), sumsOfInnermostLoops("gatheredRows", new int[N], IN, new float[N]));
  }

  @Test
  void aChoiceThatAnInnerLoopNeverChangesIsMadeBetweenTwoCopiesOfIt() {
    ScheduledLoop loop = ScheduledLoop.of(Target.LARGE_GPU, "clampedAtTheEdges", IN, OUT, 20);
    Kernel kernel = loop.builder(PassObserver.NONE).forThreads(loop.plan().root(), 2);
    List<Loop> copies = Statements.all(kernel.body(), Loop.class);
    assertEquals(2, copies.size());
    assertEquals(copies.get(0).guard().not(), copies.get(1).guard());
    for (Loop copy : copies) {
      assertEquals(List.of(true), copy.body().stream().map(one -> one.guard().isTrue()).toList());
    }
  }

  private static List<Integer> sumsOfInnermostLoops(String method, Object... arguments) {
    ScheduledLoop loop = ScheduledLoop.of(Target.LARGE_GPU, method, arguments);
    Kernel kernel = loop.builder(PassObserver.NONE).forThreads(loop.plan().root(), 2);
    return Statements.all(kernel.body(), Loop.class).stream()
        .filter(inner -> Statements.all(inner.body(), Loop.class).isEmpty())
        .map(inner -> inner.carried().size())
        .toList();
  }
}
