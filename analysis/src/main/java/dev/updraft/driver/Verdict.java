package dev.updraft.driver;

import dev.updraft.ir.Refusal;
import dev.updraft.plan.Plan;
import org.jspecify.annotations.Nullable;

/** The result of compiling a loop: a plan, or the reason why there is none. */
public sealed interface Verdict {
  /** The loop is offloaded wherever its values at entry allow. */
  record Planned(Plan plan) implements Verdict {}

  /**
   * The loop is not offloaded.
   *
   * @param inOrder a plan that runs it as one serial step, if it has no inner loops and only the
   *     order of its iterations is in the way
   * @param hasLayers whether it was lifted, and each iteration applies another matrix to the data
   */
  record Stays(Refusal why, @Nullable Plan inOrder, boolean hasLayers) implements Verdict {
    public Stays(Refusal why) {
      this(why, null, false);
    }
  }
}
