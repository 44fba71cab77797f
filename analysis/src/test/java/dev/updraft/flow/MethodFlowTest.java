package dev.updraft.flow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.updraft.ir.Kind;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

class MethodFlowTest {
  static void nested(int[][] m, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        m[i][j] = 0;
      }
    }
    while (n > 0) {
      n /= 2;
    }
  }

  static double twoWaysOut(double[] a, long unused, int n) {
    double last = 0;
    int i = 0;
    for (; i < n; i++) {
      if (a[i] < 0) {
        return i;
      }
      last = a[i];
    }
    return last;
  }

  static int readByAHandler(int[] a) {
    int done = 0;
    try {
      for (int i = 0; i < a.length; i++) {
        done = i;
      }
      return a[-1];
    } catch (RuntimeException e) {
      return done;
    }
  }

  static void locked(int[] a) {
    synchronized (a) {
      a[0]++;
    }
  }

  @Test
  void loopsAreNumberedInTheOrderOfTheCodeAndKnowTheirParents() throws IOException {
    List<NaturalLoop> loops = flow("nested").loops();

    int first = loops.get(0).line();
    assertEquals(List.of(0, 1, 5), loops.stream().map(loop -> loop.line() - first).toList());
    assertEquals(loops.get(0), loops.get(1).parent());
    assertNull(loops.get(2).parent());
  }

  @Test
  void eachExitGetsOnlyTheLocalsThatAreChangedAndStillNeeded() throws IOException {
    LoopBoundary boundary = boundary("twoWaysOut");

    Slot last = new Slot(4, Kind.DOUBLE);
    Slot index = new Slot(6, Kind.INT);
    assertEquals(
        List.of(new Slot(0, Kind.REF), new Slot(3, Kind.INT), last, index), boundary.liveIns());
    assertEquals(
        List.of(List.of(index), List.of(last)),
        boundary.exits().stream().map(LoopBoundary.Exit::outs).toList());
  }

  @Test
  void aLocalThatOnlyAHandlerReadsIsStillNeeded() throws IOException {
    assertEquals(List.of(new Slot(1, Kind.INT)), boundary("readByAHandler").exits().get(0).outs());
  }

  @Test
  void aHandlerThatCoversItselfIsNoLoop() throws IOException {
    assertEquals(List.of(), flow("locked").loops());
  }

  private static LoopBoundary boundary(String name) throws IOException {
    MethodFlow flow = flow(name);
    return LoopBoundary.of(flow, flow.loops().get(0)).orElseThrow();
  }

  private static MethodFlow flow(String name) throws IOException {
    ClassNode node = new ClassNode();
    new ClassReader(MethodFlowTest.class.getName()).accept(node, 0);
    return MethodFlow.of(
        node.name,
        node.methods.stream().filter(one -> one.name.equals(name)).findAny().orElseThrow());
  }
}
