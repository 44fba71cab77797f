package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.LiveValues;
import org.jspecify.annotations.Nullable;

/** The locals that woven code passes to the agent at a loop's header, and takes back afterwards. */
final class Visit {
  final RunningLoop loop;
  final LiveValues values;

  /** Whether the gate is to try to run the loop. */
  boolean attempts;

  boolean needsReferences;
  private boolean needsSmallArrays;
  boolean keepsContext;

  private final LoopForm.Arguments arguments;
  private int next;

  Visit(RunningLoop loop, LoopForm.Arguments arguments) {
    this.loop = loop;
    this.arguments = arguments;
    this.values = new LiveValues(loop.frame.method.slots);
  }

  Visit start(boolean attempt, boolean references, boolean smallArrays) {
    attempts = attempt;
    needsReferences = references;
    needsSmallArrays = smallArrays;
    next = 0;
    for (int i = 0; references && !smallArrays && i < arguments.standIns().size(); i++) {
      values.setReference(
          arguments.slots()[arguments.firstSmallArray() + i], arguments.standIns().get(i));
    }
    return this;
  }

  boolean hasStandIns() {
    return !needsSmallArrays && !arguments.standIns().isEmpty();
  }

  /**
   * Drops the references to the program's objects, which would otherwise live longer than they do
   * without the agent.
   */
  void clear() {
    for (int slot : arguments.slots()) {
      if (slot >= 0) {
        values.setReference(slot, null);
      }
    }
  }

  Visit add(int value) {
    int slot = arguments.slots()[next++];
    if (slot >= 0) {
      values.setBits(slot, value);
    }
    return this;
  }

  Visit add(@Nullable Object reference) {
    int slot = arguments.slots()[next++];
    if (slot >= 0) {
      values.setReference(slot, reference);
    }
    return this;
  }
}
