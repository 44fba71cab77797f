package dev.updraft.residency.guard;

/** What the host is about to do, as far as it concerns the data of a scope. */
public enum HostAccess {
  READ_ELEMENT,
  WRITE_ELEMENT,
  READ_ARRAY,
  WRITE_ARRAY,
  READ_ANY,
  WRITE_ANY,
  /** Stores to any array that no promise keeps. */
  WRITE_OWN,
  /** Stores to the target if {@code create} keeps it, or without a target to all that it keeps. */
  WRITE_CREATED,

  /** Stores to a new array that no guard will report. */
  WRITE_UNSEEN,
  UPDATE_HOST,
  UPDATE_DEVICE,
  AWAIT_KERNELS,
  /** Makes its stores visible to other threads, without coming to see any of theirs. */
  RELEASE,
  SYNC,
  CLOSE
}
