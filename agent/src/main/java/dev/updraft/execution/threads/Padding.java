package dev.updraft.execution.threads;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the small objects that different workers store to out of each other's cache lines. One
 * thread allocates them all, so they would otherwise lie side by side.
 */
final class Padding {
  /** Processors fetch cache lines of 64 bytes in pairs. */
  static final int BYTES = 128;

  /** The JIT would leave out an array that nothing refers to. */
  private final List<byte[]> gaps = new ArrayList<>();

  /** Puts a gap between the object that this thread has just made and the next one. */
  void add() {
    gaps.add(new byte[BYTES]);
  }
}
