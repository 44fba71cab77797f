package dev.updraft.residency;

import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes sections current on one side, and logs what it moved and why. Runs under the lock. */
final class Courier {
  /** The site of the last kernel, if nothing has waited for it since. */
  @Nullable String running;

  private final Warehouse warehouse;
  private final Log log;
  private boolean warned;

  Courier(Warehouse warehouse, Log log) {
    this.warehouse = warehouse;
    this.log = log;
  }

  /** Makes a section within the window current on the device, for a loop that reads it. */
  void present(Mirror mirror, IndexSet section, String site) {
    IndexSet sent = send(mirror, section, site, null);
    if (log.recording() && sent.size() < section.size()) {
      IndexSet saved = section.subtract(sent);
      log.present(site, mirror.name, mirror.describe(saved), saved.size() * mirror.element.bytes());
    }
  }

  /**
   * Makes a mirror's sets ranges again, as the cost of each launch grows with their pieces. The
   * gaps are uploaded, and which elements the host lacks is left to the mask.
   */
  void defragment(Mirror mirror, String site) {
    warehouse.returns().settle();
    String why = "loops had used it in too many pieces to follow";
    try {
      warehouse.stockMask(mirror, site);
    } catch (Warehouse.Full e) {
      fetch(mirror, mirror.all(), site, why);
      mirror.biography.lostCopy(site, why);
      mirror.forgetCopies();
      return;
    }
    IndexSet range = Sets.hull(mirror.valid, mirror.marked);
    send(mirror, range, site, why);
    mirror.uniform = mirror.uniform.subtract(range);
    if (mirror.uniform.complexity() > 2) {
      mirror.uniform = IndexSet.EMPTY;
    }
    IndexSet owed = Sets.hull(mirror.dirty, mirror.marked);
    Packer packer = warehouse.bus().packer();
    long origin = mirror.window.first();
    packer.fill(mirror.maskBuffer(), origin, 1, owed.subtract(mirror.marked), 0);
    packer.fill(mirror.maskBuffer(), origin, 1, mirror.dirty, 1);
    mirror.marked = owed;
    mirror.dirty = IndexSet.EMPTY;
  }

  /** Returns what had to travel. */
  private IndexSet send(Mirror mirror, IndexSet section, String site, @Nullable String why) {
    requireIntact(mirror);
    IndexSet missing = section.subtract(mirror.valid);
    if (!missing.isEmpty()) {
      fetch(mirror, missing, site, "a loop reads it after another stored to only some elements");
      missing = missing.subtract(synthesize(mirror, missing));
    }
    if (missing.isEmpty()) {
      return missing;
    }
    long start = System.nanoTime();
    // Chunks that go home early have the lane to themselves.
    boolean overlaps = running != null && !warehouse.returns().isOpen();
    long bytes = warehouse.bus().upload(mirror, missing, overlaps ? warehouse.landing() : null);
    mirror.valid = mirror.valid.union(missing);
    mirror.uploads = mirror.uploads + 1;
    if (log.recording()) {
      long nanos = System.nanoTime() - start;
      Biography biography = mirror.biography;
      log.upload(
          site,
          mirror.name,
          biography.id,
          mirror.describe(missing),
          bytes,
          nanos,
          why == null ? biography.whyUpload() : why);
    }
    return missing;
  }

  /** Lets the device make those elements itself whose value is known, and returns them. */
  IndexSet synthesize(Mirror mirror, IndexSet missing) {
    IndexSet known = missing.intersect(mirror.uniform);
    long bits = mirror.uniformBits;
    Pledge pledge = mirror.pledge;
    if (known.isEmpty()
        && !missing.isEmpty()
        && pledge != null
        && pledge.lasting == Promise.CREATE
        && Stage.isBlank(mirror, missing)) {
      known = missing;
      bits = 0;
    }
    if (!known.isEmpty()) {
      long origin = mirror.window.first();
      warehouse.bus().packer().fill(mirror.buffer(), origin, mirror.element.bytes(), known, bits);
      mirror.valid = mirror.valid.union(known);
    }
    return known;
  }

  /** Makes a section current on the host, or throws a DeviceException and still owes it. */
  void fetch(Mirror mirror, IndexSet section, String site, String why) {
    if (!mirror.owes() || !mirror.owes(section)) {
      return;
    }
    warehouse.returns().settle();
    IndexSet dirty = mirror.dirty.intersect(section);
    IndexSet marked = mirror.marked.intersect(section);
    if (dirty.isEmpty() && marked.isEmpty()) {
      return;
    }
    requireIntact(mirror);
    long begun = System.nanoTime();
    // A download would wait anyway, but the log would blame the kernels' time on it.
    long waited = log.recording() ? awaitKernels() : 0;
    running = null;
    long start = System.nanoTime();
    long bytes = download(mirror, dirty, false) + download(mirror, marked, true);
    if (2 * dirty.size() > mirror.dirty.size()) {
      warehouse.returns().wentHome(mirror, System.nanoTime() - start + waited);
    }
    arrived(mirror, dirty.union(marked), site, bytes, System.nanoTime() - start, why);
    mirror.shelf.addDownloadNanos(System.nanoTime() - begun);
  }

  /** Notes that the host has a section which it lacked. */
  void arrived(Mirror mirror, IndexSet section, String site, long bytes, long nanos, String why) {
    if (mirror.shelf != warehouse.shared && !warehouse.shared.isEmpty()) {
      outdateKeptCopies(mirror, section);
    }
    mirror.dirty = mirror.dirty.subtract(section);
    mirror.marked = mirror.marked.subtract(section);
    if (log.recording()) {
      log.download(
          site, mirror.name, mirror.biography.id, mirror.describe(section), bytes, nanos, why);
    }
  }

  /** Makes a section current on the host, for a program that cannot go on without it. */
  void bringHome(Mirror mirror, IndexSet section, String site, String why) {
    try {
      fetch(mirror, section, site, why);
    } catch (DeviceException e) {
      throw new DeviceLostError(List.of(mirror.name), String.valueOf(e.getMessage()));
    }
  }

  /** Brings all of a mirror home, even if the heap or the stack runs out on the way. */
  void bringHome(Mirror mirror, String site, String why) {
    try {
      bringHome(mirror, mirror.all(), site, why);
    } catch (VirtualMachineError | LinkageError e) {
      warehouse.evacuation.awaitQueue();
      warehouse.evacuation.evacuate(mirror, site);
    }
  }

  /** Brings home all that can come, and then names all that could not. */
  void bringHome(List<Mirror> mirrors, String site, String why) {
    List<String> lost = new ArrayList<>();
    String cause = "";
    for (Mirror mirror : mirrors) {
      try {
        fetch(mirror, mirror.all(), site, why);
      } catch (DeviceException e) {
        lost.add(mirror.name);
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
    if (site == null || !warehouse.isConnected()) {
      return 0;
    }
    long start = System.nanoTime();
    try {
      warehouse.bus().confirm();
    } catch (DeviceException e) {
      warn(e);
    }
    long nanos = System.nanoTime() - start;
    log.waited(site, nanos);
    return nanos;
  }

  private static void requireIntact(Mirror mirror) {
    if (mirror.ruin != null) {
      throw new DeviceException(mirror.ruin);
    }
  }

  private long download(Mirror mirror, IndexSet section, boolean masked) {
    if (section.isEmpty()) {
      return 0;
    }
    try {
      return warehouse.bus().download(mirror, section, masked, false);
    } catch (DeviceException e) {
      // There is no other copy, so a second try is all that can save the program.
      warn(e);
      return warehouse.bus().download(mirror, section, masked, true);
    }
  }

  /** Another thread may have begun to keep an array while this scope had a mirror of its own. */
  private void outdateKeptCopies(Mirror mirror, IndexSet stored) {
    int end = (int) ((stored.end() - 1) / mirror.pitch);
    for (int position = (int) (stored.first() / mirror.pitch); position <= end; position++) {
      Row row = mirror.rows[position];
      Row kept = row == null ? null : warehouse.shared.find(row.get());
      if (kept != null) {
        kept.mirror.forgetCopies();
      }
    }
  }
}
