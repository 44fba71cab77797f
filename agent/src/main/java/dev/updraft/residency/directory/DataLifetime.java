package dev.updraft.residency.directory;

import dev.updraft.residency.Promise;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/**
 * The promises under which one array stays on the device beyond regions. Only the directory changes
 * them.
 */
public abstract class DataLifetime extends IdentityTable.Entry {
  private volatile @Nullable Promise lasting;

  /** The declared enters that no exit has matched yet. */
  private volatile int enters;

  private volatile boolean ended;

  DataLifetime(Object array, ReferenceQueue<Object> collected) {
    super(array, collected);
  }

  /** The strongest promise that has no declared end. */
  public @Nullable Promise lasting() {
    return lasting;
  }

  /** Whether an array that may have no promises at all is under {@code create}. */
  public static boolean isCreated(@Nullable DataLifetime lifetime) {
    return lifetime != null && lifetime.lasting == Promise.CREATE;
  }

  /** Whether unguarded code may read the array. */
  public boolean isReadFreely() {
    return enters == 0 && !covers(Promise.DATA);
  }

  boolean covers(Promise promise) {
    Promise strongest = lasting;
    return strongest != null && strongest.compareTo(promise) >= 0;
  }

  boolean hasEnded() {
    return ended;
  }

  void promise(Promise promise) {
    if (!covers(promise)) {
      lasting = promise;
    }
  }

  void enter() {
    enters = enters + 1;
  }

  /** Returns false if there was no enter to match. */
  boolean exit(boolean finalizes) {
    int before = enters;
    enters = finalizes ? 0 : Math.max(0, before - 1);
    return before > 0;
  }

  /** Withdraws the lasting promise if asked to. Returns true, and ends, if no promise is left. */
  boolean endIfUnpromised(boolean withdraws) {
    if (withdraws) {
      lasting = null;
    }
    ended |= lasting == null && enters == 0;
    return ended;
  }
}
