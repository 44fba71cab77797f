package dev.updraft.dispatch;

import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.ir.Refused;
import dev.updraft.schedule.SizeClass;
import dev.updraft.support.MonitorFuture;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The code for the entries that have the same proved facts and the same size class. Placement may
 * start the compiler before the device is open, so the schedule is not known here: the compiler's
 * thread chooses it.
 */
final class CompiledVariant {
  private final VariantPrograms programs;
  private final SizeClass sizes;
  private final AtomicLong verifiable = new AtomicLong();
  private volatile @Nullable MonitorFuture<Optional<DeviceProgram>> onDevice;

  CompiledVariant(VariantPrograms programs, SizeClass sizes) {
    this.programs = programs;
    this.sizes = sizes;
    if (programs.whyUnsupported(null).isPresent()) {
      giveUpDevice();
    }
  }

  /**
   * Null until {@link #compile} has been called. The result is empty if the variant cannot run on a
   * device.
   */
  @Nullable MonitorFuture<Optional<DeviceProgram>> compiling() {
    return onDevice;
  }

  /** Starts to compile for the device, once. */
  MonitorFuture<Optional<DeviceProgram>> compile(Accelerator accelerator, String site) {
    MonitorFuture<Optional<DeviceProgram>> compiling = onDevice;
    return compiling != null ? compiling : start(accelerator, site);
  }

  /** Starts compiling if need be. Empty if it failed, or has not ended and is not waited for. */
  Optional<DeviceProgram> onDevice(Accelerator accelerator, String site, boolean waits) {
    MonitorFuture<Optional<DeviceProgram>> compiling = compile(accelerator, site);
    return waits || compiling.isDone() ? compiling.join() : Optional.empty();
  }

  /** Kernels that can run its entries while its own are being compiled, or null. */
  @Nullable DeviceProgram standIn() {
    return programs.standInFor(sizes);
  }

  /** Counts an entry that could be verified, and says whether it is a sample. */
  boolean isSample() {
    return Long.bitCount(verifiable.incrementAndGet()) == 1;
  }

  void giveUpDevice() {
    onDevice = MonitorFuture.completedFuture(Optional.empty());
  }

  /** The size of its code, in statements. */
  int statements() {
    return programs.statements;
  }

  int peeledPhases() {
    return programs.peeledPhases;
  }

  ThreadWarmUp warmUp() {
    return programs.warmUp;
  }

  /** False once {@link #onThreads} has refused. */
  boolean mayRunOnThreads() {
    return programs.mayRunOnThreads();
  }

  /** Throws {@link Refused} if the JVM would not compile the code. */
  ThreadProgram onThreads() {
    return programs.onThreads();
  }

  private synchronized MonitorFuture<Optional<DeviceProgram>> start(
      Accelerator accelerator, String site) {
    if (onDevice == null) {
      onDevice = accelerator.compile(site, programs, sizes);
    }
    return onDevice;
  }
}
