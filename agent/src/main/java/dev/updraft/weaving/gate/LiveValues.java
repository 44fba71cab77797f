package dev.updraft.weaving.gate;

import org.jspecify.annotations.Nullable;

/**
 * A frame's local variables by slot, for one entry of a loop. Numbers are raw bits, as Kind encodes
 * them.
 */
public final class LiveValues {
  private final long[] bits;
  private final @Nullable Object[] references;

  public LiveValues(int slots) {
    this(new long[slots], new Object[slots]);
  }

  private LiveValues(long[] bits, @Nullable Object[] references) {
    this.bits = bits;
    this.references = references;
  }

  public int slots() {
    return bits.length;
  }

  public long bits(int slot) {
    return bits[slot];
  }

  public @Nullable Object reference(int slot) {
    return references[slot];
  }

  public void setBits(int slot, long value) {
    bits[slot] = value;
  }

  public void setReference(int slot, @Nullable Object value) {
    references[slot] = value;
  }

  public LiveValues copy() {
    return new LiveValues(bits.clone(), references.clone());
  }
}
