package dev.updraft.execution.threads;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.bind.Variant;
import dev.updraft.codegen.Lowering;
import dev.updraft.codegen.TestLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs the bytecode of small kernels. */
class ThreadKernelClassTest {
  private final TestLoop loop = new TestLoop();
  private final AtomicInteger fault = new AtomicInteger();
  private final long[] sums = new long[2];

  @Test
  void itRunsOnlyItsIterationsAndLeavesTheirSum() {
    Access load = loop.load(loop.a, loop.i);
    Kernel kernel =
        loop.kernel(
            List.of(loop.sum(load.value())),
            load,
            loop.store(loop.b, loop.i, load.value().times(loop.n)));
    int[] out = new int[4];

    run(
        kernel,
        TestLoop.checking(),
        Set.of(),
        1,
        3,
        new Object[] {new int[] {1, 2, 3, 4}, null, out, null},
        0,
        0,
        10);

    assertArrayEquals(new int[] {0, 20, 30, 0}, out);
    assertArrayEquals(new long[] {0, 5}, sums);
  }

  @Test
  void aLoadOutOfBoundsIsReportedAndNotThrown() {
    Access load = loop.load(loop.a, loop.i.plus(1));
    Kernel kernel = loop.kernel(List.of(), load, loop.store(loop.b, loop.i, load.value()));
    int[] out = new int[3];

    run(
        kernel,
        TestLoop.checking(load),
        Set.of(),
        0,
        3,
        new Object[] {new int[] {1, 2, 3}, null, out, null},
        0,
        0);

    assertEquals(1, fault.get());
    assertArrayEquals(new int[] {2, 3, 0}, out);
  }

  @Test
  void aWorkingCopyIsIndexedFromItsOffsetAndItsMaskRecordsTheStores() {
    Access store =
        loop.store(loop.b, loop.i, loop.i).guardedBy(loop.i.equalTo(loop.i.like(6)).not());
    int[] copy = new int[3];
    byte[] mask = new byte[3];

    run(
        loop.kernel(List.of(), store),
        TestLoop.checking(),
        Set.of(loop.b),
        5,
        8,
        new Object[] {copy, mask},
        5);

    assertArrayEquals(new int[] {5, 0, 7}, copy);
    assertArrayEquals(new byte[] {1, 0, 1}, mask);
  }

  @Test
  void aKernelThatTheJitWouldNotCompileIsRefused() {
    Statement[] stores =
        IntStream.range(0, 2000)
            .mapToObj(k -> loop.store(loop.b, loop.i.plus(k), loop.i))
            .toArray(Statement[]::new);
    Kernel kernel = loop.kernel(List.of(), stores);

    Refused refused =
        assertThrows(
            Refused.class,
            () -> run(kernel, TestLoop.checking(), Set.of(), 0, 0, new Object[2], 0));

    assertEquals(Refusal.TOO_LARGE, refused.refusal().reason());
  }

  private void run(
      Kernel kernel,
      Variant variant,
      Set<Memory> copied,
      int from,
      int to,
      Object[] arrays,
      long... numbers) {
    Lowering lowering =
        new Lowering(
            kernel, variant, memory -> !copied.contains(memory), Set.of(), new ArrayList<>());
    new ThreadKernelClass(kernel, lowering, copied, copied)
        .instantiate()
        .run(from, to, arrays, numbers, sums, 1, fault);
  }
}
