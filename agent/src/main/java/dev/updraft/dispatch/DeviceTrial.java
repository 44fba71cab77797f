package dev.updraft.dispatch;

/**
 * What the launches of one loop at one size have shown in the current {@link
 * RegionPlacement#epoch}. A loop's copies depend on where its neighbours run, so each epoch starts
 * with a few launches of every loop, and only their times decide whether the loop stays. Times are
 * nanoseconds.
 */
final class DeviceTrial {
  private static final int LAUNCHES = 6;

  /** The copies of the first launches are not the usual ones, because they fetch the data. */
  private static final int UNMEASURED = 2;

  /** No cold code explains a kernel that takes so much longer than the host. */
  private static final double HOPELESS_LOSS = 20_000_000;

  /** A loop that seems to lose on the device is timed there at least so many more times. */
  private static final int SECOND_LOOKS = 2;

  /** A hopeless kernel is first timed again once the host has taken so many times its loss. */
  private static final double FIRST_RETRY_FACTOR = 10;

  private int epoch;
  private long launches;
  private double usualCopies;
  private boolean wasLaunched;

  /** The launches in a row that were expected to lose, and their loss. */
  private int doubted;

  private double lost;

  /** The time on the host since the last launch. */
  private double onHost;

  private double retryFactor = FIRST_RETRY_FACTOR;

  /** Whether the driver's compiler may have held up the last timed launch. */
  private boolean wasDisturbed;

  /** Whether the next launch is made only to time a kernel that has seemed hopeless. */
  private boolean retries;

  /** Forgets the launches of any other epoch. */
  void enter(int current) {
    if (epoch != current) {
      epoch = current;
      launches = 0;
      usualCopies = 0;
    }
  }

  boolean isRunning() {
    return launches < LAUNCHES;
  }

  /**
   * The kernel's time for a decision, which is hopeful while the trial runs. One launch that was
   * held up must not keep a loop on the host for good, so even a hopeless kernel is timed again.
   *
   * @param isPrepared whether all analyses and compilations of the region's loops have ended
   */
  double kernel(double measured, double guess, double host, boolean isPrepared) {
    boolean seemsHopeless = measured >= 2 * host + HOPELESS_LOSS;
    retries =
        isRunning()
            && seemsHopeless
            && isPrepared
            && (wasDisturbed || onHost > retryFactor * (measured - host));
    return isRunning() && (retries || !seemsHopeless) ? Math.min(measured, guess) : measured;
  }

  /** What the loop's copies take once its data has had the chance to stay on the device. */
  double usualCopies() {
    return isRunning() ? 0 : usualCopies;
  }

  /**
   * Whether the next launch is to be waited for, in order to time it. That ends any overlap, so it
   * is rare.
   */
  boolean timesNextLaunch() {
    return isRunning()
        ? launches >= UNMEASURED - 1 || retries
        : Long.bitCount(launches) == 1 || Integer.bitCount(doubted) == 1;
  }

  /**
   * Whether a loop stays on the device for a launch that is not expected to save anything. Its last
   * timed launch may have been held up, and a loop that leaves takes its neighbours' data along.
   *
   * @param leaving what it costs once to go back to the host
   */
  boolean endures(double saving, double leaving) {
    if (saving > 0 || !wasLaunched || isRunning() || -saving > HOPELESS_LOSS) {
      doubted = 0;
      lost = 0;
      return false;
    }
    lost -= saving;
    return ++doubted <= SECOND_LOOKS || lost < leaving;
  }

  void ranOnHost(double nanos) {
    wasLaunched = false;
    onHost += nanos;
  }

  /** A launch has been timed. {@code isPrepared} is as for {@link #kernel}. */
  void timed(boolean isPrepared) {
    wasDisturbed = !isPrepared && !retries;
    retryFactor *= retries ? 2 : 1;
    retries = false;
  }

  void launched(double copies) {
    wasLaunched = true;
    onHost = 0;
    if (launches++ >= UNMEASURED) {
      usualCopies = (usualCopies + copies) / 2;
    }
  }
}
