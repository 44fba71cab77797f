package dev.updraft.residency.scope;

import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.guard.VisibleArrays;
import dev.updraft.residency.launch.LaunchHistory;
import org.jspecify.annotations.Nullable;

/**
 * Follows the arrays that one scope allocates. An array that is still all zeros needs no upload.
 * One that is confined, so that only the scope's guarded code can reach it, needs no download
 * before unknown code runs or when it dies.
 */
public final class ScopeAllocations {
  private static final String NO_SITE = "";

  private final DeviceManager devices;
  private final LaunchHistory history;
  private final VisibleArrays arrays;
  private long count;

  ScopeAllocations(DeviceManager devices, LaunchHistory history) {
    this.devices = devices;
    this.history = history;
    arrays = history.accesses().arrays();
  }

  /** Comes after the allocation of an array, while it holds nothing but zeros. */
  public void allocated(Object array, boolean confined) {
    arrays.follow(array, true, confined);
    count++;
  }

  /** Records that an array is confined, though the host may have written it. */
  public void confine(@Nullable Object array) {
    arrays.follow(array, false, true);
    if (ownsWithRoom(array)) {
      arrays.forEachWhole(array, MappedArray::confine);
    }
  }

  /** Comes before a confined array becomes reachable by other code. */
  public void escaped(@Nullable Object array) {
    if (!arrays.hasConfined()) {
      // Walking the rows of a large matrix would take milliseconds, and change nothing.
      return;
    }
    if (ownsWithRoom(array)) {
      arrays.forEachPart(array, (mapped, part) -> arrays.expose(mapped));
    } else if (arrays.mayHave(array)) {
      allEscaped();
    }
  }

  /** Comes before any confined array may become reachable by other code. */
  public void allEscaped() {
    if (arrays.ownsAny()) {
      arrays.exposeAll();
    }
  }

  /** Comes before stores to an {@link #allocated} array that no guard may report. */
  public void noLongerZero(@Nullable Object array) {
    history.accesses().prepareArray(HostAccess.WRITE_UNSEEN, array, site());
  }

  /** Comes once nothing can read an array or its rows again. */
  public void dead(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      arrays.discard(array, false, site());
    }
  }

  /** As {@link #dead}, where the caller does not know whether the array has escaped. */
  public void deadIfConfined(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      arrays.discard(array, true, site());
    }
  }

  long count() {
    return count;
  }

  /** The site to log for what happens at no particular place in the program. */
  String site() {
    String last = history.lastSite();
    return last == null ? NO_SITE : last;
  }

  private boolean ownsWithRoom(@Nullable Object array) {
    return arrays.ownsAny() && arrays.mayHave(array) && devices.heapHasRoom();
  }
}
