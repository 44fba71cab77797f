package dev.updraft.residency.scope;

import dev.updraft.residency.Promise;
import dev.updraft.support.IdentityTable;
import org.jspecify.annotations.Nullable;

/** The arrays that stay on the device beyond regions, and the start and end of their promises. */
final class DataLifetimes {
  // A literal would be allocated at its first use, when the heap may be full.
  private static final String ENDED = "its declared lifetime ended";
  private static final String LEFT = "it left the class whose private state it was";

  private final MemoryManager memoryManager;
  private final IdentityTable<DataLifetime> table = new IdentityTable<>();

  DataLifetimes(MemoryManager memoryManager) {
    this.memoryManager = memoryManager;
  }

  /** Needs no lock. */
  @Nullable DataLifetime find(@Nullable Object array) {
    return table.isEmpty() ? null : table.find(array);
  }

  void keep(Object array, Promise promise) {
    DataLifetime known = find(array);
    if (known != null && known.covers(promise)) {
      return;
    }
    memoryManager.locked(
        () -> {
          DataLifetime lifetime = open(array);
          if (!lifetime.covers(promise)) {
            lifetime.lasting = promise;
          }
        });
  }

  void enter(Object array) {
    memoryManager.locked(() -> open(array).enters++);
  }

  void exit(Object array, boolean finalizes, String site) {
    synchronized (memoryManager) {
      DataLifetime lifetime = find(array);
      if (lifetime == null || lifetime.enters == 0) {
        return;
      }
      lifetime.enters = finalizes ? 0 : lifetime.enters - 1;
      if (lifetime.isReadFreely()) {
        sendHome(lifetime, site, ENDED);
        dropIfVoid(lifetime);
      }
    }
  }

  /** Ends the private state of an array, of its rows, or of the matrix whose row it is. */
  void revokePrivate(@Nullable Object array, String site) {
    if (table.isEmpty() && memoryManager.shared.isEmpty()) {
      return;
    }
    MappedRow row = memoryManager.shared.find(array);
    revokePrivate(find(array), site);
    revokePrivate(row == null ? null : row.mapped.lifetime, site);
    if (array instanceof Object[] rows && rows.getClass().getComponentType().isArray()) {
      for (Object inner : rows) {
        revokePrivate(inner, site);
      }
    }
  }

  private void revokePrivate(@Nullable DataLifetime lifetime, String site) {
    if (lifetime != null && lifetime.lasting == Promise.PRIVATE_STATE) {
      synchronized (memoryManager) {
        withdraw(lifetime, site, LEFT);
      }
    }
  }

  /** Withdraws one kind of promise from all arrays. */
  void revoke(Promise promise, String site, String why) {
    memoryManager.locked(
        () -> {
          for (DataLifetime lifetime : table.entries()) {
            if (promise == Promise.DATA && lifetime.enters > 0) {
              lifetime.enters = 0;
              sendHome(lifetime, site, why);
              dropIfVoid(lifetime);
            } else if (lifetime.lasting == promise) {
              withdraw(lifetime, site, why);
            }
          }
        });
  }

  private DataLifetime open(Object array) {
    DataLifetime lifetime = find(array);
    if (lifetime == null) {
      lifetime = new DataLifetime(array, table, memoryManager.collectedRows());
      table.add(lifetime);
    }
    return lifetime;
  }

  private void withdraw(DataLifetime lifetime, String site, String why) {
    sendHome(lifetime, site, why);
    lifetime.lasting = null;
    dropIfVoid(lifetime);
  }

  private void sendHome(DataLifetime lifetime, String site, String why) {
    MappedArray mapped = lifetime.mapped;
    if (mapped != null && !memoryManager.headroom.hasRoom()) {
      memoryManager.eviction.awaitQueue();
      memoryManager.eviction.evacuate(mapped, site);
      memoryManager.eviction.end(mapped);
    } else if (mapped != null) {
      memoryManager.coherence.updateHost(mapped, site, why);
      mapped.history.lostCopy(site, why);
      memoryManager.release(mapped, site, true);
      mapped.presentTable.discard(mapped, site);
    }
  }

  private void dropIfVoid(DataLifetime lifetime) {
    if (lifetime.lasting == null && lifetime.enters == 0) {
      table.remove(lifetime);
    }
  }
}
