package dev.updraft.residency.scope;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.launch.DeclaredRanges;
import dev.updraft.residency.launch.LaunchHistory;
import dev.updraft.section.IndexSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the config's promises in one scope: private state, data lifetimes and declared sections.
 */
public final class ScopePromises {
  private final DeviceManager devices;
  private final DataLifetimes lifetimes;
  private final LaunchHistory history;

  ScopePromises(DeviceManager devices, DataLifetimes lifetimes, LaunchHistory history) {
    this.devices = devices;
    this.lifetimes = lifetimes;
    this.history = history;
  }

  /** Lets an array stay on the device beyond regions, for as long as it lives. */
  public void keep(@Nullable Object array, Promise promise) {
    // An array is offered as private state only once, maybe before the device has started.
    if (array != null && (promise == Promise.PRIVATE_STATE || devices.expectsLaunches())) {
      lifetimes.keep(array, promise);
    }
  }

  /** Whether some promise lets an array stay on the device beyond regions. */
  boolean keeps(Object array) {
    return devices.directory().lifetimeOf(array) != null;
  }

  /** Whether a device has been started, before which no promise has an effect. */
  public boolean expectsLaunches() {
    return devices.expectsLaunches();
  }

  /** Comes before an array leaves the class whose private state it was, or might have been. */
  public void revoke(@Nullable Object array, String site) {
    lifetimes.revokePrivate(array, site);
  }

  /** Comes before unguarded code may read or write any of the arrays that {@code create} keeps. */
  public void releaseCreated(String site, String why) {
    if (history.accesses().arrays().holdsCreated()) {
      history.accesses().prepare(HostAccess.WRITE_CREATED, null, 0, site, why);
    }
  }

  /** The same for one array, or for the rows of a matrix. */
  public void releaseIfCreated(Object array, String site, String why) {
    if (history.accesses().arrays().mayHave(array)) {
      history.accesses().prepare(HostAccess.WRITE_CREATED, array, 0, site, why);
    }
  }

  /** Starts a declared lifetime, or counts one more start. */
  public void enterData(@Nullable Object array) {
    if (array != null) {
      devices.releaseCollected();
      devices.directory().enter(array);
    }
  }

  /** Counts one end of a declared lifetime. The last one downloads the array. */
  public void exitData(@Nullable Object array, boolean finalizes, String site) {
    if (array != null) {
      lifetimes.exit(array, finalizes, site);
    }
  }

  /** Comes before unguarded code reads an array within its declared lifetime. */
  public void updateHost(@Nullable Object array, String site) {
    history.accesses().prepareArray(HostAccess.UPDATE_HOST, array, site);
  }

  /** Comes after unguarded code has written an array that {@link #updateHost} had downloaded. */
  public void updateDevice(@Nullable Object array, String site) {
    history.accesses().prepareArray(HostAccess.UPDATE_DEVICE, array, site);
  }

  /**
   * Declares what loops read or write of an array where their indices depend on data.
   *
   * @param dimensions none for all of it; else a flat array's elements, or rows and then columns
   * @return the mark for {@link #undeclare}
   */
  public int declare(@Nullable Object array, List<IndexSet> dimensions, boolean in, boolean out) {
    DeclaredRanges declarations = history.declarations();
    return array == null ? declarations.mark() : declarations.add(array, dimensions, in, out);
  }

  /** Ends the declaration that returned a mark, and all later ones. */
  public void undeclare(int mark) {
    history.undeclare(mark);
  }

  /** Returns a use with no more than the config declares. */
  public ArrayUse declared(ArrayUse use) {
    return history.declared(use);
  }
}
