package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Ends the stay of mirrors on the device while the heap is full. Whatever would take heap is put
 * off: giving their memory back to the pool, and telling the log. Runs under the lock.
 */
final class Evacuation {
  private static final String WHY = "the heap or the stack was nearly full";

  /** Just over half a region of G1, which then frees the whole region. */
  private static final int SPARE_BYTES =
      (int) Math.max(512 << 10, Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 2048)) + 64;

  private final Warehouse warehouse;
  private @Nullable PlainDownloads downloads;

  /** The first of the ended mirrors that still have memory. */
  private @Nullable Mirror ended;

  /**
   * Let go before a download, for the JVM's own sake. To compile a method that has become hot, it
   * first makes the strings of the method's class, and each attempt that fails costs a collection.
   */
  private byte @Nullable [] spare;

  private String unloggedSite = "";
  private long unloggedBytes;
  private long unloggedNanos;

  Evacuation(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Must come before a kernel writes to a buffer. */
  void prepare(Device.Buffer any) {
    if (downloads == null) {
      downloads = new PlainDownloads(warehouse, any);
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
        warehouse.bus().device().finish();
        warehouse.courier.running = null;
      } catch (DeviceException e) {
        // The download of any data that this has cost will report it.
        return;
      }
    }
  }

  /** Makes the host's copy of a mirror current, and the only one. */
  void evacuate(Mirror mirror, String site) {
    if (mirror.owes()) {
      spare = null;
      long start = System.nanoTime();
      try {
        warehouse.bus().transfers().requireIntact();
        unloggedBytes += Objects.requireNonNull(downloads).download(mirror);
      } catch (DeviceException e) {
        throw new DeviceLostError(List.of(mirror.name), String.valueOf(e.getMessage()));
      }
      unloggedNanos += System.nanoTime() - start;
      unloggedSite = site;
    }
    if (!mirror.valid.isEmpty()) {
      mirror.biography.lostCopy(site, WHY);
    }
    mirror.forgetCopies();
  }

  /** Ends a mirror, with whatever the device has of it. */
  void end(Mirror mirror) {
    mirror.dirty = IndexSet.EMPTY;
    mirror.marked = IndexSet.EMPTY;
    mirror.shelf.remove(mirror);
    mirror.nextEnded = ended;
    ended = mirror;
  }

  /** Does what was put off. */
  void catchUp() {
    for (Mirror mirror = ended; mirror != null; mirror = ended) {
      ended = mirror.nextEnded;
      mirror.nextEnded = null;
      warehouse.release(mirror, unloggedSite, false);
    }
    if (unloggedBytes > 0) {
      warehouse.log.download(unloggedSite, "all arrays", "", unloggedBytes, unloggedNanos, WHY);
      unloggedBytes = 0;
      unloggedNanos = 0;
    }
  }
}
