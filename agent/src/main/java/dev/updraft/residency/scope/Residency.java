package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.launch.KernelWork;
import dev.updraft.residency.launch.Launcher;
import dev.updraft.residency.overlap.OverlapPolicy;
import dev.updraft.support.HeapHeadroom;
import java.util.List;
import java.util.function.LongSupplier;

/** Runs kernels on the program's arrays. Any threads may call it, each with a scope of its own. */
public final class Residency implements AutoCloseable {
  private final DeviceManager devices;
  private final Launcher launcher;
  private final DataLifetimes lifetimes;
  private final GatheredRows gathered;

  /**
   * Off unless asked for: where the host's memory is the limit, trying costs more than it saves.
   */
  private final boolean triesChunks;

  public Residency(Config config, Log log) {
    this(config, log, Boolean.getBoolean("updraft.overlap"), new HeapHeadroom(), System::nanoTime);
  }

  Residency(
      Config config, Log log, boolean triesChunks, HeapHeadroom headroom, LongSupplier clock) {
    this.triesChunks = triesChunks;
    devices = new DeviceManager(config, log, headroom, clock);
    launcher = new Launcher(devices);
    lifetimes = new DataLifetimes(devices, log);
    gathered = new GatheredRows(devices);
  }

  /** Compiles and pins what a device's first launch needs, on a thread that nothing waits for. */
  public void prepare(Device device) {
    devices.connect(device, true, "");
  }

  /** Makes a device the one in use, as a launch on it would. */
  public void use(Device device, String site) {
    devices.use(device, site);
  }

  /** The scope of a region that a thread enters. */
  public Scope newScope() {
    return new Scope(devices, launcher, lifetimes, true);
  }

  /** A scope for a loop outside any region, in which each launch downloads what it wrote. */
  public Scope noRegion() {
    return new Scope(devices, launcher, lifetimes, false);
  }

  /**
   * Puts the arrays on the device and runs the work. Within a region, what it wrote stays there.
   *
   * @param mayFault the work may return false, and must then be undone
   * @throws DeviceLostError if the device failed with the only copy of some elements
   */
  public LaunchOutcome launch(
      Device device,
      Scope scope,
      String site,
      List<ArrayUse> uses,
      boolean mayFault,
      KernelWork work) {
    lifetimes.revokeWritten(uses, site);
    return launcher.launch(
        device, scope.history(), site, gathered.withOwners(uses), mayFault, work);
  }

  /**
   * Whether a loop had better run as chunks, so that its results are downloaded while later inputs
   * are uploaded: if there is much of both, the host wanted its last results before any other loop
   * did, and chunks have not proved slower. It is to be asked once for each launch.
   */
  public boolean paysToOverlap(Scope scope, String site, List<ArrayUse> uses) {
    DeviceContext context = triesChunks && scope.history().isRegion() ? devices.current() : null;
    if (context == null || !context.policy().feedsHost(site)) {
      return false;
    }
    long written = 0;
    for (ArrayUse use : uses) {
      written += use.mustWrite().size() * use.array().element().bytes();
    }
    if (written < OverlapPolicy.LEAST_CHUNKED_BYTES) {
      return context.policy().favoursChunks(site, 0, written);
    }
    Traffic traffic = Traffic.of(scope, uses);
    return context.policy().favoursChunks(site, traffic.up(), traffic.down());
  }

  /**
   * Runs the launches of a loop's chunks, and downloads what each writes while the next is
   * uploaded.
   *
   * @param uses those of the whole loop
   * @return false, with nothing run, if the device has no room for them
   */
  public boolean overlap(Scope scope, String site, List<ArrayUse> uses, Runnable chunks) {
    return launcher.launchChunks(scope.history(), site, gathered.withOwners(uses), chunks);
  }

  /** Makes the host ready to run a loop itself, without guards. */
  public void hostAccess(Scope scope, String site, List<ArrayUse> uses) {
    lifetimes.revokeWritten(uses, site);
    scope.accesses().prepareLoop(uses, site);
  }

  /** An estimate, which waits for no other thread. */
  public Traffic bytesToMove(Scope scope, List<ArrayUse> uses) {
    return Traffic.of(scope, uses);
  }

  /** Whether the device in use could hold the arrays of a launch, with some room to spare. */
  public boolean fits(List<ArrayUse> uses, long scratchBytes) {
    DeviceContext context = devices.current();
    return context != null && context.memory().fits(uses, scratchBytes);
  }

  /** Downloads the arrays that are kept under a promise, and keeps them no longer. */
  public void revoke(Promise promise, String site, String why) {
    lifetimes.revoke(promise, site, why);
  }

  /** Downloads everything and frees its device memory. Later launches fail. */
  @Override
  public void close() {
    devices.close("detach", "the agent was detached");
  }

  DeviceManager devices() {
    return devices;
  }

  Launcher launcher() {
    return launcher;
  }
}
