package dev.updraft.residency.scope;

import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.Promise;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes sections current on one side, and logs what it moved and why. Runs under the lock. */
final class Coherence {
  /** The site of the last kernel, if nothing has waited for it since. */
  @Nullable String running;

  private final MemoryManager memoryManager;
  private final Log log;
  private boolean warned;

  Coherence(MemoryManager memoryManager, Log log) {
    this.memoryManager = memoryManager;
    this.log = log;
  }

  /** Makes a section within the window current on the device, for a loop that reads it. */
  void present(MappedArray mapped, IndexSet section, String site) {
    IndexSet sent = send(mapped, section, site, null);
    if (log.recording() && sent.size() < section.size()) {
      IndexSet saved = section.subtract(sent);
      log.present(site, mapped.name, mapped.describe(saved), saved.size() * mapped.element.bytes());
    }
  }

  /**
   * Makes a mirror's sets ranges again, as the cost of each launch grows with their pieces. The
   * gaps are uploaded, and which elements the host lacks is left to the mask.
   */
  void defragment(MappedArray mapped, String site) {
    memoryManager.returns().settle();
    String why = "loops had used it in too many pieces to follow";
    try {
      memoryManager.allocateMask(mapped, site);
    } catch (MemoryManager.OutOfDeviceMemory e) {
      fetch(mapped, mapped.all(), site, why);
      mapped.history.lostCopy(site, why);
      mapped.forgetCopies();
      return;
    }
    IndexSet range = IndexSets.hull(mapped.valid, mapped.marked);
    send(mapped, range, site, why);
    mapped.uniform = mapped.uniform.subtract(range);
    if (mapped.uniform.complexity() > 2) {
      mapped.uniform = IndexSet.EMPTY;
    }
    IndexSet owed = IndexSets.hull(mapped.dirty, mapped.marked);
    Packer packer = memoryManager.bus().packer();
    long origin = mapped.window.first();
    packer.fill(mapped.maskBuffer(), origin, 1, owed.subtract(mapped.marked), 0);
    packer.fill(mapped.maskBuffer(), origin, 1, mapped.dirty, 1);
    mapped.marked = owed;
    mapped.dirty = IndexSet.EMPTY;
  }

  /** Returns what had to travel. */
  private IndexSet send(MappedArray mapped, IndexSet section, String site, @Nullable String why) {
    requireIntact(mapped);
    IndexSet missing = section.subtract(mapped.valid);
    if (!missing.isEmpty()) {
      fetch(mapped, missing, site, "a loop reads it after another stored to only some elements");
      missing = missing.subtract(synthesize(mapped, missing));
    }
    if (missing.isEmpty()) {
      return missing;
    }
    long start = System.nanoTime();
    // Chunks that go home early have the lane to themselves.
    boolean overlaps = running != null && !memoryManager.returns().isOpen();
    long bytes =
        memoryManager.bus().upload(mapped, missing, overlaps ? memoryManager.doubleBuffer() : null);
    mapped.valid = mapped.valid.union(missing);
    mapped.uploads = mapped.uploads + 1;
    if (log.recording()) {
      long nanos = System.nanoTime() - start;
      TransferHistory history = mapped.history;
      log.upload(
          site,
          mapped.name,
          history.id,
          mapped.describe(missing),
          bytes,
          nanos,
          why == null ? history.whyUpload() : why);
    }
    return missing;
  }

  /** Lets the device make those elements itself whose value is known, and returns them. */
  IndexSet synthesize(MappedArray mapped, IndexSet missing) {
    IndexSet known = missing.intersect(mapped.uniform);
    long bits = mapped.uniformBits;
    DataLifetime lifetime = mapped.lifetime;
    if (known.isEmpty()
        && !missing.isEmpty()
        && lifetime != null
        && lifetime.lasting == Promise.CREATE
        && StagingView.isBlank(mapped, missing)) {
      known = missing;
      bits = 0;
    }
    if (!known.isEmpty()) {
      long origin = mapped.window.first();
      memoryManager
          .bus()
          .packer()
          .fill(mapped.buffer(), origin, mapped.element.bytes(), known, bits);
      mapped.valid = mapped.valid.union(known);
    }
    return known;
  }

  /** Makes a section current on the host, or throws a DeviceException and still owes it. */
  void fetch(MappedArray mapped, IndexSet section, String site, String why) {
    if (!mapped.isStaleOnHost() || !mapped.isStaleOnHost(section)) {
      return;
    }
    memoryManager.returns().settle();
    IndexSet dirty = mapped.dirty.intersect(section);
    IndexSet marked = mapped.marked.intersect(section);
    if (dirty.isEmpty() && marked.isEmpty()) {
      return;
    }
    requireIntact(mapped);
    long begun = System.nanoTime();
    // A download would wait anyway, but the log would blame the kernels' time on it.
    long waited = log.recording() ? awaitKernels() : 0;
    running = null;
    long start = System.nanoTime();
    long bytes = download(mapped, dirty, false) + download(mapped, marked, true);
    if (2 * dirty.size() > mapped.dirty.size()) {
      memoryManager.returns().wentHome(mapped, System.nanoTime() - start + waited);
    }
    arrived(mapped, dirty.union(marked), site, bytes, System.nanoTime() - start, why);
    mapped.presentTable.addDownloadNanos(System.nanoTime() - begun);
  }

  /** Notes that the host has a section which it lacked. */
  void arrived(
      MappedArray mapped, IndexSet section, String site, long bytes, long nanos, String why) {
    if (mapped.presentTable != memoryManager.shared && !memoryManager.shared.isEmpty()) {
      outdateKeptCopies(mapped, section);
    }
    mapped.dirty = mapped.dirty.subtract(section);
    mapped.marked = mapped.marked.subtract(section);
    if (log.recording()) {
      log.download(
          site, mapped.name, mapped.history.id, mapped.describe(section), bytes, nanos, why);
    }
  }

  /** Makes a section current on the host, for a program that cannot go on without it. */
  void updateHost(MappedArray mapped, IndexSet section, String site, String why) {
    try {
      fetch(mapped, section, site, why);
    } catch (DeviceException e) {
      throw new DeviceLostError(List.of(mapped.name), String.valueOf(e.getMessage()));
    }
  }

  /** Brings all of a mirror home, even if the heap or the stack runs out on the way. */
  void updateHost(MappedArray mapped, String site, String why) {
    try {
      updateHost(mapped, mapped.all(), site, why);
    } catch (VirtualMachineError | LinkageError e) {
      memoryManager.eviction.awaitQueue();
      memoryManager.eviction.evacuate(mapped, site);
    }
  }

  /** Brings home all that can come, and then names all that could not. */
  void updateHost(List<MappedArray> mirrors, String site, String why) {
    List<String> lost = new ArrayList<>();
    String cause = "";
    for (MappedArray mapped : mirrors) {
      try {
        fetch(mapped, mapped.all(), site, why);
      } catch (DeviceException e) {
        lost.add(mapped.name);
        cause = String.valueOf(e.getMessage());
      }
    }
    if (!lost.isEmpty()) {
      throw new DeviceLostError(lost, cause);
    }
  }

  /** Tells the user of the first failure. Those that follow from it would only be noise. */
  void warn(DeviceException failure) {
    if (!warned) {
      warned = true;
      log.warn(failure.warning("a loop"));
    }
  }

  /** Waits until the queued kernels have run, and returns how long that took. */
  long awaitKernels() {
    String site = running;
    running = null;
    if (site == null || !memoryManager.isConnected()) {
      return 0;
    }
    long start = System.nanoTime();
    try {
      memoryManager.bus().confirm();
    } catch (DeviceException e) {
      warn(e);
    }
    long nanos = System.nanoTime() - start;
    log.waited(site, nanos);
    return nanos;
  }

  private static void requireIntact(MappedArray mapped) {
    if (mapped.poison != null) {
      throw new DeviceException(mapped.poison);
    }
  }

  private long download(MappedArray mapped, IndexSet section, boolean masked) {
    if (section.isEmpty()) {
      return 0;
    }
    try {
      return memoryManager.bus().download(mapped, section, masked, false);
    } catch (DeviceException e) {
      // There is no other copy, so a second try is all that can save the program.
      warn(e);
      return memoryManager.bus().download(mapped, section, masked, true);
    }
  }

  /** Another thread may have begun to keep an array while this scope had a mirror of its own. */
  private void outdateKeptCopies(MappedArray mapped, IndexSet stored) {
    int end = (int) ((stored.end() - 1) / mapped.pitch);
    for (int position = (int) (stored.first() / mapped.pitch); position <= end; position++) {
      MappedRow row = mapped.rows[position];
      MappedRow kept = row == null ? null : memoryManager.shared.find(row.get());
      if (kept != null) {
        kept.mapped.forgetCopies();
      }
    }
  }
}
