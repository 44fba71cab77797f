package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import org.jspecify.annotations.Nullable;

/**
 * Works out the spans from which the woven code of one loop calls the agent, and has the timer end
 * the loop's back-offs. Threads race on the fields, and any value is safe.
 */
final class LoopThresholds extends BackOffTimer.Timeout {
  /** A walk of the stack takes up to a tenth of this. */
  private static final long SHORTEST_WALKED_NANOS = 100_000;

  private final InnerGates inner;

  // These are set before the code can run.
  private int slot;
  private long firstLeastSpan;

  private volatile @Nullable Gate gate;
  private volatile boolean isBroken;
  private volatile boolean isCovered;
  private long ignoredSpan;
  private long walkedAt;
  private long walkedSpan = -1;

  LoopThresholds(InnerGates inner) {
    this.inner = inner;
  }

  /** {@code leastSpan} holds until the loop has a gate. */
  void start(int thresholdSlot, long leastSpan) {
    slot = thresholdSlot;
    firstLeastSpan = leastSpan;
    publish();
  }

  /** Whether an entry is worth making the loop's gate for. */
  boolean deservesGate(long span, boolean hasDeviceData) {
    return !isBroken && (hasDeviceData || span >= firstLeastSpan);
  }

  /** Null means that no gate could be made, so that none is asked for again. */
  void follow(@Nullable Gate made) {
    gate = made;
    isBroken = made == null;
    publish();
  }

  /** Passes over entries of about this span until the timer ends the back-off. */
  void ignore(long span, BackOffTimer timer) {
    ignoredSpan = span > Gate.NEVER / 4 ? Gate.NEVER : 2 * span + 1;
    publishAndTime(timer);
  }

  /**
   * Whether an entry without a context is worth a walk of the stack to find its rule. If the last
   * such entry has only just begun, it was too short for that, and so are all of about its span.
   */
  boolean affordsStackWalk(long span, long now, BackOffTimer timer) {
    if (now - walkedAt < SHORTEST_WALKED_NANOS && walkedSpan >= ignoredSpan) {
      ignore(walkedSpan, timer);
    }
    if (span < ignoredSpan) {
      return false;
    }
    walkedAt = now;
    walkedSpan = span;
    return true;
  }

  /** Passes over all entries for as long as a {@link StreamCover} asks for it. */
  void cover(boolean covers) {
    isCovered = covers;
    publish();
  }

  boolean isCovered() {
    return isCovered;
  }

  void publishAndTime(BackOffTimer timer) {
    Gate known = gate;
    boolean backedOff = ignoredSpan > 0 || inner.isIdle() || (known != null && known.isBackedOff());
    if (!backedOff || timer.start(this)) {
      publish();
    }
  }

  void publish() {
    Gate known = gate;
    long least = isBroken ? Gate.NEVER : known == null ? firstLeastSpan : known.leastSpan();
    // A loop is also opened for the sake of its inner loops. Without a context, that happens only
    // once it has been long enough to get a gate itself.
    long forInner = !inner.needsTiming() ? Gate.NEVER : known == null ? firstLeastSpan : 0;
    long ignored = isCovered ? Gate.NEVER : ignoredSpan;
    Thresholds.set(
        slot, Math.max(Math.min(least, forInner), ignored), inner.mayReachGate() ? 0 : least);
  }

  @Override
  void expire() {
    Gate known = gate;
    if (known != null) {
      known.reconsider();
    }
    ignoredSpan = 0;
    inner.endBackOff();
    publish();
  }
}
