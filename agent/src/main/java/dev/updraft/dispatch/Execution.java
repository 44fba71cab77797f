package dev.updraft.dispatch;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.threads.ThreadProgram;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.log.Log;
import dev.updraft.residency.Outcome;
import dev.updraft.residency.Traffic;
import dev.updraft.residency.Use;
import dev.updraft.run.DeviceProgram;
import dev.updraft.run.Launch;
import java.util.List;
import java.util.Optional;

/** Runs one proved entry where it is best run. */
final class Execution {
  private final Dispatch dispatch;
  private final Launch launch;
  private final Compiled code;
  private final Specialisation fitting;
  private final Costs costs;
  private final Log log;
  private final List<Use> uses;
  private final double work;

  Execution(Dispatch dispatch, Launch launch, Compiled code, Specialisation fitting, Log log) {
    this.dispatch = dispatch;
    this.launch = launch;
    this.code = code;
    this.fitting = fitting;
    this.costs = fitting.costs;
    this.log = log;
    this.uses = launch.uses();
    this.work = launch.binding().work();
  }

  /**
   * Throws {@link Refused}, with the program's data as it was, if the original loop is to run.
   *
   * @param entered when the entry reached the gate
   */
  void run(long entered) {
    // A sum that may be reordered must be reordered in the same way on every run.
    if (dispatch.always()
        || (launch.plan().reductions().isInexact() && work > 20 * Throttle.LEAST_WORK)) {
      runOffloaded();
    } else if (launch.plan().reductions().isInexact()) {
      throw unprofitable();
    } else {
      runWhereFastest(entered);
    }
  }

  /** On the device if it can be done, else on threads. */
  void runOffloaded() {
    Optional<DeviceProgram> program = code.onDevice(dispatch.accelerator, launch.site(), true);
    if (program.isEmpty() || !ranOnDevice(program.get())) {
      runOnThreads(0);
    }
  }

  private void runWhereFastest(long entered) {
    long proving = System.nanoTime() - entered;
    int threads = dispatch.workers.count();
    DeviceProgram program = null;
    if (code.isSettled() || (costs.deservesDevice(work) && !dispatch.accelerator.isAbsent())) {
      boolean waits = costs.outlastsStart(work, threads);
      program = code.onDevice(dispatch.accelerator, launch.site(), waits).orElse(null);
    }
    Traffic traffic = dispatch.residency.bytesToMove(launch.scope(), uses);
    if (traffic.forHost() == 0 && costs.host(work).wantsSample(work, entered, System.nanoTime())) {
      throw unprofitable();
    }
    double points = program == null ? 0 : program.points(launch.binding());
    Costs.Place place =
        costs.choose(work, points, traffic, threads, program == null ? null : program.device());
    if (place == Costs.Place.ORIGINAL) {
      throw unprofitable();
    }
    long start = System.nanoTime();
    if (place == Costs.Place.DEVICE && program != null && ranOnDevice(program)) {
      long nanos = proving + System.nanoTime() - start;
      costs.measuredDevice(work, points, traffic, program.device(), nanos);
    } else {
      runOnThreads(proving);
    }
  }

  static Refused unprofitable() {
    return new Refused(Refusal.NOT_PROFITABLE, "the original loop is faster at this size");
  }

  private boolean ranOnDevice(DeviceProgram program) {
    long start = System.nanoTime();
    Optional<Streaming> chunks = Streaming.overlapped(dispatch, launch, uses, fitting);
    Outcome outcome =
        chunks.isPresent() ? Outcome.DONE : program.run(launch, uses, dispatch.residency);
    if (outcome == Outcome.NO_MEMORY) {
      chunks = Streaming.of(dispatch, launch, fitting).filter(Streaming::run);
      outcome = chunks.isPresent() ? Outcome.DONE : outcome;
    }
    if (chunks.isPresent() && chunks.get().endedOnThreads()) {
      logThreads(System.nanoTime() - start);
      return true;
    }
    if (outcome == Outcome.DONE) {
      DeviceInfo device = program.device();
      log.launch(
          launch.site(),
          device.backend(),
          device.name(),
          launch.trips(),
          System.nanoTime() - start);
    } else if (outcome == Outcome.FAILED) {
      code.giveUpDevice();
    } else if (outcome == Outcome.NO_MEMORY) {
      dispatch.log.warn(launch.site() + " runs on threads where its data exceeds device-memory");
    }
    return outcome == Outcome.DONE;
  }

  private void runOnThreads(long proving) {
    ThreadProgram program = code.onThreads();
    dispatch.residency.hostAccess(launch.scope(), launch.site(), uses);
    long start = System.nanoTime();
    long busy = program.run(launch, dispatch.workers);
    long nanos = System.nanoTime() - start;
    logThreads(nanos);
    costs.host(work).measuredThreads(work, proving + nanos, busy);
  }

  private void logThreads(long nanos) {
    String cores = dispatch.workers.count() + " threads";
    log.launch(launch.site(), "threads", cores, launch.trips(), nanos);
  }
}
