package dev.updraft.dispatch;

import dev.updraft.bind.WorkProfile;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a proved entry where it is fastest, as far as the measured times tell, and measures it in
 * turn.
 */
final class PlacementPolicy {
  /** The rest of an entry that is shorter does not repay threads whose code is new. */
  private static final double SHORTEST_REST = 20_000_000;

  /** Where several threads run a loop, it takes at most so many times its fastest entry. */
  private static final double ON_BUSY_CORES = 2;

  /** What the guards of its calls add to an iteration while data is on the device. */
  private static final double GUARDED_CALLS = 300;

  /** By how much a guess at the trips of a loop that depend on the data is taken to fall short. */
  private static final double UNDERESTIMATE = 8;

  private final Dispatcher dispatch;
  private final LoopGate gate;
  private final LoopEntry entry;
  private final EntryTimer timer;
  private final BackendRunner runner;
  private final ProvedEntry launch;
  private final CompiledVariant code;
  private final LoopTimes times;
  private final double work;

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
   * Throws {@link Refused}, with the program's data as it was, if the original loop is to run.
   *
   * @param entered when the attempt began, since its own time counts against offloading
   * @param share the part of the rest of the entry that the launch is
   */
  void run(long entered, double share) {
    double original = originalNanos(share);
    runner.originalNanos = original;
    boolean hasThreads = code.mayRunOnThreads() && !launch.plan().isPeeled();
    int threads = hasThreads ? gate.cores.threads(entered) : 1;
    threads = launch.plan().restructuring() == null ? Math.min(threads, launch.trips()) : threads;
    ThreadWarmUp warmUp = code.warmUp();
    double shared = LoopTimes.guessOnThreads(launch.binding(), original, threads);
    CopyTimes copies = new CopyTimes(runner.traffic());
    double host = times.best(work, original, shared).nanos();
    RegionPlacement region = gate.regionOf(entry);
    region.elapse((double) entry.region().advance(entered));
    if (gate.earlier.usedDevice()) {
      region.trustEarlierGain();
    }
    // Attempts in vain are made only now and then, so this entry may stand for several.
    double entries;
    CompilePolicy compilePolicy = new CompilePolicy(gate, region, code, launch.binding());
    if (launch.plan().isPeeled()) {
      entries =
          region.isOnDevice() ? 1 : gate.hotness.entriesSincePlacement(original / share) / share;
      compilePolicy.considerIteration(original, host + copies.forHost(), entries);
    } else {
      entries = gate.hotness.entriesSincePlacement(original);
      compilePolicy.consider(original, host + copies.forHost(), entries, entry.enclosing());
    }
    gate.hotness.placed();
    gate.deviceSaving += entries * compilePolicy.saving(original, host);
    DeviceProgram program = kernels(compilePolicy, host);
    if (program != null
        && new DevicePlacement(gate, entry, runner, program, copies)
            .ran(original, host, entries, entered)) {
      gate.hotness.add(original);
      return;
    }
    if (runner.chunks > 1) {
      throw unprofitable();
    }
    // The code for threads moves only its sections, where the original loop may take whole arrays.
    boolean sparesCopies = hasThreads && lossOfOriginal(copies) > copies.forHost() + original;
    double toBeat = againstThreads(original);
    if (!sparesCopies && !isReordered() && !prefersThreads(toBeat, shared, share, entered)) {
      if (entry.iterations() == 0 && share == 1 && copies.traffic().forHost() == 0) {
        timer.sample = times.size(work);
        timer.sampleWork = work;
      }
      // Threads or the device may yet take what is left of the entry.
      MonitorFuture<?> dryRun = warmUp.running();
      timer.awaited = dryRun != null ? dryRun : isCompiling() ? code.compiling() : null;
      timer.staysOpen = share < 1 || toBeat < original;
      throw unprofitable();
    }
    long waited = launch.scope().waitedNanos();
    long start = dispatch.clock.now();
    // A parallel stream has one thread here only because the original would use all cores itself.
    // Likewise the workers that share a counter give their cores up.
    boolean hasAllCores = runner.specialisation.claims || (gate.loop.isParallel() && sparesCopies);
    int used = hasAllCores ? dispatch.workers.count() : threads;
    runner.runOnThreads(
        (isReordered() || (sparesCopies && !hasAllCores)) && shared >= original ? 1 : used);
    long end = dispatch.clock.now();
    double launched = (double) (end - start - (launch.scope().waitedNanos() - waited));
    if (warmUp.acceptsLaunch(launched, original)) {
      double nanos = times.recurring(work, (double) (start - entered), launched, original);
      times.ranOnThreads(work, Math.max(1, nanos), original, end);
    }
    gate.hotness.add(original);
  }

  /**
   * What the original loop would lose to the region's data on the device. The JDK runs a stream
   * without guards, so all of that would have to travel again. A loop that calls the program's
   * methods or reads off-heap data keeps its guards instead, unless they cost more.
   */
  private double lossOfOriginal(CopyTimes copies) {
    double guards = Double.POSITIVE_INFINITY;
    if (gate.loop.form() == LoopOutline.Form.BYTECODE) {
      boolean calls =
          (!gate.loop.weight().flat() || !launch.data().stream().allMatch(HostData::isInArrays))
              && launch.plan().root().body().stream().noneMatch(Loop.class::isInstance);
      guards = calls ? GUARDED_CALLS * launch.trips() : 0;
    }
    return guards == 0
        ? copies.unguarded()
        : Math.max(copies.unguarded(), Math.min(guards, CopyTimes.ofAllHeld(launch.scope())));
  }

  /** What the original loop would take for the launch. Most errors in its times are upwards. */
  private double originalNanos(double share) {
    double fastest = share * timer.shareLeft(entry) * gate.hotness.entries.fastest(timer.firstSpan);
    double forecast = timer.remainingNanos();
    if (entry.iterations() > 0 && share == 1) {
      // The timer takes the remaining iterations for as long as the latest.
      forecast *= WorkProfile.growth(launch.plan().root(), launch.values());
    }
    double expected = share * forecast;
    if (!timer.hasOutlastedJit()) {
      // The first iterations of a triangle suggest far less than a whole entry has since taken.
      expected =
          Math.max(share * times.plausible(work / share, forecast), Math.min(expected, fastest));
    }
    // Iterations that have just run tell more than earlier entries do.
    double lately = entry.iterations() > 0 ? expected : times.original(work, expected);
    if (fastest > 0 && (gate.cores.concurrentEntries() > 1 || launch.plan().isPeeled())) {
      // The program's threads lose their cores to each other, and to the agent's. The loops within
      // a peeled iteration also lose time to their own attempts.
      lately = Math.min(lately, ON_BUSY_CORES * fastest);
    }
    return gate.hotness.whenCompiled(
        timer.hasOutlastedJit() ? lately : times.unlessHeldUp(work, lately, fastest),
        fastest,
        gate.isCold() ? gate.slowestWhenCompiled(work) : Double.POSITIVE_INFINITY);
  }

  /**
   * The original's time that threads have to beat. Code on the Vector API is many times slower
   * until C2 has compiled it, and may then outrun the threads' scalar code. So an entry starts on
   * the hope of that, and its first iterations tell whether threads take the rest.
   */
  private double againstThreads(double original) {
    return runner.specialisation.hasVectors
            && times.hasRunOnThreads()
            && entry.iterations() == 0
            && entry.canRevisit()
        ? gate.hotness.withVectors(original, work)
        : original;
  }

  private boolean prefersThreads(double original, double shared, double share, long now) {
    boolean isLate = entry.iterations() > 0 && original / share < SHORTEST_REST;
    ThreadWarmUp warmUp = code.warmUp();
    boolean outlastsColdCode = !entry.canRevisit() && mayBeLong(original);
    boolean prefers =
        !isLate
            && (outlastsColdCode || warmUp.running() == null)
            && !(gate.waiting.expectsKernelsSoon() && isCompiling())
            && repaysThreadCode(original / share, shared / share)
            && !times.awaitsJit(now)
            && times.bestOrTrial(work, original, shared) == Place.THREADS;
    // A launch cannot be called back, so the loss of a long one would have no bound.
    boolean loses =
        prefers
            && entry.canRevisit()
            && original > ThreadWarmUp.OUTLASTS_COLD_CODE
            && dispatch.clock.isReal()
            && !times.hasRunOnThreads()
            && warmUp.foretellsLoss(original / work, gate.cores.threads(now));
    if (prefers && !outlastsColdCode && warmUp.isDue()) {
      if (entry.enclosing().coversInnerLoops()) {
        // The JIT's time is better spent on the code of the loop around this one.
        return false;
      }
      warmUp.start(dispatch, launch, original);
      return warmUp.running() == null && !loses;
    }
    return prefers && !loses;
  }

  /**
   * Whether the entry may outlast cold code. Before any has been timed, the trips of an inner loop
   * that depend on the data are only a low guess.
   */
  private boolean mayBeLong(double original) {
    boolean isGuessed =
        Double.isNaN(timer.remainingNanos())
            && Statements.all(launch.plan().root().body(), Loop.class).stream()
                .anyMatch(loop -> !loop.isCounted());
    return original * (isGuessed ? UNDERESTIMATE : 1) > ThreadWarmUp.OUTLASTS_COLD_CODE;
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

  /** The original loop would add such a sum in another order than both other places do. */
  private boolean isReordered() {
    return launch.plan().reductions().isInexact();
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
  private @Nullable DeviceProgram kernels(CompilePolicy compilePolicy, double host) {
    MonitorFuture<Optional<DeviceProgram>> compiling = code.compiling();
    if (compiling == null) {
      return null;
    }
    // A loop that grows from entry to entry should not take its region's data home meanwhile.
    DeviceProgram standIn = compiling.isDone() || isReordered() ? null : code.standIn();
    if (standIn != null && gate.regionOf(entry).isOnDevice()) {
      return standIn;
    }
    if (!compiling.isDone() && dispatch.clock.isReal() && gate.waiting.awaitsKernels(entry)) {
      dispatch.kernelWaits.await(compiling);
    }
    if (!compiling.isDone() && dispatch.clock.isReal()) {
      if (!compilePolicy.isOutlastedBy(host)) {
        return null;
      }
      if (entry.canRevisit() && !isReordered()) {
        // Threads could not be called back, whereas the original loop can hand over at any
        // iteration.
        timer.awaited = compiling;
        throw unprofitable();
      }
    }
    return compiling.join().orElse(null);
  }
}
