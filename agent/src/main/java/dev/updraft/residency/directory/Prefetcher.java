package dev.updraft.residency.directory;

import dev.updraft.section.IndexSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what moves when the host misses a part of one mapped array. Each miss waits for the
 * device, so the next ones are predicted. It is used under the array's lock.
 *
 * <p>The first misses after a launch move just what is touched. Then a walk at a constant stride,
 * along a row or down a column, is followed ever further ahead, and a set that the host touched
 * after an earlier launch moves as one. A host that goes on missing elsewhere gets ever larger
 * blocks, and from then on gets a small array whole at its first miss.
 */
public final class Prefetcher {
  private static final int EXACT_MISSES = 16;

  /** An array is worth one more miss that nothing predicts for so many of its bytes. */
  private static final int BYTES_PER_MISS = 8 << 10;

  private static final int MOST_MISSES = 2048;

  /** An array of at most so many bytes travels in about the time of one element. */
  private static final int SMALL_BYTES = 128 << 10;

  private static final int FIRST_STEPS = 8;
  private static final int FIRST_BLOCK = 256;

  /** A walk may skip so many steps, as one over the inner points of a grid does at each edge. */
  private static final int MOST_SKIPPED = 4;

  /** A section of more pieces, such as a triangle, costs too much to repeat or to remember. */
  private static final int MOST_PIECES = 4;

  private static final int MOST_WALKS = 16;
  private static final int MOST_SETS = 4;
  private static final int MOST_SITES = 4096;

  /** The last stretch of a walk, which had so many steps, and the index at which it goes on. */
  private record Walk(IndexSet moved, long stride, long steps, long next) {}

  private final long length;
  private final long allowedMisses;
  private final boolean isSmall;
  private final Set<String> greedySites;
  private final long[] recent = new long[EXACT_MISSES];
  private final Deque<Walk> walks = new ArrayDeque<>(1);
  private final Deque<IndexSet> earlier = new ArrayDeque<>(1);
  private IndexSet moved = IndexSet.EMPTY;
  private int misses;
  private int unpredicted;
  private int doublings;
  private boolean launched;

  /**
   * Makes the prefetcher of an array.
   *
   * @param greedySites the places in the program that have used up their misses on any array, and
   *     get no more than the first few from then on
   */
  Prefetcher(long length, int elementBytes, Set<String> greedySites) {
    this.length = length;
    this.allowedMisses = Math.min(MOST_MISSES, length * elementBytes / BYTES_PER_MISS);
    this.greedySites = greedySites;
    this.isSmall = length * elementBytes <= SMALL_BYTES;
  }

  /** Notes a launch that used the array. Allocates nothing. */
  void launched() {
    launched = true;
  }

  /** What to move for a miss of an element or of a section, such as a row. It includes that. */
  public IndexSet widen(IndexSet wanted, String site) {
    if (launched) {
      restart();
    }
    if (isSmall && greedySites.contains(site)) {
      return IndexSet.range(0, length);
    }
    boolean isSimple = wanted.complexity() <= MOST_PIECES;
    IndexSet section =
        misses >= EXACT_MISSES && doublings == 0 && isSimple ? predict(wanted) : null;
    recent[misses++ % recent.length] = wanted.first();
    if (section == null && isPastAllowedMisses(site)) {
      long block = (long) FIRST_BLOCK << Math.min(40, doublings++);
      long from = wanted.first() / block * block;
      return wanted.union(IndexSet.range(from, Math.min(length, from + block)));
    }
    section = section == null ? wanted : section.union(wanted);
    moved = isSimple ? moved.union(section) : moved;
    return section;
  }

  private void restart() {
    if (misses > EXACT_MISSES && doublings == 0 && moved.size() <= length / 4) {
      earlier.removeIf(moved::containsAll);
      add(earlier, moved, MOST_SETS);
    }
    walks.clear();
    moved = IndexSet.EMPTY;
    misses = 0;
    unpredicted = 0;
    doublings = 0;
    launched = false;
  }

  private boolean isPastAllowedMisses(String site) {
    if (++unpredicted <= EXACT_MISSES) {
      return false;
    }
    if ((isSmall || unpredicted == allowedMisses + 1) && greedySites.size() < MOST_SITES) {
      greedySites.add(site);
    }
    return doublings > 0 || unpredicted > allowedMisses || greedySites.contains(site);
  }

  private @Nullable IndexSet predict(IndexSet wanted) {
    long index = wanted.first();
    for (IndexSet set : earlier) {
      if (set.containsAll(wanted) && missesIn(set) > recent.length / 2) {
        return set;
      }
    }
    for (Walk walk : walks) {
      long ahead = index - walk.next;
      long skipped = ahead / walk.stride;
      if (walk.moved.contains(index)) {
        // A store to an element misses again after the load of it.
        return walk.moved;
      }
      if (ahead % walk.stride == 0 && skipped >= 0 && skipped <= MOST_SKIPPED) {
        walks.remove(walk);
        return follow(wanted, walk.stride, 2 * walk.steps);
      }
    }
    long stride = strideTo(index);
    unpredicted += stride == 0 ? 0 : 1;
    return stride == 0 || unpredicted > allowedMisses ? null : follow(wanted, stride, FIRST_STEPS);
  }

  private int missesIn(IndexSet set) {
    int count = 0;
    for (long index : recent) {
      count += set.contains(index) ? 1 : 0;
    }
    return count;
  }

  /** The stride at which two recent misses lead to an index, the latest first, or else 0. */
  private long strideTo(long index) {
    for (int age = 1; age <= recent.length; age++) {
      long last = recent[(misses - age) % recent.length];
      for (long before : recent) {
        if (last != index && last - before == index - last) {
          return index - last;
        }
      }
    }
    return 0;
  }

  private IndexSet follow(IndexSet wanted, long stride, long most) {
    long room = stride > 0 ? length - wanted.end() : wanted.first();
    long steps = Math.min(most, 1 + room / Math.abs(stride));
    IndexSet section =
        wanted.shift(Math.min(0, stride * (steps - 1))).repeat(steps, Math.abs(stride));
    add(walks, new Walk(section, stride, steps, wanted.first() + stride * steps), MOST_WALKS);
    return section;
  }

  private static <T> void add(Deque<T> latest, T one, int most) {
    latest.addFirst(one);
    if (latest.size() > most) {
      latest.removeLast();
    }
  }
}
