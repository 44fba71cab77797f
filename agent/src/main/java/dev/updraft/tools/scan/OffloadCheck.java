package dev.updraft.tools.scan;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Refusal;
import java.util.Optional;

/** Says which loops could be offloaded. */
public interface OffloadCheck {
  /** Why a loop stays on the JVM or is decided only at entry; empty if it can be offloaded. */
  Optional<Obstacle> obstacle(MethodFlow flow, NaturalLoop loop);

  /**
   * What stands in the way of a loop.
   *
   * @param certain false if a run, which knows the objects and the sizes, may find otherwise
   */
  record Obstacle(Refusal why, boolean certain) {}
}
