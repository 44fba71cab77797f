package dev.updraft.residency;

import org.jspecify.annotations.Nullable;

/**
 * The off-heap bytes that a direct buffer or a native segment shows.
 *
 * @param anchor what keeps the bytes allocated: an arena's session, or the buffer that owns them.
 *     Addresses are used again once they are free, so they mean nothing without it
 * @param mapping tells one mapping of a file from another; null for other memory
 * @param segment a segment over the bytes if their arena can be closed, and else null
 * @param owner the only thread that may use them, or null
 */
public record NativeSpan(
    long from,
    long to,
    Object anchor,
    @Nullable Object mapping,
    @Nullable Object segment,
    @Nullable Thread owner) {

  /** Two mappings may show one file, so that its bytes lie at two addresses. */
  public boolean mayOverlap(NativeSpan other) {
    return intersects(other.from, other.to)
        || (mapping != null && other.mapping != null && mapping != other.mapping);
  }

  public boolean intersects(long otherFrom, long otherTo) {
    return from < otherTo && otherFrom < to;
  }
}
