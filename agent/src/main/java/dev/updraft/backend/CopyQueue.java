package dev.updraft.backend;

/** An in-order queue of copies between pinned memory and a device. */
public interface CopyQueue {
  /** Queues a copy of the first {@code bytes} of {@code from}. */
  Device.Pending write(Device.Pinned from, Device.Buffer to, long offset, int bytes);

  /** Queues a copy into the first {@code bytes} of {@code to}. */
  Device.Pending read(Device.Buffer from, long offset, Device.Pinned to, int bytes);
}
