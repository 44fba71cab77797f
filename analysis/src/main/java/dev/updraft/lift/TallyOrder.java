package dev.updraft.lift;

import dev.updraft.ir.Access;

/**
 * Finds a store that lies between two additions to shared counters, as in
 *
 * <pre>{@code
 * version.incrementAndGet(); data[i] = x; version.incrementAndGet();
 * }</pre>
 *
 * Such counts may tell other threads that a store is under way, so they cannot wait for the end of
 * a launch.
 */
final class TallyOrder {
  private boolean hasTally;
  private boolean hasStoreAfterTally;

  /** Notes an access to the program's memory. */
  void note(Access.Mode mode) {
    hasStoreAfterTally |= hasTally && mode != Access.Mode.LOAD;
  }

  /** Notes an addition, and returns whether it ends such a pair. */
  boolean enclosesStore() {
    hasTally = true;
    return hasStoreAfterTally;
  }
}
