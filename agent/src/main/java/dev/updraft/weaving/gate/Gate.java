package dev.updraft.weaving.gate;

import dev.updraft.config.Rule;
import dev.updraft.residency.scope.Scope;

/**
 * Decides, each time that a loop is reached, whether to offload it or to let the original loop run.
 */
public interface Gate {
  /**
   * A result of {@link #enter}: the original loop continues from the live values as they are now.
   */
  int DECLINED = -1;

  /**
   * A result of {@link #enter} under {@code verify: true}: the original loop runs as for {@link
   * #DECLINED}, and the caller then reports its results to {@link #verified}.
   */
  int VERIFY = -2;

  /** The span of a loop whose exit test gives no estimate. It is greater than any other span. */
  long UNKNOWN_SPAN = Long.MAX_VALUE - 1;

  /** The {@link #leastSpan} of a gate that is not interested in any entry of its loop. */
  long NEVER = Long.MAX_VALUE;

  /**
   * Whether an entry of the loop is worth a visit to the gate. It is asked often, so it must take
   * only a few nanoseconds.
   *
   * @param span the distance between the two sides of the loop's exit test, which is the number of
   *     iterations left if the stride is 1; or {@link #UNKNOWN_SPAN}
   * @param hasDeviceData whether the region has data on a device, where even a short loop may then
   *     run best
   */
  boolean wants(long span, boolean hasDeviceData);

  /** What the loops inside this one need to know. */
  default NestState state() {
    return NestState.OPEN;
  }

  /** How many nanoseconds an entry will probably take, or NaN if none like it has been timed. */
  default double expectedNanos(long span) {
    return Double.NaN;
  }

  /** The span below which woven code need not call the agent at all. It may change over time. */
  default long leastSpan() {
    return 0;
  }

  /**
   * Whether the gate has raised its {@link #leastSpan}, and {@link #reconsider} would lower it
   * again.
   */
  default boolean isBackedOff() {
    return false;
  }

  /**
   * Ends a back-off. Some time has passed, so entries that were too short may have become longer.
   */
  default void reconsider() {}

  /** The JDK is about to run a stream with a span that the gate did not want. */
  default void skipped(long span) {}

  /**
   * Starts each visit, and returns whether the caller should go on to {@link #enter}. It may be
   * called with little stack left, so it must not initialise a class.
   */
  default boolean observe(LoopEntry entry) {
    return true;
  }

  /**
   * Runs the rest of the loop, or declines. A gate that declines may have run some iterations, and
   * has then stored the locals with which the next iteration starts.
   *
   * @param values the live-ins on entry, and on return the live-outs of the exit taken
   * @param rule the rule of the innermost marked method that the thread is in
   * @return the index of the exit taken, {@link #DECLINED} or {@link #VERIFY}
   */
  int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope);

  /**
   * Called when the original loop ends without an exception, if the gate has attached state to the
   * entry.
   */
  default void ended(LoopEntry entry) {}

  /**
   * Says whether {@link #ended} is worth a poll in each remaining iteration. If not, the gate has
   * finished with the entry.
   */
  default boolean awaitsEnd(LoopEntry entry) {
    return true;
  }

  /** Called after {@link #VERIFY} with the exit that the original loop took and its live-outs. */
  default void verified(LoopEntry entry, int exit, LiveValues outs) {}
}
