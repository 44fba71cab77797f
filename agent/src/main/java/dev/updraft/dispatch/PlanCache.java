package dev.updraft.dispatch;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Keeps the verdicts of all loops within a number of bytes, by dropping those that were used
 * longest ago.
 */
final class PlanCache {
  /**
   * A pool takes about this much for each expression, with its share of the plan and of its
   * bindings.
   */
  static final int BYTES_PER_EXPRESSION = 400;

  private final long limit;
  private final List<Kept> kept = new ArrayList<>();

  /** The references are weak, so that the class of a loop can be unloaded. */
  private record Kept(
      WeakReference<Specialisations> loop, WeakReference<Specialisation> verdict, long bytes) {
    long lastUse() {
      Specialisation one = verdict.get();
      return one == null ? Long.MIN_VALUE : one.lastUse;
    }
  }

  PlanCache(long limit) {
    this.limit = limit;
  }

  /** The newest verdict always stays. It is no larger than the analysis that made it. */
  synchronized void add(Specialisations loop, Specialisation verdict) {
    kept.removeIf(one -> one.verdict.refersTo(null));
    long bytes = (long) verdict.footprint() * BYTES_PER_EXPRESSION;
    long total = bytes + kept.stream().mapToLong(Kept::bytes).sum();
    while (total > limit && !kept.isEmpty()) {
      Kept oldest = Collections.min(kept, Comparator.comparingLong(Kept::lastUse));
      kept.remove(oldest);
      total -= oldest.bytes;
      Specialisations owner = oldest.loop.get();
      if (owner != null) {
        owner.drop(oldest.verdict.get());
      }
    }
    kept.add(new Kept(new WeakReference<>(loop), new WeakReference<>(verdict), bytes));
  }
}
