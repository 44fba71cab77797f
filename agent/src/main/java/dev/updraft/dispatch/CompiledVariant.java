package dev.updraft.dispatch;

import dev.updraft.bind.Variant;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.threads.ThreadProgram;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.support.MonitorFuture;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The code of one variant for each back end, made when it is first wanted. */
final class CompiledVariant {
  private final Plan plan;
  private final Variant variant;
  private final MathMode math;
  private volatile @Nullable MonitorFuture<Optional<DeviceProgram>> onDevice;
  private @Nullable ThreadProgram onThreads;
  private @Nullable Refusal notOnThreads;

  CompiledVariant(Plan plan, Variant variant, MathMode math) {
    this.plan = plan;
    this.variant = variant;
    this.math = math;
    if (DeviceProgram.whyUnsupported(plan, math, null).isPresent()) {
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

  void giveUpDevice() {
    onDevice = MonitorFuture.completedFuture(Optional.empty());
  }

  /** False once {@link #onThreads} has refused. */
  synchronized boolean mayRunOnThreads() {
    return notOnThreads == null;
  }

  /** Throws {@link Refused} if the JVM would not compile the code. */
  synchronized ThreadProgram onThreads() {
    if (onThreads == null && notOnThreads == null) {
      try {
        onThreads = new ThreadProgram(plan, variant);
      } catch (Refused refused) {
        notOnThreads = refused.refusal();
      }
    }
    if (onThreads == null) {
      throw new Refused(Objects.requireNonNull(notOnThreads));
    }
    return onThreads;
  }

  private synchronized MonitorFuture<Optional<DeviceProgram>> start(
      Accelerator accelerator, String site) {
    if (onDevice == null) {
      onDevice = accelerator.compile(site, plan, variant, math);
    }
    return onDevice;
  }
}
