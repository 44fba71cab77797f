package dev.updraft.residency.overlap;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Decides for each site, from measured times, whether its copies are overlapped. */
public final class OverlapPolicy {
  /** Below this in either direction, the launches of a loop's chunks cost more than they save. */
  public static final long LEAST_CHUNKED_BYTES = 32 << 20;

  private static final int MOST_SITES = 4096;

  private final LongSupplier clock;
  private final Map<String, OverlapTimes> uploads = new ConcurrentHashMap<>();

  /** Holds only the sites whose last results went to the host, and not to another launch. */
  private final Map<String, OverlapTimes> downloads = new ConcurrentHashMap<>();

  /** {@code clock} gives nanoseconds. */
  public OverlapPolicy(LongSupplier clock) {
    this.clock = clock;
  }

  /** Whether the host wanted a site's last results before any other loop did. */
  public boolean feedsHost(String site) {
    return downloads.containsKey(site);
  }

  /**
   * Whether a launch should run as chunks whose results are downloaded early. It starts a
   * measurement, so it is to be asked once for each launch.
   */
  public boolean favoursChunks(String site, long bytesUp, long bytesDown) {
    OverlapTimes times = downloads.get(site);
    if (times == null) {
      return false;
    }
    boolean isLarge = Math.min(bytesUp, bytesDown) >= LEAST_CHUNKED_BYTES;
    times.start(isLarge ? bytesUp + bytesDown : 0);
    return isLarge && times.favoursOverlap();
  }

  /** Counts the time of a launch, or of all its chunks. */
  public void launchTook(String site, long nanos, boolean inChunks) {
    OverlapTimes times = downloads.get(site);
    if (times != null) {
      times.add(nanos, inChunks);
    }
  }

  /** Notes that the host has downloaded the results of a site, and how long that took. */
  public void wentToHost(String site, long nanos) {
    timesOf(downloads, site).add(nanos, false);
  }

  /** Notes that another launch has used the results of a site before the host did. */
  public void stayedOnDevice(String site) {
    downloads.remove(site);
  }

  /**
   * Starts to time a launch whose uploads could be overlapped. They are not waited for, so the time
   * from one such launch of the site to the next is what shows their cost.
   */
  OverlapTimes startUploads(String site, long bytes) {
    OverlapTimes times = timesOf(uploads, site);
    times.lap(clock.getAsLong(), bytes);
    return times;
  }

  private static OverlapTimes timesOf(Map<String, OverlapTimes> sites, String site) {
    return sites.size() < MOST_SITES
        ? sites.computeIfAbsent(site, key -> new OverlapTimes())
        : sites.getOrDefault(site, new OverlapTimes());
  }
}
