package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides whether the loops of one region run on the device. One loop's upload rarely pays and a
 * time step's does, so the region keeps one account for all of them. Times are nanoseconds.
 *
 * <p>On the host, it adds up what kernels would have saved, and moves to the device once that and
 * what is foreseen would pay for the copies. On the device, it adds up what its loops have saved,
 * less all that the host has spent on launches, copies and waiting. If that falls too low it
 * returns to the host, and has to earn the loss several times over before it tries again.
 */
final class RegionPlacement {
  /** The first launches also pin memory, and run code that the JIT has not compiled. */
  private static final double SETTLING = 40_000_000;

  /** A launch must win by this factor. */
  private static final double MARGIN = 0.85;

  /** Old gains beyond this do not excuse new losses. */
  private static final double MOST_CREDIT = 500_000_000;

  /**
   * The device must save this share of all the time that passes in the region. It pays for what no
   * loop is charged: guards, and the methods that HotSpot compiles again once they have work to do.
   */
  private static final double LEAST_SHARE = 0.2;

  /** Kernels are compiled once they would have saved so much beyond that share. */
  private static final double WORTH_COMPILING = 100_000_000;

  /** The loops get a new trial after so long on the device, and then after twice as long. */
  private static final double FIRST_EPOCH = 500_000_000;

  final String name;

  /** The analyses and compilations of its loops that may not have ended. */
  private final List<MonitorFuture<?>> preparations = new ArrayList<>();

  private volatile boolean hasKernels;
  private boolean hasGainedBefore;

  /** What its first move to the device costs in methods that HotSpot compiles again. */
  private double recompiling;

  private double potential;
  private volatile boolean onDevice;
  private double missed;
  private double debt;
  private double penalty = 2;
  private double balance;
  private double allowance;
  private int stays;
  private int epoch;
  private double elapsedInEpoch;
  private double epochLength = FIRST_EPOCH;

  RegionPlacement(String name) {
    this.name = name;
  }

  /**
   * One of its loops is being analysed or compiled. Until that has ended the loop runs on the host,
   * and the copies which that causes say nothing of how the region will do on the device.
   */
  synchronized void prepares(MonitorFuture<?> task) {
    preparations.removeIf(MonitorFuture::isDone);
    preparations.add(task);
  }

  synchronized boolean isPreparing() {
    dropEndedPreparations();
    return !preparations.isEmpty();
  }

  /**
   * As {@link #prepares}, for a loop's kernels.
   *
   * @param recompileNanos the time that HotSpot needs for the loop's method
   */
  synchronized void compiles(MonitorFuture<?> task, double recompileNanos) {
    recompiling = Math.max(recompiling, Math.min(MOST_CREDIT, recompileNanos));
    if (!hasKernels) {
      hasKernels = true;
      startEpoch();
    }
    prepares(task);
  }

  /** Whether one of its loops has been worth a kernel, and it has not lost on the device since. */
  boolean hasKernels() {
    return hasKernels && !hasLost();
  }

  /** Whether it has had to return to the host, and is still there. */
  synchronized boolean hasLost() {
    return stays > 0 && !onDevice;
  }

  /** An earlier run has gained on the device, so the first move there need not be earned. */
  synchronized void trustEarlierGain() {
    hasGainedBefore = true;
  }

  /** So much time has passed in the region, on whatever it was spent. */
  synchronized void elapse(double nanos) {
    potential = Math.max(0, potential - LEAST_SHARE * nanos);
    missed = Math.max(0, missed - LEAST_SHARE * nanos);
    credit(-LEAST_SHARE * nanos);
    elapsedInEpoch += onDevice ? nanos : 0;
    if (elapsedInEpoch > epochLength) {
      epochLength *= 2;
      startEpoch();
    }
  }

  /**
   * Notes what a kernel would probably save, and says whether the region's kernels are worth
   * compiling.
   *
   * @param cost what the program would lose while the driver starts
   */
  synchronized boolean deservesKernels(double saving, double cost) {
    potential = Math.min(potential + saving, MOST_CREDIT + cost);
    return potential >= WORTH_COMPILING + cost;
  }

  /**
   * What a launch would save once its data has had the chance to stay on the device.
   *
   * @param host its time in the best place on the host, with the downloads that it would need there
   * @param copies the time of the copies that a launch would cause now
   * @param usualCopies that of the copies that the loop has needed although its region was on the
   *     device
   */
  static double saving(double host, double kernel, double copies, double usualCopies) {
    return MARGIN * host - kernel - Math.min(copies, usualCopies);
  }

  /** What so many entries would save beyond the share that the device owes the region. */
  static double foreseen(double saving, double host, double entries) {
    return entries * Math.max(0, saving - LEAST_SHARE * host);
  }

  /**
   * Whether an entry is to be launched.
   *
   * @param copies the time of the copies that a launch would cause now
   * @param entries how many entries have missed such a {@link #saving} since the last call
   * @param foreseen what the coming entries would save, which counts until the region has lost once
   */
  synchronized boolean admits(double saving, double copies, double entries, double foreseen) {
    if (saving <= 0) {
      return false;
    }
    if (!onDevice) {
      missed += entries * saving;
      if (missed < copies + debt + (stays == 0 ? SETTLING - foreseen : 0) && !isTrusted()) {
        return false;
      }
      onDevice = true;
      missed = 0;
      balance = 0;
      allowance =
          Math.max(isTrusted() ? MOST_CREDIT : SETTLING, stays == 0 ? recompiling : 0) + 2 * copies;
      stays++;
      startEpoch();
    }
    // Each further array is an investment too, which must be in proportion to what the region has
    // earned.
    if (copies > saving + balance + allowance) {
      missed += entries * saving;
      if (missed < copies && !isTrusted()) {
        return false;
      }
      allowance += Math.max(missed, copies);
      missed = 0;
    }
    return true;
  }

  /**
   * Changes whenever its loops should try the device anew: when its first kernel is wanted, when it
   * moves there, when its last missing kernel has come, and ever more rarely afterwards.
   */
  synchronized int epoch() {
    dropEndedPreparations();
    return epoch;
  }

  boolean isOnDevice() {
    return onDevice;
  }

  /** A launch has spared the host so much time, or has cost it if that is negative. */
  synchronized void credit(double nanos) {
    if (!onDevice || (nanos < 0 && isPreparing())) {
      return;
    }
    balance = Math.min(balance + nanos, MOST_CREDIT + allowance);
    if (balance < -allowance) {
      onDevice = false;
      missed = 0;
      debt = -balance * penalty;
      penalty *= 4;
    }
  }

  /** A launch is about to spend so much time on something that no later one will have to do. */
  synchronized void invest(double nanos) {
    allowance += nanos;
  }

  /** The host has waited for a download or a kernel. */
  void charge(long nanos) {
    credit((double) -nanos);
  }

  private boolean isTrusted() {
    return hasGainedBefore && debt == 0;
  }

  private void dropEndedPreparations() {
    if (!preparations.isEmpty()
        && preparations.removeIf(MonitorFuture::isDone)
        && preparations.isEmpty()) {
      startEpoch();
    }
  }

  private void startEpoch() {
    epoch++;
    elapsedInEpoch = 0;
  }
}
