package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.bind.Binding;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.residency.scope.Scope;
import dev.updraft.residency.scope.Traffic;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopEntry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a proved entry where it is fastest, as far as the measured times tell, and measures it in
 * turn.
 */
final class PlacementPolicy {
  /** What the host spends on an entry that is launched, beside the kernel and large copies. */
  private static final double PER_ENTRY = 100_000;

  private static final double PER_COPY = 30_000;
  private static final double PARTIAL_COPY = 1_000_000;
  private static final double PER_ROW = 400;
  private static final double BYTES_PER_NANO = 20;

  /** What starting a driver takes, and what compiling a kernel does. */
  private static final double DRIVER_NANOS = 700_000_000;

  private static final double COMPILER_NANOS = 400_000_000;

  private static final double CACHED_KERNEL_NANOS = 30_000_000;

  /** A loop is compiled once its region is worth it, and it has missed so much itself. */
  private static final double MISSED_FOR_KERNEL = 10_000_000;

  /** The rest of an entry that is shorter does not repay threads whose code is new. */
  private static final double SHORTEST_REST = 20_000_000;

  private static final double LONGEST_RETURN = 200_000_000;

  private final Dispatcher dispatch;
  private final LoopGate gate;
  private final LoopEntry entry;
  private final EntryTimer timer;
  private final BackendRunner runner;
  private final ProvedEntry launch;
  private final CompiledVariant code;
  private final LoopTimes times;
  private final double work;

  /** How many entries this one stands for, since attempts in vain are made only now and then. */
  private double entries = 1;

  PlacementPolicy(LoopGate gate, LoopEntry entry, EntryTimer timer, BackendRunner runner) {
    this.dispatch = gate.dispatch;
    this.gate = gate;
    this.entry = entry;
    this.timer = timer;
    this.runner = runner;
    this.launch = runner.launch;
    this.code = runner.code;
    this.times = gate.times;
    this.work = launch.binding().work();
  }

  /**
   * Starts the compiler in the background if the time that a loop and its region lose on the host
   * justifies it.
   *
   * @param hostNanos the time of the entry in the best place on the host
   * @param entries how many such entries this stands for
   */
  static void considerCompiling(
      LoopGate gate,
      RegionPlacement region,
      CompiledVariant code,
      Binding binding,
      double original,
      double hostNanos,
      double entries) {
    Dispatcher dispatch = gate.dispatch;
    if (code.compiling() != null || !dispatch.mayUseDevice()) {
      return;
    }
    double missed = entries * saving(gate, binding, original, hostNanos);
    gate.missedNanos += missed;
    double cost = !dispatch.accelerator.isStarted() && gate.hasNoIdleCore() ? DRIVER_NANOS : 0;
    boolean worthIt = region.deservesKernels(missed, cost) && gate.missedNanos >= MISSED_FOR_KERNEL;
    // A driver delays the JVM's exit, so it is not started for one entry that ends before it is
    // ready.
    boolean inVain =
        !gate.placedBefore
            && !dispatch.accelerator.isOpen()
            && !outlastsCompiler(gate, entries * hostNanos);
    // A loop that stayed behind would bring the data of its region's other loops home.
    if (gate.earlier.usedDevice() || (worthIt && !inVain) || (region.hasKernels() && missed > 0)) {
      gate.compiledFor = region;
      region.compiles(
          code.compile(dispatch.accelerator, gate.loop.name()),
          gate.loop.weight().recompileNanos());
    }
  }

  /** What a kernel would probably save of an entry's time on the host. */
  static double saving(LoopGate gate, Binding binding, double original, double hostNanos) {
    double points = 1;
    for (int extent : binding.extents().values()) {
      points *= extent;
    }
    double guess = LoopTimes.guessOnDevice(binding, original, points, null);
    double onDevice = PER_ENTRY + gate.times.kernel(binding.work(), guess);
    return Math.max(0, hostNanos / gate.concurrentEntries() - onDevice);
  }

  private static boolean outlastsCompiler(LoopGate gate, double hostNanos) {
    double driver = gate.dispatch.accelerator.isOpen() ? 0 : DRIVER_NANOS;
    return hostNanos
        >= 1.5 * (driver + (gate.earlier.usedDevice() ? CACHED_KERNEL_NANOS : COMPILER_NANOS));
  }

  /**
   * Throws {@link Refused}, with the program's data as it was, if the original loop is to run.
   *
   * @param entered when the attempt began, since its own time counts against offloading
   * @param share the part of the rest of the entry that the launch is
   */
  void run(long entered, double share) {
    // Iterations that have just run tell more than earlier entries do.
    double forecast = timer.remainingNanos();
    double expected =
        share * (timer.hasOutlastedJit() ? forecast : times.plausible(work / share, forecast));
    double lately = entry.iterations() > 0 ? expected : times.original(work, expected);
    double fastest = share * timer.shareLeft(entry) * gate.hotness.entries.fastest(timer.firstSpan);
    double original =
        gate.hotness.whenCompiled(
            timer.hasOutlastedJit() ? lately : times.unlessHeldUp(work, lately, fastest),
            fastest,
            work);
    runner.originalNanos = original;
    int threads = code.mayRunOnThreads() ? gate.threads(entered) : 1;
    threads = launch.plan().restructuring() == null ? Math.min(threads, launch.trips()) : threads;
    ThreadWarmUp warmUp = code.warmUp();
    double shared = LoopTimes.guessOnThreads(launch.binding(), original, threads);
    Traffic traffic = dispatch.residency.bytesToMove(launch.scope(), runner.uses);
    double host = times.best(work, original, shared).nanos();
    RegionPlacement region = gate.regionOf(entry);
    region.elapse((double) entry.region().advance(entered));
    if (gate.earlier.usedDevice()) {
      region.trustEarlierGain();
    }
    entries = gate.entriesSincePlacement(original);
    considerCompiling(
        gate, region, code, launch.binding(), original, host + copiesForHost(traffic), entries);
    gate.placedBefore = true;
    gate.deviceSaving += entries * saving(gate, launch.binding(), original, host);
    DeviceProgram program = kernels(host);
    if (program != null && ranOnDevice(program, region, traffic, original, host, entered)) {
      gate.hotness.add(original);
      return;
    }
    // The code for threads moves only its sections, where the original loop may take whole arrays.
    boolean sparesCopies =
        code.mayRunOnThreads() && transfer(traffic.unguarded()) > copiesForHost(traffic) + original;
    if (!sparesCopies && !prefersThreads(original, shared, share, entered)) {
      if (entry.iterations() == 0 && share == 1 && traffic.forHost() == 0) {
        timer.sample = times.size(work);
        timer.sampleWork = work;
      }
      // Threads or the device may yet take what is left of the entry.
      MonitorFuture<?> dryRun = warmUp.running();
      timer.awaited = dryRun != null ? dryRun : isCompiling() ? code.compiling() : null;
      timer.staysOpen = share < 1;
      throw unprofitable();
    }
    long waited = launch.scope().waitedNanos();
    long start = dispatch.clock.now();
    runner.runOnThreads(threads);
    long end = dispatch.clock.now();
    long waits = launch.scope().waitedNanos() - waited;
    if (warmUp.acceptsLaunch((double) (end - start - waits), original)) {
      times.ranOnThreads(work, Math.max(1, end - entered - waits), original, end);
    }
    gate.hotness.add(original);
  }

  private boolean prefersThreads(double original, double shared, double share, long now) {
    boolean isLate = entry.iterations() > 0 && original / share < SHORTEST_REST;
    ThreadWarmUp warmUp = code.warmUp();
    boolean outlastsColdCode = !entry.canRevisit() && original > ThreadWarmUp.OUTLASTS_COLD_CODE;
    boolean prefers =
        !isLate
            && (outlastsColdCode || warmUp.running() == null)
            && !(gate.earlier.usedDevice() && isCompiling())
            && repaysThreadCode(original / share, shared / share)
            && !times.awaitsJit(now)
            && times.bestOrTrial(work, original, shared) == Place.THREADS;
    if (prefers && !outlastsColdCode && warmUp.isDue()) {
      if (entry.enclosing().coversInnerLoops()) {
        // The JIT's time is better spent on the code of the loop around this one.
        return false;
      }
      warmUp.start(dispatch, launch, original);
      return warmUp.running() == null;
    }
    return prefers;
  }

  /** Whether the code for threads has run before, or will save more than the JIT takes over it. */
  private boolean repaysThreadCode(double original, double onThreads) {
    if (times.hasRunOnThreads() || code.warmUp().hasStarted() || !dispatch.clock.isReal()) {
      return true;
    }
    double future = Math.max(gate.hotness.spent(), original * (1 + entry.laterEntries()));
    return future * (1 - onThreads / original)
        >= dispatch.breakEven.forThreadCode(code.statements());
  }

  private boolean isCompiling() {
    MonitorFuture<?> compiling = code.compiling();
    return compiling != null && !compiling.isDone();
  }

  static Refused unprofitable() {
    return new Refused(Refusal.NOT_PROFITABLE, "the original loop is faster at this size");
  }

  /**
   * Null if there are none yet. An entry that the host would take much longer over than the
   * compiler waits for them.
   */
  private @Nullable DeviceProgram kernels(double host) {
    MonitorFuture<Optional<DeviceProgram>> compiling = code.compiling();
    if (compiling == null) {
      return null;
    }
    if (!compiling.isDone() && dispatch.clock.isReal() && !gate.earlier.repaysWaiting()) {
      if (!outlastsCompiler(gate, host)) {
        return null;
      }
      if (entry.canRevisit()) {
        // Threads could not be called back, whereas the original loop can hand over at any
        // iteration.
        timer.awaited = compiling;
        throw unprofitable();
      }
    }
    return compiling.join().orElse(null);
  }

  private boolean ranOnDevice(
      DeviceProgram program,
      RegionPlacement region,
      Traffic traffic,
      double original,
      double host,
      long entered) {
    // Under a simulated clock any device is expected to win, so that tests on a CPU reach it too.
    DeviceInfo device = dispatch.clock.isReal() ? program.device() : null;
    double points = program.points(launch.binding());
    double guess = LoopTimes.guessOnDevice(launch.binding(), original, points, device);
    DeviceTrial trial = times.size(work).onDevice;
    trial.enter(region.epoch());
    double kernel = trial.kernel(times.kernel(work, guess), guess, host);
    double uploads = transfer(traffic.up()) + traffic.newRows() * PER_ROW;
    double copies = uploads + transfer(traffic.down());
    double copiesForHost = copiesForHost(traffic);
    double saving =
        RegionPlacement.saving(host + copiesForHost, kernel, copies, trial.usualCopies());
    if ((!trial.isRunning() && times.triesHost(work, host + copiesForHost, kernel))
        || !((region.isOnDevice() && trial.endures(saving, leaving()))
            || region.admits(saving, copies, entries))) {
      trial.ranOnHost();
      return false;
    }
    trial.enter(region.epoch());
    Scope scope = launch.scope();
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
    if (timed) {
      times
          .size(work)
          .measured(
              Place.DEVICE, work, Math.max(end - start - uploads, Math.max(1, end - start) / 5.0));
    }
    trial.launched(copies);
    if (isTrial) {
      entry.region().advance(end);
    }
    // The region is charged for its waits as a whole. Downloads that were spared are no gain, as
    // only the device needs any.
    double gain = host - (end - entered) + (scope.waitedNanos() - waited);
    // A first launch also waits for proofs and runs cold code. Its loop's trial judges it instead.
    region.credit(isTrial ? Math.max(0, gain) : gain);
    return true;
  }

  /** What going back to the host costs once. A second run has not had the loop compiled there. */
  private double leaving() {
    return gate.earlier.usedDevice()
        ? Math.min(gate.loop.weight().recompileNanos(), LONGEST_RETURN)
        : 0;
  }

  /**
   * The copies that running on the host would cause: now, and when later kernels need its results.
   * Bringing a part of an array home also drains the device's queue and splits the array's
   * sections.
   */
  private static double copiesForHost(Traffic traffic) {
    double exact = transfer(traffic.forHost()) + transfer(traffic.invalidated());
    return Math.max(exact, Math.min(transfer(traffic.unguarded()), exact + PARTIAL_COPY));
  }

  private static double transfer(long bytes) {
    return bytes == 0 ? 0 : PER_COPY + bytes / BYTES_PER_NANO;
  }
}
