package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Binding;
import dev.updraft.bind.WorkProfile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one loop takes in each place: first guessed, then measured. Times are nanoseconds, and work
 * is counted as {@code OperationCount} does. Updates race, which costs at most a poor choice.
 */
final class LoopTimes {
  /**
   * Sizes are kept apart by powers of four, since caches and fixed costs make a rate depend on the
   * size.
   */
  static final int SIZES = 32;

  private static final double GUESSED_RATE = 0.15;
  static final double WAKING_THREADS = 40_000;

  /**
   * Until the threads' code has run for so long, the JIT may not have compiled it, and its times
   * say little.
   */
  private static final double WARM_UP = 60_000_000;

  /** Threads must win by this factor, because they also leave the data in other cores' caches. */
  private static final double MARGIN = 0.8;

  /**
   * The slower place on the host gets a trial when the faster has run for so many times what the
   * trial would lose.
   */
  private static final double FIRST_TRIAL_FACTOR = 50;

  private static final double LAST_TRIAL_FACTOR = 800;

  /** The first trials of threads come up to so many times as soon. */
  private static final double MOST_DOUBT = 25;

  /** No error in the host's time makes up for a kernel that is so many times as fast. */
  private static final double CLEAR_GAIN = 4;

  /**
   * New code that loses on threads is given a pause so many times, in which the JIT can compile it,
   * and only until it has lost so much in all.
   */
  private static final int MOST_COLD_RUNS = 10;

  private static final double MOST_COLD_LOSS = 150_000_000;

  /** Such a pause is this many times the loss, within the two limits. */
  private static final double PAUSE_FACTOR = 15;

  private static final double SHORTEST_PAUSE = 15_000_000;
  private static final double LONGEST_PAUSE = 400_000_000;

  /** An attempt that takes longer before its launch has had to follow many objects, or to prove. */
  private static final double LONG_PREPARATION = 1_000_000;

  /** So many series of launches at one size are not charged for such a first preparation. */
  private static final int MOST_HOPEFUL_SERIES = 4;

  /** An original loop that seems over so many times as slow as at first is being interpreted. */
  private static final double MOST_SLOWDOWN = 2;

  /** From so many timed entries on, a size's rate no longer rests on one that was held up. */
  private static final int CONFIRMING_ENTRIES = 3;

  /** Until then, an entry is taken for at most so many times as long as the fastest of its span. */
  private static final double MOST_SPREAD = 4;

  /** Few loops take longer than this for a unit of work once they are compiled. */
  static final double SLOW_COMPILED_RATE = 0.6;

  static final double LAUNCH = 15_000;

  /** What one GPU thread needs for a unit of work, and what a full GPU does. */
  static final double GPU_THREAD = 1.5;

  static final double GPU = 0.0003;

  private final @Nullable Size[] sizes = new Size[SIZES];
  private double onThreads;
  private int coldRuns;
  private double coldLoss;
  private long coldUntil;

  /** Whether the threads have yet to get their try after the latest pause for cold code. */
  private boolean isRetryPending;

  /** The entries of about one size. */
  static final class Size {
    /** The time for a unit of work in each place, by its ordinal; NaN until it is measured. */
    final double[] rates = {Double.NaN, Double.NaN, Double.NaN};

    final DeviceTrial onDevice = new DeviceTrial();

    /** The original loop's time for a unit of work, as it was first foreseen. */
    private double firstForecast = Double.NaN;

    private int originalEntries;
    private double sinceTrial;
    private long launchesSinceTrial;
    private double trialFactor = FIRST_TRIAL_FACTOR;
    private boolean wasOnThreads;
    private long hopefulSeries;

    /** A slower time is believed only in part, since the machine may have been busy. */
    void measured(Place place, double work, double nanos) {
      if (place == Place.ORIGINAL && originalEntries < CONFIRMING_ENTRIES) {
        originalEntries++;
      }
      double old = rates[place.ordinal()];
      double fresh = nanos / work;
      rates[place.ordinal()] = fresh > old ? 0.7 * old + 0.3 * Math.min(fresh, 4 * old) : fresh;
    }
  }

  /** The better place on the host for an entry, and its time there. */
  record OnHost(Place place, double nanos) {}

  Size size(double work) {
    return size(Math.min(Math.getExponent(Math.max(1, work)) / 2, SIZES - 1));
  }

  Size size(int index) {
    Size size = sizes[index];
    if (size == null) {
      size = new Size();
      sizes[index] = size;
    }
    return size;
  }

  /** {@code expected} is what the loop's earlier iterations or entries suggest, or NaN. */
  double original(double work, double expected) {
    double rate = size(work).rates[Place.ORIGINAL.ordinal()];
    if (!Double.isNaN(rate)) {
      return rate * work;
    }
    return Double.isNaN(expected) ? GUESSED_RATE * work : expected;
  }

  /**
   * Limits an original loop's time that rests on one or two entries. The system may have paused the
   * thread in those, and a loop that seems to gain much is not timed again for long.
   *
   * @param fastest the time of the fastest entry with the same span, or 0 if none has ended
   */
  double unlessHeldUp(double work, double nanos, double fastest) {
    return fastest > 0 && size(work).originalEntries < CONFIRMING_ENTRIES
        ? Math.min(nanos, Math.max(MOST_SPREAD * fastest, SLOW_COMPILED_RATE * work))
        : nanos;
  }

  /**
   * Limits a forecast that rests on a few iterations. HotSpot drops a method's code as its loop is
   * first offloaded, and an original loop that then runs only now and then stays interpreted.
   */
  double plausible(double work, double forecast) {
    Size size = size(work);
    if (forecast > 0 && Double.isNaN(size.firstForecast)) {
      // The rest of an entry has less work than the whole, and so may be of the next size.
      size.firstForecast = forecast / work;
      for (Size next : List.of(size(work / 4), size(4 * work))) {
        if (next.firstForecast < size.firstForecast) {
          size.firstForecast = next.firstForecast;
        }
      }
    }
    double most = MOST_SLOWDOWN * size.firstForecast * work;
    return forecast > most ? most : forecast;
  }

  /** What an entry will probably take on so many threads, before any has been measured there. */
  static double guessOnThreads(Binding binding, double original, int threads) {
    WorkProfile profile = binding.profile();
    if (threads < 2) {
      return Double.POSITIVE_INFINITY;
    }
    return profile == null
        ? WAKING_THREADS + original / threads
        : TransformedTimes.onThreads(profile, original, threads);
  }

  /** The same for a kernel. {@code device} is null before it is known, and then taken for a GPU. */
  static double guessOnDevice(
      Binding binding, double original, double points, @Nullable DeviceInfo device) {
    WorkProfile profile = binding.profile();
    if (profile != null) {
      return TransformedTimes.onDevice(profile, original, device);
    }
    return LAUNCH
        + (device == null || device.gpu()
            ? binding.work() * Math.max(GPU, GPU_THREAD / points)
            : original / Math.min(points, device.computeUnits()));
  }

  /** Chooses between the original loop and threads, for which {@code guess} is the guess. */
  OnHost best(double work, double original, double guess) {
    double shared = threads(work, guess);
    return shared < MARGIN * original
        ? new OnHost(Place.THREADS, shared)
        : new OnHost(Place.ORIGINAL, original);
  }

  /** The better place on the host, or now and then the other, whose time may have changed. */
  Place bestOrTrial(double work, double original, double guess) {
    OnHost best = best(work, original, guess);
    double other = best.place == Place.THREADS ? original : threads(work, guess);
    Size size = size(work);
    size.sinceTrial += best.nanos;
    size.wasOnThreads &= best.place == Place.THREADS;
    // The more that threads should gain, the likelier it is that they have lost only to cold code.
    double doubt =
        best.place == Place.THREADS
            ? 1
            : Math.min(MOST_DOUBT, Math.max(1, Math.pow(original / guess / 2, 2)));
    if (doubt * size.sinceTrial
        < size.trialFactor * Math.max(other - best.nanos, best.nanos / 10)) {
      return best.place;
    }
    size.sinceTrial = 0;
    size.trialFactor = Math.min(2 * size.trialFactor, doubt * LAST_TRIAL_FACTOR);
    return best.place == Place.THREADS ? Place.ORIGINAL : Place.THREADS;
  }

  /**
   * Whether an entry that could be launched runs on the host this once, since the time there may
   * have changed.
   */
  boolean triesHost(double work, double host, double kernel) {
    Size size = size(work);
    // Code that has not run on the host is slow there at first, which the trial has to repay too.
    double loss = Math.max(host - kernel, kernel) + (onThreads < WARM_UP ? MOST_COLD_LOSS : 0);
    if (host > CLEAR_GAIN * kernel
        || size.launchesSinceTrial++ * kernel < size.trialFactor * loss) {
      return false;
    }
    size.launchesSinceTrial = 0;
    size.trialFactor = Math.min(2 * size.trialFactor, LAST_TRIAL_FACTOR);
    return true;
  }

  boolean hasRunOnThreads() {
    return onThreads > 0 || coldRuns > 0;
  }

  /** Whether the threads' code has just lost, and is probably being compiled. */
  boolean awaitsJit(long now) {
    return coldRuns > 0 && now - coldUntil < 0;
  }

  /** Returns true once after each pause for cold code, when the threads are due another try. */
  boolean takesEndOfPause(Clock clock) {
    if (!isRetryPending || awaitsJit(clock.now())) {
      return false;
    }
    isRetryPending = false;
    return true;
  }

  /**
   * What later entries would take on threads, given the two parts of this one's time. The first of
   * a series also prepares what the others reuse, so a few series get the benefit of the doubt.
   */
  double recurring(double work, double preparation, double launch, double original) {
    Size size = size(work);
    boolean mayWinLater =
        !size.wasOnThreads && preparation > LONG_PREPARATION && launch < MARGIN * original;
    return mayWinLater && size.hopefulSeries++ < MOST_HOPEFUL_SERIES
        ? launch
        : preparation + launch;
  }

  /** {@code original} is what the original loop would have taken. */
  void ranOnThreads(double work, double nanos, double original, long now) {
    coldLoss += onThreads < WARM_UP ? Math.max(0, nanos - original) : 0;
    if (coldLoss > MOST_COLD_LOSS && coldRuns > 0) {
      onThreads = Math.max(onThreads, WARM_UP);
    } else if (onThreads < WARM_UP
        && nanos > original
        && nanos < 4 * WARM_UP
        && coldRuns < MOST_COLD_RUNS) {
      coldRuns++;
      isRetryPending = true;
      double pause = PAUSE_FACTOR * (nanos - original);
      coldUntil = now + (long) Math.max(SHORTEST_PAUSE, Math.min(pause, LONGEST_PAUSE));
    } else {
      // One short run does not end the warm-up, however slow it was.
      onThreads += nanos > 4 * WARM_UP ? nanos : Math.min(nanos, WARM_UP / 4);
    }
    size(work).measured(Place.THREADS, work, nanos);
    size(work).wasOnThreads = true;
  }

  /** The time of a launch without its copies. */
  double kernel(double work, double guess) {
    double rate = size(work).rates[Place.DEVICE.ordinal()];
    return Double.isNaN(rate) ? guess : rate * work;
  }

  private double threads(double work, double guess) {
    double measured = size(work).rates[Place.THREADS.ordinal()] * work;
    if (Double.isNaN(measured) || Double.isInfinite(guess)) {
      return guess;
    }
    return onThreads < WARM_UP ? Math.min(guess, measured) : measured;
  }
}
