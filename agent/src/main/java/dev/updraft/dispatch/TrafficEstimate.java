package dev.updraft.dispatch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.residency.scope.Traffic;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some launches that are alike would copy. Threads race on it, which at worst misplaces a few
 * entries.
 */
final class TrafficEstimate {
  /** The copies of launches that need no upload are counted anew for one in so many. */
  private static final int LAUNCHES_PER_COUNT = 8;

  private @Nullable Traffic traffic;
  private WeakReference<@Nullable Scope> countedIn = new WeakReference<>(null);
  private int launches;

  Traffic of(Residency residency, Scope scope, List<ArrayUse> uses) {
    Traffic known = traffic;
    boolean isOtherScope = !countedIn.refersTo(scope);
    if (known == null || known.up() > 0 || isOtherScope || ++launches % LAUNCHES_PER_COUNT == 0) {
      known = residency.bytesToMove(scope, uses);
      traffic = known;
      countedIn = isOtherScope ? new WeakReference<>(scope) : countedIn;
    }
    return known;
  }
}
