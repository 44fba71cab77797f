package dev.updraft.residency.scope;

import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.DataLifetime;
import dev.updraft.residency.directory.Directory;
import dev.updraft.residency.directory.MappedArray;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Ends promises, and with them the stay of their arrays on the device. */
final class DataLifetimes {
  // A literal would be allocated at its first use, when the heap may be full.
  private static final String ENDED = "its declared lifetime ended";
  private static final String LEFT = "it left the class whose private state it was";

  private final DeviceManager devices;
  private final Directory directory;
  final ResidentSpans spans;

  private final Log log;

  /** The arrays whose promise to be constant a loop has broken. */
  private final Set<Object> changed =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private volatile boolean hasConstants;

  DataLifetimes(DeviceManager devices, Log log) {
    this.log = log;
    this.devices = devices;
    directory = devices.directory();
    spans = new ResidentSpans(devices);
  }

  void exit(Object array, boolean finalizes, String site) {
    DataLifetime lifetime = directory.lifetimeOf(array);
    if (lifetime == null) {
      return;
    }
    // An exit that matches no enter still waits for the download that another thread's exit has
    // begun.
    boolean ends = directory.exit(lifetime, finalizes) || lifetime.lasting() == null;
    if (ends && lifetime.isReadFreely()) {
      end(lifetime, false, site, ENDED);
    }
  }

  /** Ends the private state of an array, of its rows, or of the matrix whose row it is. */
  void revokePrivate(@Nullable Object array, String site) {
    if (directory.keepsNothing()) {
      return;
    }
    MappedArray.Row row = directory.shared().find(array);
    endIfPrivate(directory.lifetimeOf(array), site);
    endIfPrivate(row == null ? null : row.mapped().lifetime(), site);
    if (array instanceof Object[] rows && rows.getClass().getComponentType().isArray()) {
      for (Object inner : rows) {
        revokePrivate(inner, site);
      }
    }
  }

  void keep(Object array, Promise promise) {
    if (promise == Promise.CONSTANT) {
      if (changed.contains(array)) {
        return;
      }
      hasConstants = true;
    }
    devices.keep(array, promise);
  }

  /**
   * Ends the promise of each constant array that a loop stores to. The original loop would store to
   * it without guards.
   */
  void revokeWritten(List<ArrayUse> uses, String site) {
    for (int i = 0; hasConstants && i < uses.size(); i++) {
      ArrayUse use = uses.get(i);
      HostArray array = use.array();
      if (!use.mayWrite().isEmpty() && array.view() == null) {
        revokeConstant(array.owner(), use, site);
        for (int r = array.firstRow(use.mayWrite()); r < array.endRow(use.mayWrite()); r++) {
          revokeConstant(array.row(r), use, site);
        }
      }
    }
  }

  private void revokeConstant(@Nullable Object array, ArrayUse use, String site) {
    DataLifetime lifetime = directory.lifetimeOf(array);
    if (lifetime != null && lifetime.lasting() == Promise.CONSTANT) {
      changed.add(array);
      end(lifetime, true, site, "a loop stores to it");
      warnOfStore(use.name(), site);
    }
  }

  void warnOfStore(String name, String site) {
    log.warn(
        site
            + " stores to "
            + name
            + ", which resident promises to be constant, so it no longer stays on the device");
  }

  /** Withdraws the promise about one array. */
  void withdraw(Object array, String site, String why) {
    DataLifetime lifetime = directory.lifetimeOf(array);
    if (lifetime != null) {
      end(lifetime, true, site, why);
    }
  }

  /** Withdraws one kind of promise from all arrays. */
  void revoke(Promise promise, String site, String why) {
    for (DataLifetime lifetime : directory.lifetimes()) {
      if (promise == Promise.DATA && directory.exit(lifetime, true)) {
        end(lifetime, false, site, why);
      } else if (lifetime.lasting() == promise) {
        end(lifetime, true, site, why);
      }
    }
  }

  private void endIfPrivate(@Nullable DataLifetime lifetime, String site) {
    if (lifetime != null && lifetime.lasting() == Promise.PRIVATE_STATE) {
      end(lifetime, true, site, LEFT);
    }
  }

  /** Repeats if another thread maps the array again before the lifetime has been retired. */
  private void end(DataLifetime lifetime, boolean withdraws, String site, String why) {
    while (!directory.retire(lifetime, withdraws)) {
      MappedArray mapped = directory.shared().keptBy(lifetime);
      if (mapped != null) {
        mapped.lock();
        try {
          remove(mapped, site, why);
        } finally {
          mapped.unlock();
        }
      }
    }
  }

  private void remove(MappedArray mapped, String site, String why) {
    if (devices.heapHasRoom()) {
      devices.updateHost(mapped, site, why);
      mapped.history().lostCopy(site, why);
      devices.release(mapped, site, true);
      directory.shared().remove(mapped);
    } else {
      devices.awaitQueueWithoutHeap();
      devices.evacuate(mapped, site);
      devices.removeWithoutHeap(directory.shared(), mapped);
    }
  }
}
