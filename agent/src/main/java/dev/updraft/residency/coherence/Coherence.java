package dev.updraft.residency.coherence;

import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.Promise;
import dev.updraft.residency.directory.DataLifetime;
import dev.updraft.residency.directory.Journal;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.residency.directory.TransferHistory;
import dev.updraft.residency.directory.Validity;
import dev.updraft.residency.memory.DeviceStorage;
import dev.updraft.residency.overlap.OverlapPolicy;
import dev.updraft.residency.overlap.OverlappedCopies;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.SectionTransfers;
import dev.updraft.section.IndexSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes sections current on the host or on one device, and logs what it moved and why. The caller
 * holds the lock of the array concerned.
 */
public final class Coherence {
  private final PresentTable shared;
  private final CommandStream stream;
  private final SectionTransfers sections;
  private final OverlappedCopies overlap;
  private final OverlapPolicy policy;
  private final Log log;
  private final Consumer<DeviceException> failures;

  Coherence(
      PresentTable shared,
      SectionTransfers sections,
      OverlappedCopies overlap,
      OverlapPolicy policy,
      Log log,
      Consumer<DeviceException> failures) {
    this.shared = shared;
    this.sections = sections;
    this.overlap = overlap;
    this.policy = policy;
    this.log = log;
    this.failures = failures;
    stream = sections.transfers().stream();
  }

  /** Makes a section that has device memory current there, for a loop that reads it. */
  public void updateDevice(
      MappedArray mapped, IndexSet section, String site, SectionTransfers.@Nullable Bypass bypass) {
    IndexSet sent = send(mapped, section, site, null, bypass);
    if (log.recording() && sent.size() < section.size()) {
      IndexSet saved = section.subtract(sent);
      log.present(
          site, mapped.name(), mapped.describe(saved), saved.size() * mapped.element().bytes());
    }
  }

  /**
   * Turns the sets of an array that has a mask into ranges again, as the cost of each launch grows
   * with their pieces. The gaps are uploaded, and the mask says which elements the host lacks.
   */
  public void defragment(MappedArray mapped, String site, String why) {
    awaitDownloads(mapped);
    Validity validity = mapped.validity();
    IndexSet range = IndexSets.hull(validity.valid(), validity.marked());
    send(mapped, range, site, why, null);
    IndexSet stale = IndexSets.hull(validity.dirty(), validity.marked());
    DeviceStorage storage = mapped.storage();
    sections.fill(storage.maskBuffer(), storage.origin(), 1, stale.subtract(validity.marked()), 0);
    sections.fill(storage.maskBuffer(), storage.origin(), 1, validity.dirty(), 1);
    validity.defragmented(range, stale);
  }

  /** Has the device fill in those missing elements whose value is known, and returns them. */
  public IndexSet fillKnown(MappedArray mapped, IndexSet missing) {
    Validity validity = mapped.validity();
    IndexSet known = missing.intersect(validity.uniform());
    long bits = validity.uniformBits();
    DataLifetime lifetime = mapped.lifetime();
    if (known.isEmpty()
        && !missing.isEmpty()
        && lifetime != null
        && lifetime.lasting() == Promise.CREATE
        && SectionTransfers.isZeroOnHost(mapped, missing)) {
      known = missing;
      bits = 0;
    }
    if (!known.isEmpty()) {
      DeviceStorage storage = mapped.storage();
      sections.fill(storage.buffer(), storage.origin(), mapped.element().bytes(), known, bits);
      validity.filledOnDevice(known);
    }
    return known;
  }

  /** Makes a section current on the host, or throws a DeviceException and leaves it stale. */
  public void fetch(MappedArray mapped, IndexSet section, String site, String why) {
    Validity validity = mapped.validity();
    if (!validity.isStaleOnHost() || !validity.isStaleOnHost(section)) {
      return;
    }
    awaitDownloads(mapped);
    IndexSet dirty = validity.dirty().intersect(section);
    IndexSet marked = validity.marked().intersect(section);
    if (dirty.isEmpty() && marked.isEmpty()) {
      return;
    }
    validity.requireIntact();
    long begun = System.nanoTime();
    // A download would wait anyway, but the log would count the kernels' time as its own.
    long waited = log.recording() ? await(stream.running()) : 0;
    log.beginTransfer();
    long start = System.nanoTime();
    long bytes = download(mapped, dirty, false);
    // A replay leaves nothing stale.
    bytes += validity.isStaleOnHost() ? download(mapped, marked, true) : 0;
    if (!validity.isStaleOnHost()) {
      return;
    }
    String writer = 2 * dirty.size() > validity.dirty().size() ? mapped.replaceWriter(null) : null;
    if (writer != null) {
      policy.wentToHost(writer, System.nanoTime() - start + waited);
    }
    arrived(mapped, dirty.union(marked), site, bytes, System.nanoTime() - start, why);
    mapped.addDownloadNanos(System.nanoTime() - begun);
  }

  /**
   * Waits for the downloads of an array that were started early, and records those that arrived.
   */
  public void awaitDownloads(MappedArray mapped) {
    for (OverlappedCopies.Arrival one : overlap.awaitDownloads(mapped)) {
      arrived(
          mapped,
          one.section(),
          one.site(),
          one.bytes(),
          one.nanos(),
          "the host has needed this loop's results before any other loop");
    }
  }

  /** Waits for the kernels up to an event, logs the wait, and returns its length. Needs no lock. */
  public long await(CommandStream.@Nullable Event kernels) {
    if (kernels == null || kernels.isComplete()) {
      return 0;
    }
    long start = System.nanoTime();
    try {
      kernels.await();
    } catch (DeviceException e) {
      failures.accept(e);
    }
    long nanos = System.nanoTime() - start;
    log.waited(kernels.site(), nanos);
    return nanos;
  }

  /** Returns the part of the section that had to travel. */
  private IndexSet send(
      MappedArray mapped,
      IndexSet section,
      String site,
      @Nullable String why,
      SectionTransfers.@Nullable Bypass bypass) {
    mapped.validity().requireIntact();
    IndexSet missing = section.subtract(mapped.validity().valid());
    if (!missing.isEmpty()) {
      fetch(mapped, missing, site, "a loop reads it after another stored to only some elements");
      missing = missing.subtract(fillKnown(mapped, missing));
    }
    if (missing.isEmpty()) {
      return missing;
    }
    log.beginTransfer();
    long start = System.nanoTime();
    long bytes = sections.upload(mapped, missing, bypass);
    mapped.validity().uploaded(missing);
    if (log.recording()) {
      long nanos = System.nanoTime() - start;
      TransferHistory history = mapped.history();
      log.upload(
          site,
          mapped.name(),
          history.id(),
          mapped.describe(missing),
          bytes,
          nanos,
          why == null ? history.whyUpload() : why);
    }
    return missing;
  }

  /**
   * The array's journal stays open until the first bytes have arrived, which confirms the device's
   * work. If they do not, the journal is replayed instead.
   */
  private long download(MappedArray mapped, IndexSet section, boolean masked) {
    if (section.isEmpty()) {
      return 0;
    }
    try {
      return sections.download(mapped, section, masked, false);
    } catch (DeviceException e) {
      failures.accept(e);
      Journal journal = mapped.validity().journal();
      if (journal != null && journal.replay()) {
        return 0;
      }
      // There is no other copy, so a second try is all that can save the program.
      return sections.download(mapped, section, masked, true);
    }
  }

  private void arrived(
      MappedArray mapped, IndexSet section, String site, long bytes, long nanos, String why) {
    if (mapped.lifetime() == null && keepsAny()) {
      outdateKeptCopies(mapped, section);
    }
    mapped.validity().downloaded(section);
    if (log.recording()) {
      log.download(
          site, mapped.name(), mapped.history().id(), mapped.describe(section), bytes, nanos, why);
    }
  }

  /**
   * The monitor ensures that a thread which maps an array later uploads what this one has stored.
   */
  private boolean keepsAny() {
    synchronized (shared) {
      return !shared.isEmpty();
    }
  }

  /**
   * Another thread may have begun to keep an array while this scope had an entry of its own for it.
   */
  private void outdateKeptCopies(MappedArray mapped, IndexSet stored) {
    int end = (int) ((stored.end() - 1) / mapped.pitch());
    for (int position = (int) (stored.first() / mapped.pitch()); position <= end; position++) {
      MappedArray.Row row = mapped.row(position);
      MappedArray.Row kept = row == null ? null : shared.find(row.get());
      if (kept != null) {
        kept.mapped().outdateCopies();
      }
    }
  }
}
