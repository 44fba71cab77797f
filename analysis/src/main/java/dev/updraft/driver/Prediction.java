package dev.updraft.driver;

import dev.updraft.bind.Variant;
import dev.updraft.ir.Refusal;
import dev.updraft.plan.Plan;

/**
 * What will become of a loop at run time, as far as that can be told without a run. It comes from
 * the same passes and the same proof as a run's verdict, with made-up sizes in the place of an
 * entry's.
 */
public sealed interface Prediction {
  /**
   * The plan passes the proof.
   *
   * @param forAllSizes false if it failed for some of the sizes that were tried
   */
  record Offloaded(Plan plan, Variant variant, boolean forAllSizes) implements Prediction {}

  /** The verdict depends on objects or numbers that only a run knows. */
  record Undecided(Refusal why) implements Prediction {}

  /** The loop stays on the JVM. */
  record Stays(Refusal why) implements Prediction {}
}
