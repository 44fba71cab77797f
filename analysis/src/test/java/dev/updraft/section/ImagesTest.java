package dev.updraft.section;

import static dev.updraft.dependence.Linear.variable;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;
import dev.updraft.dependence.SmallPolyhedron;
import dev.updraft.section.Images.Image;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ImagesTest {
  private static final Linear I = variable(0);
  private static final Linear J = variable(1);
  private static final Linear K = variable(2);
  private static final Linear L = variable(3);
  private static final long LONGEST = Integer.MAX_VALUE;

  private static IndexSet exact(Polyhedron domain, Linear index) {
    Image image = Images.of(domain, index, LONGEST);
    assertTrue(image.exact());
    return image.set();
  }

  private static Image checked(SmallPolyhedron sample, long length) {
    Set<Long> values = sample.values().subSet(0L, length);
    Image image = Images.of(sample.polyhedron(), sample.form(), length);
    String text = sample.form() + " on " + sample.polyhedron() + " is " + image;
    assertTrue(values.stream().allMatch(image.set()::contains), text);
    assertTrue(image.set().end() <= length, text);
    assertTrue(!image.exact() || image.set().size() == values.size(), text);
    return image;
  }

  @Property(seed = "1", tries = 4000)
  void imagesMatchEnumeration(@ForAll long seed) {
    SmallPolyhedron sample = SmallPolyhedron.random(seed, 12);
    assertTrue(checked(sample, Math.floorMod(seed, 120)).exact(), sample::toString);
  }

  @Property(seed = "2", tries = 300)
  void imagesHoldEveryValueWhereProductsOverflow(@ForAll long seed) {
    checked(SmallPolyhedron.random(seed, 1 << 30), LONGEST);
  }

  @Test
  void aBoxIsABlock() {
    Polyhedron box = Polyhedron.ALL.between(1, I, 4094).between(1, J, 4094);
    assertEquals("a[4097:4094:4096][0:4094]", exact(box, I.times(4096).plus(J)).describe("a"));
    assertEquals("a[5906:4094]", exact(box, Linear.constant(10000).minus(J)).describe("a"));
  }

  @Test
  void tilesWithRemaindersAreOneBlock() {
    Linear row = I.times(32).plus(K);
    Linear column = J.times(48).plus(L);
    Polyhedron tiles =
        Polyhedron.ALL
            .between(0, K, 31)
            .between(0, L, 47)
            .atLeastZero(I)
            .atLeastZero(J)
            .between(0, row, 1000)
            .between(0, column, 899);
    assertEquals("a[0:1001:1024][0:900]", exact(tiles, row.times(1024).plus(column)).describe("a"));
  }

  @Test
  void aWindowThatStopsAtTheEdgesIsTheWholePicture() {
    Polyhedron window =
        Polyhedron.ALL
            .between(0, I, 1079)
            .between(0, J, 1919)
            .between(-2, K, 2)
            .between(-2, L, 2)
            .between(0, I.plus(K), 1079)
            .between(0, J.plus(L), 1919);
    Linear index = I.plus(K).times(2048).plus(J).plus(L);
    assertEquals("a[0:1080:2048][0:1920]", exact(window, index).describe("a"));
  }

  @Test
  void quotientAndRemainderGiveRowsAndAPartOfOne() {
    Linear remainder = I.minus(J.times(640));
    Polyhedron domain =
        Polyhedron.ALL.between(0, I, 640 * 1_000_000 + 9).between(0, remainder, 639);
    assertEquals(
        IndexSet.range(0, 640).repeat(1_000_001, 700).within(0, 700_000_010),
        exact(domain, J.times(700).plus(remainder)));
  }

  @Test
  void aLargeTriangleIsExactByRowsAndByColumns() {
    Polyhedron triangle = Polyhedron.ALL.between(0, I, 4095).atLeastZero(J).atLeastZero(I.minus(J));
    IndexSet lower = exact(triangle, I.times(4096).plus(J));
    IndexSet upper = exact(triangle, J.times(4096).plus(I));
    assertEquals(4096L * 4097 / 2, lower.size());
    assertEquals(IndexSet.range(0, 1).repeat(4096, 4097), lower.intersect(upper));
  }

  @Test
  void anIndexWithoutBoundsIsClippedToTheArray() {
    assertEquals(
        "a[1:50:2]", Images.of(Polyhedron.ALL, I.times(2).plus(1), 100).set().describe("a"));
    assertEquals(IndexSet.range(0, 100), Images.of(Polyhedron.ALL, I.minus(J), 100).set());
  }

  @Test
  void aShapeWithTooManyPiecesGetsASuperset() {
    Polyhedron simplex =
        Polyhedron.ALL
            .between(0, I, 999)
            .atLeastZero(I.minus(J))
            .atLeastZero(J.minus(K))
            .atLeastZero(K);
    Image image = Images.of(simplex, I.times(1_000_000).plus(J.times(1000)).plus(K), LONGEST);
    assertFalse(image.exact());
    assertEquals(IndexSet.range(0, 1_000_000_000), image.set());
  }

  @Test
  void stridesThatInterleaveWithoutAPatternGetASuperset() {
    Polyhedron box = Polyhedron.ALL.between(0, I, 99_999).between(0, J, 99_999);
    Image image = Images.of(box, I.times(10_007).plus(J.times(10_009)), LONGEST);
    assertFalse(image.exact());
    assertEquals(99_999L * 20_016 + 1, image.set().end());
  }
}
