package dev.updraft.region;

import dev.updraft.weave.LiveValues;
import org.jspecify.annotations.Nullable;

/** The locals that woven code passes to the agent at a loop's header, and takes back afterwards. */
final class Visit {
  final RunningLoop loop;

  final LiveValues values;
  private final int[] slots;
  private int next;
  long span;
boolean keepsContext;

/** The ints and references arrive in the order of {@code slots}, in which -1 is padding. */
  Visit(RunningLoop loop, int[] slots) {
    this.loop = loop;
    this.slots = slots;
    this.values = new LiveValues(loop.frame.method.slots);
  }

  Visit start(long spanLeft) {
    span = spanLeft;
    next = 0;
    return this;
  }

  /** Lets go of the program's objects, which the frame itself may not keep alive. */
  void clear() {
    for (int slot : slots) {
      if (slot >= 0) {
        values.setReference(slot, null);
      }
    }
  }

  Visit add(int value) {
    int slot = slots[next++];
    if (slot >= 0) {
      values.setBits(slot, value);
    }
    return this;
  }

  Visit add(@Nullable Object reference) {
    int slot = slots[next++];
    if (slot >= 0) {
      values.setReference(slot, reference);
    }
    return this;
  }
}
