package dev.updraft.weaving.gate;

import dev.updraft.config.Rule;
import dev.updraft.residency.Scope;

/** Decides, each time that a loop is reached, whether to run it in the original's place. */
public interface Gate {
  /** From {@link #enter}: the original loop is to go on from the values as they are now. */
  int DECLINED = -1;

  /**
   * As {@link #DECLINED}, and {@link #verified} is to be called. Only under {@code verify: true}.
   */
  int VERIFY = -2;

  /** The span of a loop whose exit test gives no estimate. It is greater than any other span. */
  long UNKNOWN_SPAN = Long.MAX_VALUE - 1;

  /** The {@link #leastSpan} of a gate that wants no entry. */
  long NEVER = Long.MAX_VALUE;

  /**
   * Whether an entry is worth a visit. It must take a few nanoseconds.
   *
   * @param span the distance between the two sides of the loop's exit test, which is the number of
   *     iterations left if the stride is 1; or {@link #UNKNOWN_SPAN}
   * @param holding whether the region has data on a device, which even a short loop may best run on
   */
  boolean wants(long span, boolean holding);

  /** The span below which woven code need not call the agent at all, until this changes. */
  default long leastSpan() {
    return 0;
  }

  /**
   * Whether the gate has raised its {@link #leastSpan}, and would lower it at a {@link
   * #reconsider}.
   */
  default boolean isBackedOff() {
    return false;
  }

  /** Some time has passed, so entries that were too short may have become longer. */
  default void reconsider() {}

  /**
   * Starts each visit, and says whether {@link #enter} is to follow. It may be called with little
   * stack, and so initialises no class.
   */
  default boolean observe(LoopEntry entry) {
    return true;
  }

  /**
   * Runs the rest of the loop, or declines. A gate that declines may have run some iterations, and
   * has then stored the locals with which the next one starts.
   *
   * @param values the live-ins, and afterwards the outs of the exit taken
   * @param rule of the innermost marked method that the thread is in
   * @return the index of the exit taken, {@link #DECLINED} or {@link #VERIFY}
   */
  int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope);

  /**
   * The original loop has ended an entry to which the gate attached something, and not by an
   * exception.
   */
  default void ended(LoopEntry entry) {}

  /** The original loop has ended after {@link #VERIFY}, by this exit and with these outs. */
  default void verified(LoopEntry entry, int exit, LiveValues outs) {}
}
