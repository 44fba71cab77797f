package dev.updraft.region;

import dev.updraft.weave.LiveValues;
import org.jspecify.annotations.Nullable;

/** The locals that woven code passes to the agent at a loop's header, and takes back afterwards. */
final class Visit {
  final RunningLoop loop;
  final long span;
  final LiveValues values;
  private final int[] slots;
  private int next;

  /** The ints and references arrive in the order of {@code slots}, in which -1 is padding. */
  Visit(RunningLoop loop, long span, int[] slots) {
    this.loop = loop;
    this.span = span;
    this.slots = slots;
    this.values = new LiveValues(loop.frame.method.slots);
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
