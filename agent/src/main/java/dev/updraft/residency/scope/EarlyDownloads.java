package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.section.IndexSet;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings home what one chunk of a loop has written while the next is uploaded, so that the bus
 * works in both directions. The elements count as dirty until {@link #settle}, which must come
 * before their mirror changes in any other way than by another chunk. Runs under the lock, but for
 * the copies themselves.
 */
final class EarlyDownloads {
  private static final String WHY = "the host has needed this loop's results before any other loop";
  private static final int MOST_SITES = 4096;

  private record Copied(long bytes, long nanos) {}

  private record Return(
      MappedArray mapped, IndexSet section, String site, MonitorFuture<Copied> copy) {}

  private final MemoryManager memoryManager;
  private final SectionTransfers main;
  private final List<Return> underWay = new ArrayList<>();

  /** The sites whose last results went to the host, and not to another launch. */
  private final Map<String, OverlapTimes> homebound = new ConcurrentHashMap<>();

  private @Nullable Lane lane;
  private boolean open;

  /** A second way to the host, and the thread that takes it. */
  private record Lane(SectionTransfers bus, Device.Pinned signal, SerialExecutor thread) {}

  EarlyDownloads(MemoryManager memoryManager, SectionTransfers main) {
    this.memoryManager = memoryManager;
    this.main = main;
  }

  /** Null unless the site's last results went to the host. Needs no lock. */
  @Nullable OverlapTimes paceOf(String site) {
    return homebound.get(site);
  }

  /** Notes that the results which a mirror holds have gone to the host. */
  void wentHome(MappedArray mapped, long nanos) {
    String writer = mapped.writer;
    mapped.writer = null;
    if (writer != null && homebound.size() < MOST_SITES) {
      homebound.computeIfAbsent(writer, key -> new OverlapTimes()).add(nanos, false);
    }
  }

  /** Notes that another launch has come to a mirror before the host did. */
  void stayed(MappedArray mapped) {
    if (mapped.writer != null) {
      homebound.remove(mapped.writer);
      mapped.writer = null;
    }
  }

  /** Counts the time of a launch, or of all chunks of one. */
  void took(String site, long nanos, boolean withOverlap) {
    OverlapTimes overlapTimes = open ? null : homebound.get(site);
    if (overlapTimes != null) {
      overlapTimes.add(nanos, withOverlap);
    }
  }

  /** Runs launches whose results start for home at once. They have arrived when it returns. */
  void during(Runnable chunks) {
    open = true;
    try {
      chunks.run();
    } finally {
      open = false;
      settle();
    }
  }

  boolean isOpen() {
    return open;
  }

  /** Takes a section that the kernels queued so far write. It stays dirty if it cannot be taken. */
  void offer(MappedArray mapped, IndexSet section, String site) {
    if (section.isEmpty()
        || !SectionCopy.isDense(section)
        || mapped.lifetime != null
        || mapped.confined) {
      return;
    }
    try {
      Lane way = lane();
      // The queue is in order, so this tiny copy ends when the kernels have.
      Device.Pending kernels = main.device().read(mapped.buffer(), 0, way.signal(), 1);
      Supplier<Copied> copy =
          () -> {
            kernels.await();
            long start = System.nanoTime();
            long bytes = way.bus().download(mapped, section, false, true);
            return new Copied(bytes, System.nanoTime() - start);
          };
      underWay.add(
          new Return(mapped, section, site, MonitorFuture.supplyAsync(copy, way.thread())));
    } catch (DeviceException e) {
      memoryManager.coherence.warn(e);
    }
  }

  /** Before a launch may write a section. */
  void keepClear(MappedArray mapped, IndexSet section) {
    if (underWay.stream()
        .anyMatch(one -> one.mapped() == mapped && one.section().intersects(section))) {
      settle();
    }
  }

  /** Waits for all copies. What did not arrive is still dirty, and comes home as usual. */
  void settle() {
    if (underWay.isEmpty()) {
      return;
    }
    // No copy may be left running, whatever is thrown below.
    for (int i = 0; i < underWay.size(); i++) {
      underWay.get(i).copy().await(Long.MAX_VALUE);
    }
    List<Return> all = List.copyOf(underWay);
    underWay.clear();
    try {
      all.forEach(one -> one.copy().join());
      main.confirm();
      memoryManager.coherence.running = null;
    } catch (CompletionException | DeviceException e) {
      Throwable cause = e instanceof DeviceException ? e : e.getCause();
      memoryManager.coherence.warn(
          cause instanceof DeviceException failure
              ? failure
              : new DeviceException("a copy failed: " + cause, cause));
      return;
    }
    for (Return one : all) {
      Copied copied = one.copy().join();
      memoryManager.coherence.arrived(
          one.mapped(), one.section(), one.site(), copied.bytes(), copied.nanos(), WHY);
    }
  }

  void close() {
    if (lane != null) {
      lane.thread().close();
      lane.bus().close();
    }
  }

  private Lane lane() {
    if (lane == null) {
      lane =
          new Lane(
              main.lane(), main.device().pin(Long.BYTES), new SerialExecutor("updraft-returns"));
    }
    return lane;
  }
}
