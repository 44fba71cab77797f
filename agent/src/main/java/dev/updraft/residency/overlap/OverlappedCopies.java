package dev.updraft.residency.overlap;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.residency.transfer.SectionTransfers;
import dev.updraft.residency.transfer.Source;
import dev.updraft.residency.transfer.Transfers;
import dev.updraft.section.IndexSet;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies that cross the bus on the device's copy queue while the main queue runs kernels. An
 * array's own buffer never leaves the main queue. The data passes through a spare buffer, which
 * events hand from one queue to the other:
 *
 * <pre>
 * upload:   copy queue: host to spare;  wait;  main queue: spare to array
 * download: main queue: array to spare; wait;  copy queue: spare to host
 * </pre>
 *
 * <p>A copy that cannot be overlapped, for whatever reason, is left to the main queue.
 */
public final class OverlappedCopies {
  /** A download that has reached the host. */
  public record Arrival(IndexSet section, String site, long bytes, long nanos) {}

  private record Download(
      MappedArray mapped,
      IndexSet section,
      String site,
      BufferPool.Block spare,
      MonitorFuture<Arrival> arrival) {}

  /** Less crosses the bus in about the time that the extra commands take. */
  private static final long LEAST_UPLOAD_BYTES = 4 << 20;

  private final CommandStream main;

  /**
   * Uses the main queue where the device has no other, which still frees the program's thread of
   * downloads.
   */
  private final Transfers beside;

  private final SpareBuffers spares;
  private final OverlapPolicy policy;
  private final Consumer<DeviceException> failures;
  private final AtomicLong launches = new AtomicLong();
  private final List<Download> underWay = new ArrayList<>();
  private volatile boolean hasDownloads;
  private volatile boolean failed;
  private @Nullable SerialExecutor downloader;

  /** {@code failures} is told of a failure, after which nothing is overlapped any more. */
  public OverlappedCopies(
      Transfers transfers,
      BufferPool pool,
      OverlapPolicy policy,
      Consumer<DeviceException> failures) {
    this.policy = policy;
    this.failures = failures;
    main = transfers.stream();
    beside = main.newCopyStream().map(transfers::on).orElse(transfers);
    spares = new SpareBuffers(main, pool);
  }

  /** Takes the large uploads of one launch, while an earlier kernel may still be running. */
  public SectionTransfers.Bypass uploadsOf(String site) {
    return new Uploads(site);
  }

  private final class Uploads implements SectionTransfers.Bypass {
    private final String site;
    private @Nullable OverlapTimes times;
    private long launch;

    Uploads(String site) {
      this.site = site;
    }

    @Override
    public boolean upload(Source source, Device.Buffer to, long offset, long bytes) {
      if (failed
          || bytes < LEAST_UPLOAD_BYTES
          || beside.stream() == main
          || main.running() == null) {
        return false;
      }
      if (times == null) {
        times = policy.startUploads(site, bytes);
        launch = launches.incrementAndGet();
      }
      try {
        boolean done = times.favoursOverlap() && throughSpare(source, to, offset, bytes);
        times.add(0, done);
        return done;
      } catch (DeviceException e) {
        giveUp(e);
        return false;
      }
    }

    private boolean throughSpare(Source source, Device.Buffer to, long offset, long bytes) {
      SpareBuffers.Spare spare = spares.take(bytes, launch);
      if (spare == null) {
        provide(bytes);
        return false;
      }
      Device.Buffer buffer = spare.block().buffer();
      useAndKeep(
          spare.block(),
          () -> {
            spare.fence().await();
            beside.uploadAndWait(source, buffer, 0, bytes);
            main.submit(new Command.Copy(buffer, 0, to, offset, bytes));
          });
      return true;
    }

    /**
     * Takes two buffers for later launches to use by turns. This launch cannot use them, since the
     * running kernel may still use that memory for its last owner.
     */
    private void provide(long bytes) {
      spares.releaseStale(launch, site);
      int count = spares.hasRoom(2 * bytes) ? 2 : 0;
      for (int i = 0; i < count; i++) {
        BufferPool.Block block = spares.allocate(bytes, site);
        if (block != null) {
          useAndKeep(block, () -> {});
        }
      }
    }

    private void useAndKeep(BufferPool.Block block, Runnable use) {
      boolean kept = false;
      try {
        use.run();
        spares.keep(block, launch);
        kept = true;
      } finally {
        if (!kept) {
          spares.release(block, false, site);
        }
      }
    }
  }

  /**
   * Starts to download a section that the kernels queued so far write. It stays dirty until {@link
   * #awaitDownloads} has returned it, which must come before the array changes in that section. The
   * caller holds the array's lock.
   */
  public void startDownload(MappedArray mapped, IndexSet section, String site) {
    if (failed || section.isEmpty() || !SectionTransfers.isDense(section)) {
      return;
    }
    int width = mapped.element().bytes();
    long bytes = (section.end() - section.first()) * width;
    BufferPool.Block spare = null;
    try {
      spare = spares.hasRoom(bytes) ? spares.allocate(bytes, site) : null;
      if (spare != null) {
        long offset = (section.first() - mapped.storage().origin()) * width;
        Device.Buffer buffer = spare.buffer();
        main.submit(new Command.Copy(mapped.storage().buffer(), offset, buffer, 0, bytes));
        CommandStream.Event fence = spares.fence(spare);
        Supplier<Arrival> copy =
            () -> {
              fence.await();
              long start = System.nanoTime();
              beside.download(buffer, 0, bytes, SectionTransfers.sinkOf(mapped, section));
              return new Arrival(section, site, bytes, System.nanoTime() - start);
            };
        start(mapped, section, site, spare, copy);
      }
    } catch (DeviceException e) {
      if (spare != null) {
        spares.release(spare, true, site);
      }
      giveUp(e);
    }
  }

  /** Whether a part of a section is on its way to the host. */
  public boolean isDownloading(MappedArray mapped, IndexSet section) {
    return hasDownloads
        && downloadsOf(mapped).stream().anyMatch(one -> one.section().intersects(section));
  }

  /** Waits for an array's downloads, and returns those that arrived. The caller holds its lock. */
  public List<Arrival> awaitDownloads(MappedArray mapped) {
    if (!hasDownloads) {
      return List.of();
    }
    List<Download> own = downloadsOf(mapped);
    // No copy may be left running, whatever is thrown below.
    for (int i = 0; i < own.size(); i++) {
      own.get(i).arrival().await(Long.MAX_VALUE);
    }
    synchronized (this) {
      underWay.removeIf(one -> one.mapped() == mapped);
      hasDownloads = !underWay.isEmpty();
    }
    List<Arrival> arrivals = new ArrayList<>();
    for (Download one : own) {
      try {
        arrivals.add(one.arrival().join());
        spares.release(one.spare(), true, one.site());
      } catch (CompletionException e) {
        spares.release(one.spare(), false, one.site());
        Throwable cause = e.getCause();
        giveUp(
            cause instanceof DeviceException failure
                ? failure
                : new DeviceException("a copy failed: " + cause, cause));
      }
    }
    return arrivals;
  }

  /** Gives the idle spare buffers back to the pool. */
  public void releaseSpares(String site) {
    try {
      spares.releaseAll(site);
    } catch (DeviceException e) {
      giveUp(e);
    }
  }

  /** Ends the thread that downloads. */
  public synchronized void close() {
    if (downloader != null) {
      downloader.close();
    }
  }

  private synchronized void start(
      MappedArray mapped,
      IndexSet section,
      String site,
      BufferPool.Block spare,
      Supplier<Arrival> copy) {
    if (downloader == null) {
      downloader = new SerialExecutor("updraft-downloads");
    }
    hasDownloads = true;
    underWay.add(
        new Download(mapped, section, site, spare, MonitorFuture.supplyAsync(copy, downloader)));
  }

  private synchronized List<Download> downloadsOf(MappedArray mapped) {
    return underWay.stream().filter(one -> one.mapped() == mapped).toList();
  }

  private void giveUp(DeviceException failure) {
    failed = true;
    failures.accept(failure);
  }
}
