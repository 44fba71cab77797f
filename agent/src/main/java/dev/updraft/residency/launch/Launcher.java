package dev.updraft.residency.launch;

import dev.updraft.backend.Device;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.memory.LaunchAdmission;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs launches for any number of threads at once. It decides which launches are waited for, and
 * repeats an attempt that another thread was in the way of.
 */
public final class Launcher {
  /** After so many launches one waits, so that the driver's queue cannot grow without end. */
  private static final int MOST_QUEUED = 512;

  private static final int MOST_SITES = 4096;
  private static final String NO_REGION = "the loop ran outside any region";

  private final DeviceManager devices;

  /** The sites of which the device has confirmed a launch. */
  private final Set<String> proven = ConcurrentHashMap.newKeySet();

  private final AtomicInteger queued = new AtomicInteger();

  public Launcher(DeviceManager devices) {
    this.devices = devices;
  }

  /** Puts the arrays on a device and runs the work. Within a region, what it wrote stays there. */
  public LaunchOutcome launch(
      Device device,
      LaunchHistory scope,
      String site,
      List<ArrayUse> uses,
      boolean mayFault,
      KernelWork work) {
    if (devices.isClosed()) {
      return LaunchOutcome.FAILED;
    } else if (!devices.heapHasRoom()) {
      return LaunchOutcome.HEAP_FULL;
    }
    scope.started(site);
    // A kernel that the device cannot run shows at its first launch, while that can be undone.
    boolean waits =
        !scope.isRegion() || !proven.contains(site) || queued.incrementAndGet() >= MOST_QUEUED;
    long start = System.nanoTime();
    try {
      LaunchOutcome outcome =
          admit(
              device,
              scope,
              site,
              launch -> launch.run(uses, mayFault, waits, work::run, work.replay()));
      DeviceContext context = devices.current();
      if (context != null && !scope.isChunked()) {
        context.policy().launchTook(site, System.nanoTime() - start, false);
      }
      if (outcome == LaunchOutcome.DONE && waits) {
        confirmed(site);
      } else if (outcome != LaunchOutcome.DONE && !scope.isRegion()) {
        scope.accesses().prepareLoop(uses, site);
      }
      return outcome;
    } finally {
      if (!scope.isRegion()) {
        scope.accesses().prepare(HostAccess.CLOSE, null, 0, site, NO_REGION);
      }
    }
  }

  /**
   * Runs the launches of a loop's chunks, and downloads what each writes while the next is
   * uploaded.
   *
   * @param uses those of the whole loop
   * @return false, with nothing run, if the device has no room for them
   */
  public boolean launchChunks(
      LaunchHistory scope, String site, List<ArrayUse> uses, Runnable chunks) {
    DeviceContext context = devices.current();
    if (context == null
        || admit(context.stream().device(), scope, site, launch -> launch.reserve(uses))
            != LaunchOutcome.DONE) {
      return false;
    }
    long start = System.nanoTime();
    try {
      scope.runChunks(chunks);
    } finally {
      for (MappedArray mapped : scope.accesses().arrays().own().entries()) {
        mapped.withLock(() -> context.coherence().awaitDownloads(mapped));
      }
    }
    context.policy().launchTook(site, System.nanoTime() - start, true);
    return true;
  }

  /** Makes what some uses read current on the device in use. */
  public void upload(LaunchHistory scope, String site, List<ArrayUse> uses) {
    runBulk(scope, site, uses, (placements, launch) -> {}, null);
  }

  /** Runs a copy or a fill like a launch, on the device in use, and says whether that was done. */
  boolean runBulk(
      LaunchHistory scope,
      String site,
      List<ArrayUse> uses,
      BiConsumer<List<BufferView>, MappedLaunch> work,
      @Nullable Runnable replay) {
    DeviceContext context = devices.current();
    if (context == null || !scope.isRegion()) {
      return false;
    }
    scope.started(site);
    boolean waits = queued.incrementAndGet() >= MOST_QUEUED;
    if (waits) {
      queued.set(0);
    }
    BiPredicate<List<BufferView>, MappedLaunch> queueing =
        (placements, launch) -> {
          work.accept(placements, launch);
          return true;
        };
    return admit(
            context.stream().device(),
            scope,
            site,
            launch -> launch.run(uses, false, waits, queueing, replay))
        == LaunchOutcome.DONE;
  }

  /** Makes attempts beside other launches, and then alone if those may have taken the memory. */
  private LaunchOutcome admit(
      Device device,
      LaunchHistory scope,
      String site,
      Function<MappedLaunch, LaunchOutcome> attempt) {
    LaunchAdmission admission = devices.admission();
    boolean alone = false;
    while (!devices.isClosed()) {
      DeviceContext context = devices.current();
      if (context == null || context.stream().device() != device) {
        devices.connect(device, false, site);
        continue;
      }
      devices.releaseCollected();
      if (alone) {
        admission.enterAlone();
      } else {
        admission.enter();
      }
      try {
        if (devices.current() == context && !devices.isClosed()) {
          LaunchOutcome outcome = withLocks(context, scope, site, alone, attempt);
          if (outcome != null) {
            return outcome;
          }
          alone = true;
        }
      } finally {
        admission.exit();
      }
    }
    return LaunchOutcome.FAILED;
  }

  /** Returns null if the launch lacked memory that it might get when it runs alone. */
  private @Nullable LaunchOutcome withLocks(
      DeviceContext context,
      LaunchHistory scope,
      String site,
      boolean alone,
      Function<MappedLaunch, LaunchOutcome> attempt) {
    LaunchLocks locks = new LaunchLocks();
    try {
      while (true) {
        MappedLaunch launch = new MappedLaunch(devices, context, scope, locks, site);
        try {
          LaunchOutcome outcome = attempt.apply(launch);
          return outcome == LaunchOutcome.NO_MEMORY && !alone && !launch.isTooLarge()
              ? null
              : outcome;
        } catch (LaunchLocks.Contended e) {
          locks.backOff();
        }
      }
    } finally {
      locks.releaseAll();
    }
  }

  private void confirmed(String site) {
    queued.set(0);
    if (proven.size() >= MOST_SITES) {
      proven.clear();
    }
    proven.add(site);
  }
}
