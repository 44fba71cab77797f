package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Ends the stay of mirrors on the device while the heap is full. Whatever would take heap is put
 * off: giving their memory back to the pool, and telling the log. Runs under the lock.
 */
final class FullHeapEviction {
  private static final String WHY = "the heap or the stack was nearly full";

  /** Just over half a region of G1, which then frees the whole region. */
  private static final int SPARE_BYTES =
      (int) Math.max(512 << 10, Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 2048)) + 64;

  private final MemoryManager memoryManager;
  private @Nullable PlainDownloads downloads;

  /** The first of the ended mirrors that still have memory. */
  private @Nullable MappedArray ended;

  /**
   * Let go before a download, for the JVM's own sake. To compile a method that has become hot, it
   * first makes the strings of the method's class, and each attempt that fails costs a collection.
   */
  private byte @Nullable [] spare;

  private String unloggedSite = "";
  private long unloggedBytes;
  private long unloggedNanos;

  FullHeapEviction(MemoryManager memoryManager) {
    this.memoryManager = memoryManager;
  }

  /** Must come before a kernel writes to a buffer. */
  void prepare(Device.Buffer any) {
    if (downloads == null) {
      downloads = new PlainDownloads(memoryManager, any);
    }
    if (spare == null) {
      spare = new byte[SPARE_BYTES];
    }
  }

  void disconnect() {
    downloads = null;
    spare = null;
  }

  /** Waits for queued kernels, and for the copies of a download that an error has cut short. */
  void awaitQueue() {
    if (downloads != null) {
      try {
        memoryManager.bus().device().finish();
        memoryManager.coherence.running = null;
      } catch (DeviceException e) {
        // The download of any data that this has cost will report it.
        return;
      }
    }
  }

  /** Makes the host's copy of a mirror current, and the only one. */
  void evacuate(MappedArray mapped, String site) {
    if (mapped.isStaleOnHost()) {
      spare = null;
      long start = System.nanoTime();
      try {
        memoryManager.bus().transfers().requireIntact();
        unloggedBytes += Objects.requireNonNull(downloads).download(mapped);
      } catch (DeviceException e) {
        throw new DeviceLostError(List.of(mapped.name), String.valueOf(e.getMessage()));
      }
      unloggedNanos += System.nanoTime() - start;
      unloggedSite = site;
    }
    if (!mapped.valid.isEmpty()) {
      mapped.history.lostCopy(site, WHY);
    }
    mapped.forgetCopies();
  }

  /** Ends a mirror, with whatever the device has of it. */
  void end(MappedArray mapped) {
    mapped.dirty = IndexSet.EMPTY;
    mapped.marked = IndexSet.EMPTY;
    mapped.presentTable.remove(mapped);
    mapped.nextEnded = ended;
    ended = mapped;
  }

  /** Does what was put off. */
  void catchUp() {
    for (MappedArray mapped = ended; mapped != null; mapped = ended) {
      ended = mapped.nextEnded;
      mapped.nextEnded = null;
      memoryManager.release(mapped, unloggedSite, false);
    }
    if (unloggedBytes > 0) {
      memoryManager.log.download(
          unloggedSite, "all arrays", 0, "", unloggedBytes, unloggedNanos, WHY);
      unloggedBytes = 0;
      unloggedNanos = 0;
    }
  }
}
