package dev.updraft.section;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.BitSet;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random set expressions, each evaluated as an {@link IndexSet} and as a {@link BitSet}. */
class IndexSetPropertiesTest {
  private static final int[] STEPS = {1, 2, 3, 4, 6, 7, 8, 12, 16, 17, 32, 48, 50, 96, 200};
  private static final Pattern AXIS = Pattern.compile("\\[(\\d+):(\\d+)(?::(\\d+))?]");

  private record Both(IndexSet set, BitSet bits) {}

  @Property(tries = 3000, seed = "1")
  void operationsAgreeWithBitSet(@ForAll Random random) {
    Both both = expression(random, 5);
    IndexSet set = both.set();
    assertEquals(both.bits(), bitsOf(set));
    assertEquals(both.bits().cardinality(), set.size());
    assertEquals(both.bits().length(), set.end());
    assertEquals(Math.max(0, both.bits().nextSetBit(0)), set.first());
    long[] table = SelectTable.of(set);
    int rank = 0;
    for (int index = 0; index < set.end() + 3; index++) {
      assertEquals(both.bits().get(index), set.contains(index));
      assertEquals(rank, set.rank(index));
      if (both.bits().get(index)) {
        assertEquals(index, set.select(rank));
        assertEquals(index, select(table, 0, rank++));
      }
    }
  }

  @Property(tries = 3000, seed = "2")
  void comparisonsAgreeWithBitSet(@ForAll Random random) {
    Both a = expression(random, 4);
    Both b = expression(random, 3);
    BitSet extra = (BitSet) b.bits().clone();
    extra.andNot(a.bits());
    assertEquals(a.bits().intersects(b.bits()), a.set().intersects(b.set()));
    assertEquals(extra.isEmpty(), a.set().containsAll(b.set()));
    assertEquals(a.bits().equals(b.bits()), a.set().equals(b.set()));
    IndexSet rebuilt = a.set().subtract(b.set()).union(b.set().intersect(a.set()));
    assertEquals(a.set(), rebuilt);
    assertEquals(a.set().hashCode(), rebuilt.hashCode());
  }

  @Property(tries = 2000, seed = "3")
  void descriptionsNameExactlyTheMembers(@ForAll Random random) {
    Both both = expression(random, 4);
    int pitch = STEPS[random.nextInt(STEPS.length)];
    assertNames(both.bits(), both.set().describe("a"), 1);
    assertNames(both.bits(), both.set().describeRows("a", pitch), pitch);
  }

  private static void assertNames(BitSet expected, String text, int pitch) {
    BitSet named = new BitSet();
    for (String part : text.replace("+...", "").split("\\+", -1)) {
      IndexSet box = IndexSet.range(0, 1);
      int scale = pitch;
      for (Matcher axis = AXIS.matcher(part); axis.find(); scale = 1) {
        long stride = axis.group(3) == null ? 1 : Long.parseLong(axis.group(3));
        box = box.shift(Long.parseLong(axis.group(1)) * scale);
        box = box.repeat(Long.parseLong(axis.group(2)), stride * scale);
      }
      named.or(bitsOf(box));
    }
    BitSet wanted = (BitSet) expected.clone();
    if (text.endsWith("+...")) {
      wanted.and(named);
    }
    assertEquals(wanted, named, text);
  }

  private static long select(long[] table, int node, long rank) {
    int at = node + 1 + 5 * ((int) table[node] - 1);
    while (table[at] > rank) {
      at -= 5;
    }
    long match = rank + table[at + 1];
    long size = table[at + 3];
    return size == 0
        ? match
        : match / size * table[at + 2] + select(table, (int) table[at + 4], match % size);
  }

  private static BitSet bitsOf(IndexSet set) {
    BitSet bits = new BitSet();
    set.forEachRun(
        (from, to) -> {
          assertTrue(
              from < to && (bits.isEmpty() || bits.length() < from), "longest runs in order");
          bits.set((int) from, (int) to);
        });
    long runs = bits.stream().filter(index -> !bits.get(index + 1)).count();
    assertTrue(runs <= set.mostRuns(), "a bound on the runs");
    return bits;
  }

  private static Both expression(Random random, int depth) {
    BitSet bits = new BitSet();
    if (depth == 0) {
      int from = random.nextInt(40);
      int to = from + (random.nextBoolean() ? 1 : random.nextInt(20));
      bits.set(from, to);
      return new Both(IndexSet.range(from, to), bits);
    }
    Both a = expression(random, depth - 1);
    int choice = random.nextInt(9);
    if (choice < 3) {
      int count = 1 + random.nextInt(25);
      int step = STEPS[random.nextInt(STEPS.length)];
      for (int copy = 0; copy < count; copy++) {
        int distance = copy * step;
        a.bits().stream().forEach(index -> bits.set(index + distance));
      }
      return new Both(a.set().repeat(count, step), bits);
    }
    if (choice == 3) {
      int distance = random.nextInt(60) - (int) a.set().first();
      a.bits().stream().forEach(index -> bits.set(index + distance));
      return new Both(a.set().shift(distance), bits);
    }
    if (choice == 4) {
      int from = random.nextInt(60);
      int to = from + random.nextInt(a.bits().length() + 1);
      bits.set(from, to);
      bits.and(a.bits());
      return new Both(a.set().within(from, to), bits);
    }
    Both b = expression(random, depth - 1);
    bits.or(a.bits());
    if (choice == 5) {
      bits.and(b.bits());
      return new Both(a.set().intersect(b.set()), bits);
    }
    if (choice == 6) {
      bits.andNot(b.bits());
      return new Both(a.set().subtract(b.set()), bits);
    }
    bits.or(b.bits());
    return new Both(a.set().union(b.set()), bits);
  }
}
