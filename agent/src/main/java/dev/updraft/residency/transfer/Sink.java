package dev.updraft.residency.transfer;

import java.nio.ByteBuffer;

/** Takes the bytes of a download. Several threads bring disjoint ranges at once, in any order. */
@FunctionalInterface
public interface Sink {
  /**
   * Takes all of {@code staging}, a buffer of the caller's own in native byte order, at position 0.
   *
   * @param from where the range starts within the download: a multiple of 8
   */
  void drain(ByteBuffer staging, long from);
}
