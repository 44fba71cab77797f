package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What moves when the host touches a part of a large array between launches. */
class HostSectionsTest {
  private static final int N = 1500;

  private final Rig rig = new Rig();
  private final int[] a = ints(N * N);
  private final int[] expected = a.clone();

  @AfterEach
  void theWholeArrayIsRight() {
    rig.close();
    assertArrayEquals(expected, a);
  }

  @Test
  void aColumnMovesAsThatColumnInEitherDirection() {
    sweep();
    read(IntStream.range(0, N).map(row -> row * N + 7).toArray());
    sweep();
    read(IntStream.range(0, N).map(row -> (N - 1 - row) * N + 8).toArray());
    rig.assertMoved(N * N, 2 * N);
    assertTrue(downloads() < 60, downloads() + " downloads");
  }

  @Test
  void aBoundaryThatTheHostSetsMovesAsThatBoundary() {
    for (int step = 0; step < 3; step++) {
      sweep();
      for (int i = 1; i < N - 1; i++) {
        copy(N + i, i);
        copy((N - 2) * N + i, (N - 1) * N + i);
        copy(i * N + 1, i * N);
        copy(i * N + N - 2, i * N + N - 1);
      }
    }
    long boundary = 4L * N * Integer.BYTES;
    assertTrue(rig.memory.bytesDownloaded() < 3 * 4 * boundary);
    assertTrue(rig.memory.bytesUploaded() - N * N * Integer.BYTES < 2 * 4 * boundary);
    assertTrue(downloads() < 200, downloads() + " downloads");
  }

  @Test
  void scatteredElementsMoveAloneAndAfterTheNextLaunchTogether() {
    int[] scattered = new Random(1).ints(0, N * N).distinct().limit(1024).toArray();
    sweep();
    read(scattered);
    int first = downloads();
    sweep();
    read(scattered);
    assertEquals(17, downloads() - first);
    assertTrue(rig.memory.bytesDownloaded() < 3 * 1024 * Integer.BYTES);
  }

  @Test
  void aHostThatReadsEverywhereWaitsOftenOnlyOnce() {
    int[] everywhere = new Random(2).ints(20_000, 0, N * N).toArray();
    sweep();
    read(everywhere);
    int first = downloads();
    sweep();
    read(everywhere);
    assertTrue(first < 1200 && downloads() - first < 40, first + ", then " + downloads());
  }

  private void sweep() {
    rig.run(Sweep.of(a, a));
    Sweep.of(expected, expected).runPlainly();
  }

  private void read(int[] indices) {
    for (int index : indices) {
      rig.scope.read(a, index, HOST);
      assertEquals(expected[index], a[index]);
    }
  }

  private void copy(int from, int to) {
    rig.scope.read(a, from, HOST);
    rig.scope.write(a, to, HOST);
    a[to] = a[from];
    expected[to] = expected[from];
  }

  private int downloads() {
    return rig.memory.events("download").size();
  }
}
