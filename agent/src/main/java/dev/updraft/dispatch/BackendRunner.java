package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.ObjectTransfers;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.SharedCounters;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.log.Event;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.scope.Traffic;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one proved entry on a back end, and logs it. */
final class BackendRunner {
  /**
   * The heap has no room for the working copies that a launch on threads needs. Nothing has run.
   */
  static final class NoHeap extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** How many times as much it needs as it could have. */
    final double excess;

    NoHeap(double excess) {
      super(null, null, false, false);
      this.excess = excess;
    }

    /**
     * The iterations whose working copies should fit. Throws {@link Refused} if they are too few
     * for the threads.
     */
    int fewer(int trips, int threads) {
      int fewer = (int) (trips / Math.max(2, 2 * excess));
      if (fewer < threads) {
        throw refused();
      }
      return fewer;
    }

    Refused refused() {
      return Refused.tooLarge("the agent's share of the heap has no room for copies of its arrays");
    }
  }

  private static final String TOO_LARGE = " runs on threads where its data exceeds device-memory";
  private static final String TOO_LONG =
      " runs on threads where its kernels would exceed the time that the device allows them";

  final ProvedEntry launch;
  final CompiledVariant code;
  final List<ArrayUse> uses;
  final ObjectTransfers objects;

  /** The nanoseconds that the original loop is expected to take, or 0 if nobody has timed it. */
  double originalNanos;

  /** How many threads' entries it stands for. Those threads wait for it. */
  int chunks = 1;

  /** Whether it has run on threads. */
  boolean usedThreads;

  /** Where a launch on the device is recorded for later entries, if anywhere. */
  @Nullable RecordedLaunches recorder;

  final Specialisation specialisation;
  private final Dispatcher dispatch;
  private final Log log;
  private final @Nullable RecordedLaunch repeated;

  /** Set if the launch takes its indices from a counter that other workers share. */
  private @Nullable WorkerTurns turns;

  private boolean hasClaimed;

  BackendRunner(
      Dispatcher dispatch,
      ProvedEntry launch,
      CompiledVariant code,
      Specialisation specialisation,
      Log log) {
    this(dispatch, launch, code, specialisation, log, null);
  }

  /** For an entry with the values of an earlier one. */
  BackendRunner(Dispatcher dispatch, ProvedEntry launch, RecordedLaunch repeated) {
    this(dispatch, launch, repeated.code, repeated.specialisation, dispatch.log, repeated);
  }

  private BackendRunner(
      Dispatcher dispatch,
      ProvedEntry launch,
      CompiledVariant code,
      Specialisation specialisation,
      Log log,
      @Nullable RecordedLaunch repeated) {
    this.dispatch = dispatch;
    this.launch = launch;
    this.code = code;
    this.specialisation = specialisation;
    this.log = log;
    this.repeated = repeated;
    this.uses = repeated == null ? launch.uses() : repeated.uses;
    this.objects = new ObjectTransfers(launch);
    launch.scope().acquire(dispatch.program.initialisersSeen(), launch.site());
  }

  /**
   * Makes the launch claim its indices as it starts. Nothing may keep it from running them after
   * that, so this throws {@link Refused} if it could fail.
   */
  void claimsFirst(WorkerTurns workers) {
    for (Fault fault : launch.binding().variant().possible()) {
      if (fault.why().reason().equals(Refusal.PROGRESS)) {
        throw new Refused(fault.why());
      }
    }
    if (launch.binding().variant().mayFault()
        || launch.data().stream().anyMatch(data -> data.offHeap() != null)) {
      throw new Refused(
          Refusal.SHARED_COUNTER, "an iteration might fail, and the other workers would have left");
    }
    var unused = code.onThreads();
    turns = workers;
  }

  boolean hasClaimed() {
    return hasClaimed;
  }

  /** Runs the claimed iterations after all, whatever the heap budget says. */
  void runClaimed() {
    try {
      compute(code.onThreads(), dispatch.workers.count());
    } catch (Refused impossible) {
      throw new IllegalStateException(impossible.refusal().detail(), impossible);
    }
  }

  private void claim() {
    WorkerTurns workers = turns;
    if (workers != null && !hasClaimed) {
      Nest slice = launch.plan().nest();
      Expr counter = slice.claim().orElseThrow();
      Expr after = Objects.requireNonNull(slice.exits().get(0).stores().get(counter));
      if (!SharedCounters.claim(counter, after, launch.values())) {
        throw new Refused(Refusal.overtaken());
      }
      hasClaimed = true;
      workers.claimed();
    }
  }

  /** An estimate of the copies that it would cause in each place. */
  Traffic traffic() {
    PeeledLaunches peeled = specialisation.peeled;
    TrafficEstimate earlier =
        repeated != null ? repeated.traffic : peeled != null ? peeled.traffic : null;
    return earlier == null
        ? dispatch.residency.bytesToMove(launch.scope(), uses)
        : earlier.of(dispatch.residency, launch.scope(), uses);
  }

  /**
   * On the device if it can be done, else on threads. Throws {@link Refused}, with the data as it
   * was, if it faults.
   */
  void runOffloaded() {
    Optional<DeviceProgram> program =
        dispatch.mayUseDevice()
            ? code.onDevice(dispatch.accelerator, launch.site(), true)
            : Optional.empty();
    if (program.isEmpty() || !ranOnDevice(program.get())) {
      runOnThreads(dispatch.workers.count());
    }
  }

  boolean ranOnDevice(DeviceProgram program) {
    claim();
    objects.gather();
    boolean ran = launchedOn(program);
    if (ran) {
      objects.scatter();
    }
    return ran;
  }

  private boolean launchedOn(DeviceProgram program) {
    log.beginLaunch();
    long start = System.nanoTime();
    DeviceInfo device = program.device();
    if (!KernelTimeLimit.allowsInChunks(device, launch)) {
      dispatch.log.warn(launch.site() + TOO_LONG);
      return false;
    }
    Replay replay = Replay.of(dispatch, launch, code, specialisation.rule.math());
    boolean isShort = KernelTimeLimit.allows(device, launch.binding());
    Optional<ChunkedExecution> chunks =
        ChunkedExecution.overlapped(dispatch, device, launch, uses, specialisation);
    LaunchOutcome outcome =
        chunks.isPresent()
            ? LaunchOutcome.DONE
            : isShort
                ? program.run(launch, calls(program), uses, dispatch.residency, replay)
                : LaunchOutcome.NO_MEMORY;
    if (outcome == LaunchOutcome.NO_MEMORY) {
      program.connect(dispatch.residency, launch.site());
      chunks =
          ChunkedExecution.of(dispatch, device, launch, specialisation)
              .filter(ChunkedExecution::run);
      outcome = chunks.isPresent() ? LaunchOutcome.DONE : outcome;
    }
    if (chunks.isPresent() && chunks.get().endedOnThreads()) {
      logThreads(dispatch.workers.count(), System.nanoTime() - start);
      return true;
    }
    if (outcome == LaunchOutcome.DONE) {
      logLaunch(device.backend(), device.name(), System.nanoTime() - start);
    } else if (outcome == LaunchOutcome.FAILED) {
      code.giveUpDevice();
    } else if (outcome == LaunchOutcome.NO_MEMORY) {
      dispatch.log.warn(launch.site() + (isShort ? TOO_LARGE : TOO_LONG));
    }
    return outcome == LaunchOutcome.DONE;
  }

  private DeviceProgram.Calls calls(DeviceProgram program) {
    if (repeated != null) {
      return repeated.calls.areOf(program) ? repeated.calls : program.calls(launch);
    }
    if (specialisation.peeled != null) {
      return specialisation.peeled.calls(program, launch);
    }
    DeviceProgram.Calls calls = program.calls(launch);
    if (recorder != null) {
      recorder.add(this, calls);
    }
    return calls;
  }

  /** Throws {@link NoHeap} if the launch needs too much of the heap. */
  void runOnThreads(int threads) {
    ThreadProgram program = code.onThreads();
    long bytes = program.heapBytes(launch, threads);
    if (bytes > 0 && !dispatch.heap.reserve(bytes)) {
      throw new NoHeap((double) bytes / Math.max(1, dispatch.heap.available()));
    }
    try {
      claim();
      compute(program, threads);
    } finally {
      dispatch.heap.release(bytes);
    }
  }

  private void compute(ThreadProgram program, int threads) {
    objects.gather();
    dispatch.residency.hostAccess(launch.scope(), launch.site(), uses);
    log.beginLaunch();
    long start = System.nanoTime();
    program.run(launch, dispatch.workers, threads);
    objects.scatter();
    usedThreads = true;
    logThreads(threads, System.nanoTime() - start);
  }

  private void logThreads(int threads, long nanos) {
    logLaunch("threads", threads + " threads", nanos);
  }

  private void logLaunch(String backend, String device, long nanos) {
    Plan plan = launch.plan();
    long points = log.recording() ? launch.binding().points(plan) : 0;
    // Each iteration of a loop that the host repeats is an entry of the parallel loops within it.
    int entries = plan.repeatsRoot() ? launch.trips() : 1;
    for (int i = 0; i < entries; i++) {
      log.launch(
          new Event.Launch(
              launch.site(),
              backend,
              device,
              launch.trips() / entries,
              points,
              i == 0 ? nanos : 0,
              i == 0 ? (long) originalNanos : 0));
    }
    dispatch.tuning.trace(launch.site(), plan);
  }
}
