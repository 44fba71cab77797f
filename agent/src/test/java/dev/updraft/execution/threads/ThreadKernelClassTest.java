package dev.updraft.execution.threads;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Variant;
import dev.updraft.codegen.Lowering;
import dev.updraft.codegen.TestLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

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
  void aLongKernelIsSplitIntoMethodsThatHotSpotCompiles() {
    Access load = loop.load(loop.a, loop.i);
    List<Statement> body = new ArrayList<>(List.of(load));
    for (int k = 0; k < 2000; k++) {
      Expr at = loop.i.times(loop.i.like(2000)).plus(k);
      body.add(loop.store(loop.b, at, load.value().times(loop.n.plus(k))));
    }
    Kernel kernel = loop.kernel(List.of(loop.sum(load.value())), body.toArray(Statement[]::new));
    long[] numbers = LongStream.range(-2, 2000).toArray();
    int[] out = new int[4000];
    Object[] arrays = {new int[] {3, 5}, null, out, null};

    run(kernel, TestLoop.checking(), Set.of(), 0, 2, arrays, numbers);

    assertArrayEquals(
        IntStream.range(0, 4000).map(at -> at % 2000 * (at < 2000 ? 3 : 5)).toArray(), out);
    assertArrayEquals(new long[] {0, 8}, sums);
    ClassNode type = new ClassNode();
    new ClassReader(classOf(kernel, TestLoop.checking(), Set.of()).bytes()).accept(type, 0);
    for (MethodNode method : type.methods) {
      CodeSizeEvaluator size = new CodeSizeEvaluator(null);
      method.accept(size);
      assertTrue(size.getMinSize() <= 8000, method.name);
    }
  }

  @Test
  void aFaultInOnePartOfASplitKernelEndsAllOfIt() {
    Access load = loop.load(loop.a, loop.i.plus(1));
    List<Statement> body = new ArrayList<>();
    for (int k = 0; k < 2000; k++) {
      body.add(k == 1000 ? load : loop.store(loop.b, loop.i.like(k), loop.i.plus(1)));
    }
    Kernel kernel = loop.kernel(List.of(), body.toArray(Statement[]::new));
    int[] out = new int[2000];

    run(
        kernel,
        TestLoop.checking(load),
        Set.of(),
        0,
        3,
        new Object[] {out, null, new int[2], null});

    assertEquals(1, fault.get());
    assertArrayEquals(new int[] {2, 1}, new int[] {out[999], out[1001]});
  }

  private void run(
      Kernel kernel,
      Variant variant,
      Set<Memory> copied,
      int from,
      int to,
      Object[] arrays,
      long... numbers) {
    classOf(kernel, variant, copied).instantiate().run(from, to, arrays, numbers, sums, 1, fault);
  }

  private static ThreadKernelClass classOf(Kernel kernel, Variant variant, Set<Memory> copied) {
    Lowering lowering =
        new Lowering(
            kernel, variant, memory -> !copied.contains(memory), Set.of(), new ArrayList<>());
    return new ThreadKernelClass(kernel, lowering, copied, copied);
  }
}
