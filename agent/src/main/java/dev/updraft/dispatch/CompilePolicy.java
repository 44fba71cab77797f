package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.NestState;
import java.util.Optional;

/**
 * Decides when the driver starts and a loop's kernels are compiled: once the time that the loop and
 * its region lose on the host justifies it. Times are nanoseconds.
 */
record CompilePolicy(LoopGate gate, RegionPlacement region, CompiledVariant code, Binding binding) {
  /** What the host spends on an entry that is launched, beside the kernel and large copies. */
  private static final double PER_ENTRY = 100_000;

  /** What starting a driver takes, and what compiling a kernel does. */
  private static final double DRIVER_NANOS = 700_000_000;

  private static final double COMPILER_NANOS = 400_000_000;
  private static final double CACHED_KERNEL_NANOS = 30_000_000;

  /** What each phase of a peeled iteration adds to the compiler's time. */
  private static final double PER_PHASE = 100_000_000;

  /** After so long on the host, a vain start of the driver is a small part of the program. */
  private static final double WORTH_A_TRY = 20_000_000_000.0;

  /** Early times on the host may be so many times too long, which must not outweigh an upload. */
  private static final double COLD_HOST = 3;

  /** A loop is compiled once its region is worth it, and it has missed so much itself. */
  private static final double MISSED_FOR_KERNEL = 10_000_000;

  /**
   * Starts the compiler in the background if that is due.
   *
   * @param hostNanos the time of the entry in the best place on the host
   * @param entries how many such entries this stands for
   * @param enclosing the state of the loops around the entry
   */
  void consider(double original, double hostNanos, double entries, NestState enclosing) {
    Dispatcher dispatch = gate.dispatch;
    if (code.compiling() != null || !dispatch.mayUseDevice() || enclosing == NestState.PEELED) {
      return;
    }
    double saving = saving(original, hostNanos);
    gate.missedNanos += entries * saving;
    double cost =
        dispatch.accelerator.isStarted()
            ? 0
            : dispatch.launchWarmUp.loss(saving) + (gate.cores.hasNoIdleCore() ? DRIVER_NANOS : 0);
    boolean worthIt =
        region.deservesKernels(entries * saving, cost) && gate.missedNanos >= MISSED_FOR_KERNEL;
    // A driver delays the JVM's exit, so it is not started for one entry, or one series of steps,
    // that ends before it is ready.
    boolean inVain =
        !dispatch.accelerator.isOpen()
            && ((!gate.hotness.wasPlacedBefore() && !isOutlastedBy(entries * hostNanos))
                || (dispatch.clock.isReal()
                    && !isOutlastedBy(gate.hotness.steps.mostTimeLeft(gate.hotness.spent()))));
    // A loop that stayed behind would bring the data of its region's other loops home.
    boolean follows = region.hasKernels() && saving(original, hostNanos + PER_ENTRY) > 0;
    if (gate.earlier.usedDevice() || (worthIt && !inVain) || follows) {
      gate.compiledFor = region;
      region.compiles(
          code.compile(dispatch.accelerator, gate.loop.name()),
          gate.loop.weight().recompileNanos());
    }
  }

  /** As {@link #consider} for a peeled iteration, which then stands for the loops within it. */
  void considerIteration(double original, double hostNanos, double iterations) {
    double spared = hostNanos - (code.compiling() == null ? doubtfulUploads() : 0);
    consider(original, spared, iterations, NestState.OPEN);
    MonitorFuture<Optional<DeviceProgram>> compiling = code.compiling();
    boolean hasFailed = compiling != null && compiling.isDone() && compiling.join().isEmpty();
    gate.peeledFor = !hasFailed && saving(original, spared) > original / 2 ? region : null;
  }

  /**
   * A peeled iteration often has data of its own, which can stay on the device only from one entry
   * to the next. Without a promise, any output in between drops it.
   */
  private double doubtfulUploads() {
    if (gate.dispatch.config.keepsData()
        || region.isOnDevice()
        || !gate.dispatch.clock.isReal()
        || gate.hotness.spent() > WORTH_A_TRY) {
      return 0;
    }
    return COLD_HOST * CopyTimes.transfer(binding.bytesIn());
  }

  /** What a kernel would probably save of an entry's time on the host. */
  double saving(double original, double hostNanos) {
    double points = 1;
    for (int extent : binding.extents().values()) {
      points *= extent;
    }
    double guess = LoopTimes.guessOnDevice(binding, original, points, null);
    double onDevice = PER_ENTRY + gate.times.kernel(binding.work(), guess);
    return Math.max(0, hostNanos / gate.cores.concurrentEntries() - onDevice);
  }

  /** Whether work on the host takes well longer than the driver and the compiler will. */
  boolean isOutlastedBy(double hostNanos) {
    double driver = gate.dispatch.accelerator.isOpen() ? 0 : DRIVER_NANOS;
    double compiler =
        gate.waiting.expectsKernelsSoon()
            ? CACHED_KERNEL_NANOS
            : COMPILER_NANOS + PER_PHASE * code.peeledPhases();
    return hostNanos >= 1.5 * (driver + compiler);
  }
}
