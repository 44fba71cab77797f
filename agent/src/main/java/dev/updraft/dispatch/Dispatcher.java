package dev.updraft.dispatch;

import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.execution.live.LiveProgram;
import dev.updraft.execution.threads.Workers;
import dev.updraft.execution.verify.Verifier;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.support.HeapBudget;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.Offloader;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What the gates of all loops share. */
public final class Dispatcher implements Offloader, AutoCloseable {
  /** The operations below which no back end can beat a loop whose data is on the host. */
  static final double LEAST_WORK = 150_000;

  /** So many threads that share the counters of profiled code slow it down many times over. */
  private static final int FEWEST_CONTENDING = 4;

  final Config config;
  final Log log;
  final Clock clock;
  final Tuning tuning;
  final LiveProgram program;
  final Residency residency;
  final Verifier verifier;
  final StoredProfile profile;
  final KernelWaits kernelWaits;
  final Accelerator accelerator;
  final Workers workers;
  final AnalysisThreads analysisThreads;
  final HeapBudget heap = new HeapBudget();
  final PlanCache plans = new PlanCache(HeapBudget.forPlans());
  final BusyThreads busyThreads = new BusyThreads();
  final ParallelStreams parallelStreams = new ParallelStreams();
  final LaunchWarmUp launchWarmUp = new LaunchWarmUp();

  /**
   * The time spent on analyses that ended in no plan. Each makes the next wait for a hotter loop.
   */
  final AtomicLong fruitlessNanos = new AtomicLong();

  final BreakEven breakEven;

  /** Whether the program has been seen to use all cores itself. */
  volatile boolean keepsCoresBusy;

  /** Whether any loop has been offloaded. */
  boolean hasLaunched;

  private final long started;
  private final JitDirectives directives;
  private final JitBacklog jitBacklog = new JitBacklog();
  private final Map<String, Hotness.OfMethod> methods = new ConcurrentHashMap<>();
  private final Map<String, RegionPlacement> regions = new ConcurrentHashMap<>();

  /** {@code opener} is called at most once, when a device is first needed. */
  public Dispatcher(
      Config config,
      Log log,
      Classes classes,
      Residency residency,
      Supplier<Optional<Device>> opener,
      Clock clock,
      Tuning tuning,
      StoredProfile profile) {
    this.config = config;
    this.log = log;
    this.clock = clock;
    this.started = clock.isReal() ? clock.now() : 0;
    this.tuning = tuning;
    this.workers = new Workers(tuning.chunkOrder());
    this.breakEven =
        clock.isReal()
            ? BreakEven.of(tuning.cores(), config.backend() != Config.Backend.THREADS)
            : BreakEven.none();
    this.directives =
        new JitDirectives(
            () -> !always() && (tuning.cores() <= JitDirectives.MOST_CORES || keepsCoresBusy),
            config.backend() != Config.Backend.THREADS,
            classes::trustedLookup);
    this.analysisThreads =
        new AnalysisThreads(Specialisations.mostAtOnce(tuning.cores()), directives::add);
    this.profile = profile;
    this.kernelWaits = new KernelWaits(profile.worthWaiting());
    this.program = new LiveProgram(classes);
    this.residency = residency;
    this.verifier = new Verifier(residency, log);
    this.accelerator = new Accelerator(opener, residency, log, always());
    if (profile.wantedDevice() && mayUseDevice()) {
      accelerator.compileAhead(profile.uncompiled());
    }
  }

  @Override
  public Gate gateFor(LoopOutline loop) {
    return new LoopGate(this, loop);
  }

  @Override
  public long leastSpan(LoopWeight weight) {
    if (always() || !clock.isReal()) {
      return 0;
    }
    return weight.flat() ? leastFlatSpan(weight.operations()) : 2;
  }

  /** The fewest iterations that may pay, for a loop without inner loops and calls. */
  public static long leastFlatSpan(double operations) {
    return (long) (LEAST_WORK / operations);
  }

  @Override
  public boolean repaysInnerGates(
      LoopWeight weight, NestState state, double spent, double foreseen) {
    if (state != NestState.OPEN && !mayUseDevice()) {
      // Threads gain most from the loop itself, so its own verdict is worth waiting for.
      return false;
    }
    boolean hasBusyCores =
        clock.isReal() && !accelerator.isStarted() && parallelStreams.keepCoresBusy(clock.now());
    // The streams that make the iterations long have gates that are always on.
    double share = hasBusyCores ? parallelStreams.serialShare(clock.now()) : 1;
    if (hasBusyCores && share * (spent + foreseen) < breakEven.onBusyCores()) {
      return false;
    }
    boolean isBelieved = spent >= breakEven.forForecast(weight) && jitIsIdle();
    return share * breakEven.counted(spent, isBelieved ? foreseen : 0)
        >= breakEven.forInnerGates(weight);
  }

  @Override
  public boolean repaysCallees(LoopWeight weight, NestState state, double spent, double foreseen) {
    // Where data may be on a device, a callee's guards are of use even if its loops stay.
    return mayUseDevice() || repaysInnerGates(weight, state, spent, foreseen);
  }

  @Override
  public int contendingThreads() {
    if (always() || !clock.isReal()) {
      return 1;
    }
    long now = clock.now();
    busyThreads.note(now);
    int busy = Math.min(tuning.cores(), busyThreads.count(now));
    return busy >= FEWEST_CONTENDING ? busy : 1;
  }

  @Override
  public boolean passesOverStreams() {
    return parallelStreams.arePassedOver(clock);
  }

  @Override
  public boolean repaysWeaving(int instructions) {
    return !mayLeaveCalleesAlone() || breakEven.repaysWeaving(instructions);
  }

  @Override
  public boolean repaysWeavingForLambda() {
    return !mayLeaveCalleesAlone() || breakEven.hasSeveralHelpers();
  }

  private boolean mayLeaveCalleesAlone() {
    return tuning.lacksGpu() && !always() && !config.verify();
  }

  @Override
  public void weaves(int bytes) {
    directives.weaves(bytes);
  }

  @Override
  public boolean hasPaidBefore(String loop, int checksum) {
    return profile.hasPaid(loop, checksum);
  }

  @Override
  public boolean expectsDevice() {
    return always() || accelerator.isStarted();
  }

  @Override
  public void charge(String region, long nanos) {
    RegionPlacement placement = regions.get(region);
    if (placement != null) {
      placement.charge(nanos);
    }
  }

  /** Where loops run, in words. {@code now} makes the choice if it has not been made. */
  public String backend(boolean now) {
    return accelerator.describe(now).orElse("not chosen yet, as no loop has needed a device");
  }

  /** Keeps what this run has measured for the next. */
  public void saveProfile() {
    // Times under verification say nothing of an ordinary run.
    if (!config.verify()) {
      profile.save(accelerator.isStarted(), accelerator.uncompiled());
    }
  }

  /** Frees the device. The residency must have been closed. */
  @Override
  public void close() {
    workers.close();
    accelerator.close();
  }

  boolean always() {
    return config.when() != Config.When.PROFITABLE;
  }

  /** The nanoseconds since the agent started. */
  long uptime() {
    return clock.now() - started;
  }

  boolean mayUseDevice() {
    return config.backend() != Config.Backend.THREADS && !accelerator.isAbsent();
  }

  Hotness hotnessOf(LoopOutline loop) {
    // A loop is named by its method, and then by its line or its index.
    String name = loop.name();
    int end = Math.max(name.lastIndexOf(':'), name.lastIndexOf('@'));
    String method = end < 0 ? name : name.substring(0, end);
    Hotness.OfMethod fresh = new Hotness.OfMethod();
    Hotness.OfMethod known = methods.putIfAbsent(method, fresh);
    if (known == null && clock.isReal()) {
      jitBacklog.add(breakEven.forCompiling(loop.weight()), clock.now());
    }
    return new Hotness(loop.weight(), breakEven, known == null ? fresh : known);
  }

  /** Whether HotSpot has probably compiled the hot methods, so that their times can be believed. */
  boolean jitIsIdle() {
    return !clock.isReal() || jitBacklog.isClear(clock.now());
  }

  RegionPlacement region(String name) {
    return regions.computeIfAbsent(name, RegionPlacement::new);
  }
}
