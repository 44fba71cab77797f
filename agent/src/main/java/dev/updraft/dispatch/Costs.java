package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.residency.Traffic;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where a plan runs, from how long it takes in each place: first guessed, then measured.
 * Times are nanoseconds. Updates race, which costs at most a poor choice.
 */
final class Costs {
  /** Where an entry runs. */
  enum Place {
    ORIGINAL,
    THREADS,
    DEVICE
  }

  private static final double LAUNCH = 20_000;
  private static final double PER_COPY = 15_000;
  private static final double PER_ROW = 400;
  private static final double BYTES_PER_NANO = 20;

  /** What one GPU thread needs for a unit of work, and what a full GPU does. */
  private static final double GPU_THREAD = 1.5;

  private static final double GPU = 0.0003;

  /** What starting a driver and compiling take. */
  private static final double START = 600_000_000;

  /** Caches make a small loop quicker for its work, so each power of two is measured apart. */
  private final @Nullable HostTimes[] bySize = new HostTimes[Long.SIZE];

  private double deviceFactor = 1;
  private int deviceRuns;

  /** Time on the host that the device would have saved had the data been there. */
  private double missed;

  /** How many uploads' worth must be missed before one is risked. */
  private double patience = 1;

  private boolean invested;
  private double spentOnHost;

  HostTimes host(double work) {
    int size = Math.min(Math.getExponent(Math.max(1, work)), bySize.length - 1);
    HostTimes times = bySize[size];
    if (times == null) {
      times = new HostTimes();
      bySize[size] = times;
    }
    return times;
  }

  /** Whether the loop has cost enough, or will now, to start the device in the background. */
  boolean deservesDevice(double work) {
    return spentOnHost + host(work).original(work) > START / 10;
  }

  /** Whether this one entry takes longer than waiting for the device. */
  boolean outlastsStart(double work, int threads) {
    return host(work).original(work) / threads > START;
  }

  /** {@code device} is null if there is no compiled kernel; {@code points} are its threads. */
  Place choose(
      double work, double points, Traffic traffic, int threads, @Nullable DeviceInfo device) {
    HostTimes times = host(work);
    double original = times.original(work);
    double shared = times.threads(work, threads);
    double onHost = Math.min(original, shared) + transfer(traffic.forHost());
    if (device != null && beats(onHost, kernel(work, points, device) * deviceFactor, traffic)) {
      return Place.DEVICE;
    }
    spentOnHost += onHost;
    if (shared < 0.85 * original) {
      return Place.THREADS;
    }
    times.passedOverThreads();
    return Place.ORIGINAL;
  }

  /** Only a launch that waited for its kernel shows how long that took. */
  void measuredDevice(double work, double points, Traffic moved, DeviceInfo device, long nanos) {
    double kernel = kernel(work, points, device);
    double rest = nanos - 2 * copies(moved);
    if (++deviceRuns > 2) {
      deviceFactor = 0.75 * deviceFactor + 0.25 * Math.max(1, rest / kernel);
    }
  }

  private boolean beats(double onHost, double kernel, Traffic traffic) {
    double copies = copies(traffic);
    boolean pays = kernel + copies < 0.85 * onHost;
    if (invested) {
      invested = false;
      patience = pays ? 1 : patience * 8;
    }
    missed += pays ? 0 : Math.max(0, 0.85 * onHost - kernel);
    if (!pays && missed > 4 * patience * copies) {
      missed = 0;
      invested = true;
    }
    return pays || invested;
  }

  private double kernel(double work, double points, DeviceInfo device) {
    return LAUNCH
        + (device.gpu()
            ? work * Math.max(GPU, GPU_THREAD / points)
            : 2 * host(work).original(work) / Math.min(points, device.computeUnits()));
  }

  private static double copies(Traffic traffic) {
    return transfer(traffic.up()) + transfer(traffic.down()) + traffic.newRows() * PER_ROW;
  }

  private static double transfer(long bytes) {
    return bytes == 0 ? 0 : PER_COPY + bytes / BYTES_PER_NANO;
  }
}
