package dev.updraft.dispatch;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LoopSite;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Keeps the entries that are not worth a look away from the rest of the gate. Its fields are read
 * and written without order: a lost update costs one look more or less.
 */
final class Throttle {
  /** The work below which no back end can win, as {@code Effort} counts it. */
  static final double LEAST_WORK = 150_000;

  /** The work that a loop must have done before it is worth its analysis. */
  private static final double WARM = 30_000_000;

  private static final int LONGEST_PAUSE = 1 << 20;
  private static final int GUESSED_SPAN = 256;
  private static final int GUESSED_CALL = 30;

  /** What an entry may cost on average, in nanoseconds. */
  private static final double TOLERATED = 3;

  private final double weight;
  private final int depth;
  private final long leastSpan;
  private double heat;
  private int pause;
  private int lastPause;
  private long pausedUpTo;

  Throttle(LoopSite site, boolean always) {
    int instructions = 0;
    int calls = 0;
    int deepest = 1;
    for (Block block : site.loop().blocks()) {
      instructions += block.instructions().size();
      calls += (int) block.instructions().stream().filter(MethodInsnNode.class::isInstance).count();
      int own = 1;
      for (NaturalLoop at = site.flow().innermostLoop(block);
          at != null && !at.equals(site.loop());
          at = at.parent()) {
        own++;
      }
      deepest = Math.max(deepest, own);
    }
    boolean flat = calls == 0 && deepest == 1;
    weight = instructions / 2.0 + calls * GUESSED_CALL;
    depth = deepest + Math.min(calls, 1);
    leastSpan = always ? 0 : flat ? (long) (LEAST_WORK / weight) : 2;
    heat = always ? WARM : 0;
  }

  boolean wants(long span) {
    if (span < leastSpan && span != Gate.UNKNOWN_SPAN) {
      return false;
    }
    if (pause > 0 && span <= pausedUpTo) {
      pause--;
      return false;
    }
    return true;
  }

  /** Counts an entry before the first analysis, and says whether that is due. */
  boolean warms(long span) {
    if (heat < WARM) {
      // Without a plan, the inner loops are taken to be as long as this one.
      heat += weight * Math.pow(span == Gate.UNKNOWN_SPAN ? GUESSED_SPAN : (double) span, depth);
    }
    return heat >= WARM;
  }

  /**
   * An entry was declined after all. Passes over ever more entries that are no longer, until the
   * looks cost a small part of the loop's own time.
   */
  void declined(long trips, long wastedNanos, double loopNanos) {
    double enough = (double) wastedNanos / Math.max(TOLERATED, loopNanos / 100);
    lastPause = (int) Math.min(Math.min(4.0 * lastPause + 1, enough), LONGEST_PAUSE);
    pause = lastPause;
    pausedUpTo = trips;
  }

  void taken() {
    lastPause = 0;
  }
}
