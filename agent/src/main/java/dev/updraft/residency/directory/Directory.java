package dev.updraft.residency.directory;

import dev.updraft.residency.Promise;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of the coherence directory that all threads share: the promises about arrays, and the
 * present table of the arrays that they keep. The monitor of that table guards the promises too, so
 * that no entry can be added under a promise that is just ending.
 */
public final class Directory {
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private final PresentTable shared = new PresentTable(collected);
  private final IdentityTable<DataLifetime> lifetimes = new IdentityTable<>();
  private final IdentityTable<TransferHistory> histories = new IdentityTable<>();
  private final Set<String> greedySites = ConcurrentHashMap.newKeySet();
  private final boolean keepsHistories;
  private long lastId;

  /**
   * With {@code keepsHistories}, an array has the same id in the log from one entry to the next.
   */
  public Directory(boolean keepsHistories) {
    this.keepsHistories = keepsHistories;
  }

  public PresentTable shared() {
    return shared;
  }

  /** See {@link Prefetcher}. */
  public Set<String> greedySites() {
    return greedySites;
  }

  /** Makes the table of one scope. */
  public PresentTable newTable() {
    return new PresentTable(collected);
  }

  /** Receives the rows, lifetimes and histories whose arrays have been collected. */
  public ReferenceQueue<Object> collected() {
    return collected;
  }

  public TransferHistory historyOf(Object array) {
    if (!keepsHistories) {
      return TransferHistory.unlisted(array);
    }
    synchronized (histories) {
      TransferHistory history = histories.find(array);
      if (history == null) {
        history = new TransferHistory(array, ++lastId, histories, collected);
        histories.add(history);
      }
      return history;
    }
  }

  /** Whether no array has a promise or a shared entry. */
  public boolean keepsNothing() {
    return lifetimes.isEmpty() && shared.isEmpty();
  }

  /** Takes no lock. */
  public @Nullable DataLifetime lifetimeOf(@Nullable Object array) {
    return lifetimes.isEmpty() ? null : lifetimes.find(array);
  }

  public List<DataLifetime> lifetimes() {
    synchronized (shared) {
      return lifetimes.entries();
    }
  }

  /** Records a promise that has no declared end, and says whether it is news. */
  public boolean keep(Object array, Promise promise) {
    DataLifetime known = lifetimeOf(array);
    if (known != null && known.covers(promise)) {
      return false;
    }
    synchronized (shared) {
      open(array).promise(promise);
    }
    return true;
  }

  /** Counts one start of a declared lifetime. */
  public void enter(Object array) {
    synchronized (shared) {
      open(array).enter();
    }
  }

  /** Counts one end of a declared lifetime, or all. Returns false if it had not been started. */
  public boolean exit(DataLifetime lifetime, boolean finalizes) {
    synchronized (shared) {
      return lifetime.exit(finalizes);
    }
  }

  /**
   * Drops a lifetime that has no promise left. Returns false, and does nothing, while it has an
   * entry: the caller must first download and remove that.
   *
   * @param withdraws the lasting promise is withdrawn
   */
  public boolean retire(DataLifetime lifetime, boolean withdraws) {
    synchronized (shared) {
      if (shared.keptBy(lifetime) != null) {
        return false;
      }
      if (lifetime.endIfUnpromised(withdraws)) {
        lifetimes.remove(lifetime);
      }
      return true;
    }
  }

  private DataLifetime open(Object array) {
    DataLifetime lifetime = lifetimeOf(array);
    if (lifetime == null) {
      lifetime =
          new DataLifetime(array, collected) {
            @Override
            public void collected() {
              // A row can outlive the array of rows, so the entry stays until its rows are gone.
              synchronized (shared) {
                lifetimes.remove(this);
              }
            }
          };
      lifetimes.add(lifetime);
    }
    return lifetime;
  }
}
