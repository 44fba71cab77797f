package dev.updraft.residency.coherence;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.PlainDownloads;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Downloads arrays from one device while the Java heap is full. Whatever would take heap is put off
 * until {@link #catchUp}: giving their memory back to the pool, and writing to the log.
 */
public final class FullHeapEviction {
  /** Just over half a region of G1, which then frees the whole region. */
  private static final int SPARE_BYTES =
      (int) Math.max(512 << 10, Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 2048)) + 64;

  private static final String WHY = "the heap or the stack was nearly full";

  private final CommandStream stream;
  private final MemoryManager memory;
  private final Log log;
  private final AtomicReference<@Nullable PlainDownloads> downloads = new AtomicReference<>();

  /**
   * Dropped before a download, for the JVM's own sake. To compile a method that has become hot, it
   * first makes the strings of the method's class, and each attempt that fails costs a collection.
   */
  private volatile byte @Nullable [] spare;

  private volatile boolean isBehind;
  private String unloggedSite = "";
  private long unloggedBytes;
  private long unloggedNanos;

  FullHeapEviction(CommandStream stream, MemoryManager memory, Log log) {
    this.stream = stream;
    this.memory = memory;
    this.log = log;
  }

  /** Takes what a later eviction needs. This must come before a kernel writes to a buffer. */
  public void prepare(Device.Buffer any) {
    if (downloads.get() == null) {
      downloads.compareAndSet(null, new PlainDownloads(stream, any));
    }
    if (spare == null) {
      spare = new byte[SPARE_BYTES];
    }
  }

  /** Waits for queued kernels, and for the copies of a download that an error has cut short. */
  void awaitQueue() {
    if (downloads.get() != null) {
      try {
        stream.drain();
      } catch (DeviceException e) {
        // The download of any data that this has cost will report it.
        return;
      }
    }
  }

  /** Downloads all that the host lacks of an array, whose lock the caller holds. */
  void download(MappedArray mapped, String site) {
    spare = null;
    mapped.validity().endJournal();
    long start = System.nanoTime();
    try {
      stream.requireIntact();
      long bytes = Objects.requireNonNull(downloads.get()).download(mapped);
      count(site, bytes, System.nanoTime() - start);
    } catch (DeviceException e) {
      throw new DeviceLostError(List.of(mapped.name()), String.valueOf(e.getMessage()));
    }
  }

  /** Makes the host's copy of an array the only one, once it is current. */
  static void forgetCopies(MappedArray mapped, String site) {
    if (!mapped.validity().valid().isEmpty()) {
      mapped.history().lostCopy(site, WHY);
    }
    mapped.validity().forgetCopies();
  }

  /** Notes that an array has left its table with its memory. */
  void releaseLater() {
    isBehind = true;
  }

  /** Does what was put off. The heap must have room. */
  void catchUp() {
    if (!isBehind) {
      return;
    }
    isBehind = false;
    String site = logDownloads();
    for (MappedArray mapped : memory.allocated()) {
      if (mapped.isRemoved() && mapped.tryLock()) {
        try {
          memory.release(mapped, site, false);
        } finally {
          mapped.unlock();
        }
      } else if (mapped.isRemoved()) {
        isBehind = true;
      }
    }
  }

  private synchronized void count(String site, long bytes, long nanos) {
    unloggedSite = site;
    unloggedBytes += bytes;
    unloggedNanos += nanos;
    isBehind = true;
  }

  private synchronized String logDownloads() {
    if (unloggedBytes > 0) {
      log.download(unloggedSite, "all arrays", 0, "", unloggedBytes, unloggedNanos, WHY);
      unloggedBytes = 0;
      unloggedNanos = 0;
    }
    return unloggedSite;
  }
}
