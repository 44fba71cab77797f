package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Binding;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.NestState;

/**
 * Launches an entry whose kernels are ready if that is expected to pay, and tells its loop and its
 * region what it took. Times are nanoseconds.
 */
final class DevicePlacement {
  private static final double LONGEST_RETURN = 200_000_000;

  /** A first upload also allocates, and runs code that the JIT has not compiled. */
  private static final double FIRST_UPLOAD_FACTOR = 4;

  private final Dispatcher dispatch;
  private final LoopGate gate;
  private final LoopEntry entry;
  private final BackendRunner runner;
  private final DeviceProgram program;
  private final CopyTimes copies;
  private final RegionPlacement region;
  private final double work;
  private final DeviceTrial trial;

  DevicePlacement(
      LoopGate gate,
      LoopEntry entry,
      BackendRunner runner,
      DeviceProgram program,
      CopyTimes copies) {
    this.dispatch = gate.dispatch;
    this.gate = gate;
    this.entry = entry;
    this.runner = runner;
    this.program = program;
    this.copies = copies;
    this.region = gate.regionOf(entry);
    this.work = runner.launch.binding().work();
    this.trial = gate.times.size(work).onDevice;
  }

  /**
   * Returns whether the entry has run on the device.
   *
   * @param host its time in the best place on the host
   * @param entries how many entries it stands for
   * @param entered when the attempt began
   */
  boolean ran(double original, double host, double entries, long entered) {
    if (entry.enclosing() == NestState.PEELED && !region.isOnDevice()) {
      // Its losses would count as the time of the loop around it, whose kernels are on their way.
      return false;
    }
    trial.enter(region.epoch());
    double measured = gate.times.kernel(work, Double.NaN);
    double guess = Double.isNaN(measured) || trial.isRunning() ? guess(original) : measured;
    boolean isPrepared = !region.isPreparing();
    double kernel = trial.kernel(gate.times.kernel(work, guess), guess, host, isPrepared);
    if (!isAdmitted(kernel, host, entries)) {
      trial.ranOnHost(entries * host);
      return false;
    }
    // Admitting the entry may have moved the region to the device, which starts an epoch.
    trial.enter(region.epoch());
    region.invest(FIRST_UPLOAD_FACTOR * copies.once());
    return launch(host, entered, isPrepared);
  }

  private double guess(double original) {
    // Under a simulated clock any device is expected to win, so that tests on a CPU reach it too.
    DeviceInfo device = dispatch.clock.isReal() ? program.device() : null;
    Binding binding = runner.launch.binding();
    double guess = LoopTimes.guessOnDevice(binding, original, program.points(binding), device);
    // One of several kernels may have far fewer threads than the widest.
    return device != null && device.gpu() && binding.profile() == null
        ? Math.max(guess, LoopTimes.GPU_THREAD * program.workOfOneThread(binding))
        : guess;
  }

  private boolean isAdmitted(double kernel, double host, double entries) {
    double onHost = host + copies.forHost();
    // Data that no other entry of the region uses travels for each launch.
    double usual =
        gate.attempts.isAlone(entry) ? copies.forDevice() - copies.once() : trial.usualCopies();
    if (!trial.isRunning() && gate.times.triesHost(work, onHost, kernel + usual)) {
      return false;
    }
    // The program's threads that run the loop at once have a core each, but share the device.
    int sharing = gate.cores.concurrentEntries();
    double saving =
        RegionPlacement.saving(
            onHost, sharing * kernel, sharing * copies.forDevice(), sharing * usual);
    double foreseen = RegionPlacement.foreseen(saving, host, entry.laterEntries());
    boolean isAdmitted =
        (region.isOnDevice() && trial.endures(saving, leaving()))
            || region.admits(saving, copies.forDevice(), entries, foreseen);
    if (!isAdmitted && saving > host / 3 && !region.hasLost()) {
      // A launch would have paid, but the region has yet to earn its move to the device.
      gate.attempts.grantAttempt();
    }
    return isAdmitted;
  }

  /** What going back to the host costs once. A second run has not had the loop compiled there. */
  private double leaving() {
    return gate.earlier.usedDevice()
        ? Math.min(gate.loop.weight().recompileNanos(), LONGEST_RETURN)
        : 0;
  }

  private boolean launch(double host, long entered, boolean isPrepared) {
    Scope scope = runner.launch.scope();
    boolean isTrial = trial.isRunning();
    boolean timed = trial.timesNextLaunch();
    long waited = scope.waitedNanos();
    if (timed) {
      scope.awaitKernels();
    }
    long start = isTrial ? dispatch.clock.now() : entered + scope.waitedNanos() - waited;
    if (!runner.ranOnDevice(program)) {
      return false;
    }
    if (timed) {
      scope.awaitKernels();
    }
    long end = dispatch.clock.now();
    double cold = dispatch.clock.isReal() ? dispatch.launchWarmUp.launched() : 0;
    if (timed) {
      double warm = end - start - copies.uploads() - cold;
      gate.times
          .size(work)
          .measured(Place.DEVICE, work, Math.max(warm, Math.max(1, end - start) / 5.0));
      trial.timed(isPrepared);
    }
    trial.launched(copies.forDevice() - copies.once());
    if (isTrial) {
      entry.region().advance(end);
    }
    // The region is charged for its waits as a whole. Downloads that were spared are no gain, as
    // only the device needs any.
    double elapsed = Math.max(0, end - entered - (scope.waitedNanos() - waited) - cold);
    double gain = host - runner.chunks * elapsed;
    // A first launch also waits for proofs and runs cold code. Its loop's trial judges it instead.
    region.credit(isTrial ? Math.max(0, gain) : gain);
    return true;
  }
}
