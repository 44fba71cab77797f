package dev.updraft.schedule;

import dev.updraft.bind.Binding;
import dev.updraft.ir.Loop;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;

/**
 * The one order in which a short floating-point sum is reordered on every back end. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) dot += p[i] * q[i];
 * }</pre>
 *
 * block {@code b} of {@code k} has the iterations from {@code n * b / k} on. One thread adds each
 * block in order, and the host adds the blocks in order. So the sum can run wherever its data is,
 * and its result does not depend on that.
 */
public final class BlockedSum {
  private static final int MOST_BLOCKS = 256;

  /** So few threads would take too long over a longer sum. */
  private static final int MOST_TRIPS = 1 << 19;

  private BlockedSum() {}

  /** Whether an entry's sums are added in blocks. */
  public static boolean appliesTo(Plan plan, Binding binding) {
    return plan.restructuring() == null
        && plan.reductions().isInexact()
        && plan.phases().size() == 1
        && plan.promises().group().equals(Promises.Group.ANY)
        && plan.root().body().stream().noneMatch(Loop.class::isInstance)
        && binding.extents().getOrDefault(plan.root().counter(), Integer.MAX_VALUE) <= MOST_TRIPS;
  }

  public static int blocks(int trips) {
    return Math.min(trips, MOST_BLOCKS);
  }
}
