package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.MonitorFuture;
import dev.updraft.section.IndexSet;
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
final class EarlyReturns {
  private static final String WHY = "the host has needed this loop's results before any other loop";
  private static final int MOST_SITES = 4096;

  private record Copied(long bytes, long nanos) {}

  private record Return(Mirror mirror, IndexSet section, String site, MonitorFuture<Copied> copy) {}

  private final Warehouse warehouse;
  private final Bus main;
  private final List<Return> underWay = new ArrayList<>();

  /** The sites whose last results went to the host, and not to another launch. */
  private final Map<String, Pace> homebound = new ConcurrentHashMap<>();

  private @Nullable Lane lane;
  private boolean open;

  /** A second way to the host, and the thread that takes it. */
  private record Lane(Bus bus, Device.Pinned signal, SerialExecutor thread) {}

  EarlyReturns(Warehouse warehouse, Bus main) {
    this.warehouse = warehouse;
    this.main = main;
  }

  /** Null unless the site's last results went to the host. Needs no lock. */
  @Nullable Pace paceOf(String site) {
    return homebound.get(site);
  }

  /** Notes that the results which a mirror holds have gone to the host. */
  void wentHome(Mirror mirror, long nanos) {
    String writer = mirror.writer;
    mirror.writer = null;
    if (writer != null && homebound.size() < MOST_SITES) {
      homebound.computeIfAbsent(writer, key -> new Pace()).add(nanos, false);
    }
  }

  /** Notes that another launch has come to a mirror before the host did. */
  void stayed(Mirror mirror) {
    if (mirror.writer != null) {
      homebound.remove(mirror.writer);
      mirror.writer = null;
    }
  }

  /** Counts the time of a launch, or of all chunks of one. */
  void took(String site, long nanos, boolean withOverlap) {
    Pace pace = open ? null : homebound.get(site);
    if (pace != null) {
      pace.add(nanos, withOverlap);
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
  void offer(Mirror mirror, IndexSet section, String site) {
    if (section.isEmpty() || !Leg.isDense(section) || mirror.pledge != null || mirror.confined) {
      return;
    }
    try {
      Lane way = lane();
      // The queue is in order, so this tiny copy ends when the kernels have.
      Device.Pending kernels = main.device().read(mirror.buffer(), 0, way.signal(), 1);
      Supplier<Copied> copy =
          () -> {
            kernels.await();
            long start = System.nanoTime();
            long bytes = way.bus().download(mirror, section, false, true);
            return new Copied(bytes, System.nanoTime() - start);
          };
      underWay.add(
          new Return(mirror, section, site, MonitorFuture.supplyAsync(copy, way.thread())));
    } catch (DeviceException e) {
      warehouse.courier.warn(e);
    }
  }

  /** Before a launch may write a section. */
  void keepClear(Mirror mirror, IndexSet section) {
    if (underWay.stream()
        .anyMatch(one -> one.mirror() == mirror && one.section().intersects(section))) {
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
      warehouse.courier.running = null;
    } catch (CompletionException | DeviceException e) {
      Throwable cause = e instanceof DeviceException ? e : e.getCause();
      warehouse.courier.warn(
          cause instanceof DeviceException failure
              ? failure
              : new DeviceException("a copy failed: " + cause, cause));
      return;
    }
    for (Return one : all) {
      Copied copied = one.copy().join();
      warehouse.courier.arrived(
          one.mirror(), one.section(), one.site(), copied.bytes(), copied.nanos(), WHY);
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
