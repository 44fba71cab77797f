package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.residency.Traffic;
import org.jspecify.annotations.Nullable;

/**
 * How long a plan takes in each place, in nanoseconds: first guessed, then measured. Updates race,
 * which costs at most a poor choice.
 */
final class Costs {
  /** Where an entry runs. */
  enum Place {
    ORIGINAL,
    THREADS,
    DEVICE
  }

  private static final double WAKING_THREADS = 25_000;
  private static final double LAUNCH = 20_000;
  private static final double PER_COPY = 15_000;
  private static final double BYTES_PER_NANO = 20;

  /** What one GPU thread needs for a unit of work, and what a full GPU does. */
  private static final double GPU_THREAD = 1.5;

  private static final double GPU = 0.0003;

  /** What starting a driver and compiling take. */
  private static final double START = 600_000_000;

  /** Nanoseconds per unit of work. */
  private double serial = 0.15;

  private double parallel = Double.NaN;
  private double deviceFactor = 1;
  private int threadRuns;
  private int deviceRuns;

  /** Time on the host that the device would have saved had the data been there. */
  private double missed;

  /** How many uploads' worth must be missed before one is risked. */
  private double patience = 1;

  private boolean invested;
  private double spentOnHost;

  double original(double work) {
    return work * serial;
  }

  /** Whether the loop has cost enough, or will now, to start the device in the background. */
  boolean deservesDevice(double work) {
    return spentOnHost + original(work) > START / 10;
  }

  /** Whether this one entry takes longer than waiting for the device. */
  boolean outlastsStart(double work, int threads) {
    return threads(work, threads) > START;
  }

  /** {@code device} is null if there is no compiled kernel; {@code points} are its threads. */
  Place choose(
      double work, double points, Traffic traffic, int threads, @Nullable DeviceInfo device) {
    double home = transfer(traffic.forHost());
    double original = original(work);
    double shared = threads(work, threads);
    Place host = shared < 0.9 * original ? Place.THREADS : Place.ORIGINAL;
    double onHost = Math.min(original, shared) + home;
    if (device != null) {
      double kernel = kernel(work, points, device) * deviceFactor;
      double copies = transfer(traffic.up()) + transfer(traffic.down());
      if (invested) {
        invested = false;
        patience = kernel + copies < onHost ? 1 : patience * 8;
      }
      if (kernel + copies < onHost) {
        return Place.DEVICE;
      }
      missed += Math.max(0, onHost - kernel);
      if (missed > 4 * patience * copies) {
        missed = 0;
        invested = true;
        return Place.DEVICE;
      }
    }
    spentOnHost += onHost;
    return host;
  }

  /** The first runs are the interpreter's and the JIT's, and tell nothing. */
  void measuredThreads(double work, int threads, long nanos) {
    if (++threadRuns > 3 || nanos > START / 2) {
      double rate = Math.max(nanos - WAKING_THREADS, nanos / 4.0) / work;
      parallel = rate < parallel || Double.isNaN(parallel) ? rate : 0.9 * parallel + 0.1 * rate;
      // One core is at best as fast as all, when memory is the limit; that is seldom so on few.
      serial = Math.max(serial, Math.min(parallel * Math.sqrt(threads), 4 * serial));
    }
  }

  /** Only a launch that waited for its kernel shows how long that took. */
  void measuredDevice(double work, double points, Traffic moved, DeviceInfo device, long nanos) {
    double kernel = kernel(work, points, device);
    double rest = nanos - 2 * (transfer(moved.up()) + transfer(moved.down()));
    if (++deviceRuns > 2) {
      deviceFactor = 0.75 * deviceFactor + 0.25 * Math.max(1, rest / kernel);
    }
  }

  private double threads(double work, int threads) {
    double rate = Double.isNaN(parallel) ? serial / threads : parallel;
    return threads == 1 ? Double.MAX_VALUE : WAKING_THREADS + work * rate;
  }

  private double kernel(double work, double points, DeviceInfo device) {
    return LAUNCH
        + (device.gpu()
            ? work * Math.max(GPU, GPU_THREAD / points)
            : 2 * work * serial / device.computeUnits());
  }

  private static double transfer(long bytes) {
    return bytes == 0 ? 0 : PER_COPY + bytes / BYTES_PER_NANO;
  }
}
