package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.WorkProfile;
import org.jspecify.annotations.Nullable;

/**
 * Guesses the time of a transformed nest in each place, before it has been measured there. Such a
 * launch cannot be called back halfway, so the guesses lean towards the original loop.
 */
final class TransformedTimes {
  /** What a kernel takes that is queued behind another. */
  private static final double QUEUED_KERNEL = 7_000;

  /** What a GPU's thread needs for a unit of work when too few others hide its waits for memory. */
  private static final double LONE_GPU_THREAD = 6;

  /** What the JVM needs to clear one element of a temporary array. */
  private static final double CLEARING = 0.5;

  private TransformedTimes() {}

  /** {@code device} is null before it is known, and then taken for a GPU. */
  static double onDevice(WorkProfile profile, double original, @Nullable DeviceInfo device) {
    double nanos = LoopTimes.LAUNCH;
    for (WorkProfile.Part part : profile.parts()) {
      double rate =
          device == null || device.gpu()
              ? Math.max(LoopTimes.GPU, LONE_GPU_THREAD / part.points())
              : original / profile.original() / Math.min(part.points(), device.computeUnits());
      nanos += part.runs() * (QUEUED_KERNEL + part.work() * rate);
    }
    return nanos;
  }

  static double onThreads(WorkProfile profile, double original, int threads) {
    double nanos = LoopTimes.WAKING_THREADS + CLEARING * profile.temporaryElements();
    for (WorkProfile.Part part : profile.parts()) {
      double alone = original * part.work() / profile.original();
      double shared = LoopTimes.WAKING_THREADS + alone / Math.min(part.trips(), threads);
      nanos += part.runs() * Math.min(alone, shared);
    }
    return nanos;
  }
}
