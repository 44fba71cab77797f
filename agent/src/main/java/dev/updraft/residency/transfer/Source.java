package dev.updraft.residency.transfer;

import java.nio.ByteBuffer;

/** The bytes of an upload. Several threads ask for disjoint ranges at once, in any order. */
@FunctionalInterface
public interface Source {
  /**
   * Fills all of {@code staging}, a buffer of the caller's own in native byte order, at position 0.
   *
   * @param from where the range starts within the upload: a multiple of 8
   */
  void fill(ByteBuffer staging, long from);
}
