package dev.updraft.section;

import static dev.updraft.section.IndexSet.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class IndexSetTest {
  private static final int N = 4096;
  private static final IndexSet INTERIOR = range(N + 1, 2 * N - 1).repeat(N - 2, N);

  @Test
  void aBlockOfACubeHasOneRangeForEachSubscript() {
    IndexSet block = IndexSet.range(7, 12).repeat(4, 24).repeat(3, 576).shift(2 * 576 + 10 * 24);
    assertEquals("cube[2:3][10:4][7:5]", block.describeRows("cube", 576, 24));
  }

  @Test
  void hugeStridedBoxesAreFewWords() {
    IndexSet everyOther = range(1, 2).repeat(1 << 25, 2);
    IndexSet block = range(5, 105).repeat(200, 1000).repeat(300, 1_000_000);
    assertEquals(1 << 25, everyOther.size());
    assertEquals(100 * 200 * 300, block.size());
    assertEquals(2, INTERIOR.complexity());
    assertEquals(2, everyOther.complexity());
    assertEquals(3, block.complexity());
    assertTrue(INTERIOR.subtract(everyOther).complexity() <= 4);
  }

  @Test
  void theHaloOfStencilStaysCompact() {
    IndexSet read = INTERIOR.shift(-1).union(INTERIOR.shift(1));
    read = read.union(INTERIOR.shift(-N)).union(INTERIOR.shift(N));
    assertEquals((long) N * N - 4, read.size());
    assertEquals(4L * (N - 2), read.subtract(INTERIOR).size());
    assertTrue(read.subtract(INTERIOR).complexity() <= 6);
  }

  @Test
  void columnsSideBySideAreBlock() {
    IndexSet columns = range(N + 1, N + 2).repeat(N - 2, N).repeat(N - 2, 1);
    assertEquals(INTERIOR, columns);
    assertEquals(2, columns.complexity());
  }

  @Test
  void overlappingCopiesCostNothingPerCopy() {
    IndexSet set = range(0, 1).repeat(15, 7).repeat(1_000_000_000, 50);
    assertEquals(15_000_000_000L, set.size());
    assertTrue(set.complexity() < 60);
  }

  @Test
  void rowsAddedOneByOneBecomeBlock() {
    IndexSet set = IndexSet.EMPTY;
    for (int row = 0; row < 500; row++) {
      set = set.union(range(row * 100 + 95, row * 100 + 110));
    }
    assertEquals("a[95:500:100][0:15]", set.describe("a"));
  }

  @Test
  void sectionsAreWrittenAsInOpenAcc() {
    assertEquals("a[3:7]", range(3, 10).describe("a"));
    assertEquals("a[3:100:2]", range(3, 4).repeat(100, 2).describe("a"));
    assertEquals("a[0:5]+a[40:6]", range(0, 5).union(range(40, 46)).describe("a"));
    assertEquals("a[4097:4094:4096][0:4094]", INTERIOR.describe("a"));
    assertEquals(
        "a[7:4:1000][0:3:50][0:10]", range(7, 17).repeat(3, 50).repeat(4, 1000).describe("a"));
  }

  @Test
  void rowsAreWrittenAsRowsAndColumns() {
    assertEquals("m[1:4094][1:4094]", INTERIOR.describeRows("m", N));
    assertEquals("m[2:3][0:10]", range(20, 50).describeRows("m", 10));
    assertEquals("m[0:5:2][1:3]", range(1, 4).repeat(5, 20).describeRows("m", 10));
    assertEquals("m[0:1][5:5]+m[1:2][0:10]", range(5, 30).describeRows("m", 10));
  }

  @Test
  void longDescriptionsAreCutShort() {
    IndexSet triangle = IndexSet.EMPTY;
    for (int row = 0; row < 50; row++) {
      triangle = triangle.union(range(row * 100, row * 101 + 1));
    }
    assertTrue(triangle.describe("a").endsWith("+a[700:8]+..."));
    assertTrue(triangle.describeRows("m", 100).endsWith("+m[7:1][0:8]+..."));
  }

  @Test
  void negativeIndicesAreRejected() {
    assertThrows(IllegalArgumentException.class, () -> range(-1, 4));
    assertThrows(IllegalArgumentException.class, () -> range(1, 4).shift(-2));
  }
}
