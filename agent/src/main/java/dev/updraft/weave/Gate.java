package dev.updraft.weave;

import dev.updraft.config.Rule;
import dev.updraft.residency.Scope;

/** Decides, each time that a loop is reached, whether to run it in the original's place. */
public interface Gate {
  /** From {@link #enter}: the arrays are as they were, and the original loop is to run. */
  int DECLINED = -1;

  /** As {@link #DECLINED}, and {@link #left} is to be called. Only under {@code verify: true}. */
  int VERIFY = -2;

  /** As {@link #DECLINED}, and the gate is to be asked again after the loop's first iteration. */
  int AFTER_ONE = -3;

  /** The span of a loop whose exit test gives no estimate. */
  long UNKNOWN_SPAN = -1;

  /**
   * Whether {@link #enter} is worth calling. This is on the path of every small loop, so it must
   * take a few nanoseconds and allocate nothing.
   *
   * @param span the distance between the two sides of the loop's exit test as the loop starts,
   *     which is the trip count if the stride is 1; or {@link #UNKNOWN_SPAN}
   */
  boolean wants(long span);

  /** Whether no later entry will be taken, so that enclosing loops can run without their gates. */
  default boolean isShut() {
    return false;
  }

  /**
   * Runs the loop or declines.
   *
   * @param values the live-ins, and afterwards the outs of the exit taken
   * @param rule of the innermost marked method that the thread is in
   * @return the index of the exit taken, {@link #DECLINED}, {@link #VERIFY} or {@link #AFTER_ONE}
   */
  int enter(LiveValues values, Rule rule, Scope scope);

  /**
   * The original loop has ended after {@link #VERIFY}, and not by an exception.
   *
   * @param values the object that {@link #enter} was given, now with the outs of the exit
   */
  default void left(int exit, LiveValues values) {}
}
