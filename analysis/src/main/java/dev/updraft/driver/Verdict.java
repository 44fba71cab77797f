package dev.updraft.driver;

import dev.updraft.ir.Refusal;
import dev.updraft.plan.Plan;

/** The result of compiling a loop: a plan, or the reason why there is none. */
public sealed interface Verdict {
  /** The loop is offloaded wherever its values at entry allow. */
  record Planned(Plan plan) implements Verdict {}

  /** The loop stays as it is. */
  record Stays(Refusal why) implements Verdict {}
}
