package dev.updraft.dispatch;

import dev.updraft.backend.MonitorFuture;
import dev.updraft.backend.threads.ThreadProgram;
import dev.updraft.bind.Variant;
import dev.updraft.ir.MathMode;
import dev.updraft.plan.Plan;
import dev.updraft.run.DeviceProgram;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The code of one variant for each back end, made when it is first wanted. */
final class Compiled {
  private final Plan plan;
  private final Variant variant;
  private final MathMode math;
  private volatile @Nullable MonitorFuture<Optional<DeviceProgram>> onDevice;
  private @Nullable ThreadProgram onThreads;

  Compiled(Plan plan, Variant variant, MathMode math) {
    this.plan = plan;
    this.variant = variant;
    this.math = math;
    if (DeviceProgram.objection(plan, math, null).isPresent()) {
      giveUpDevice();
    }
  }

  /** Whether compiling has ended, well or not. */
  boolean isSettled() {
    MonitorFuture<Optional<DeviceProgram>> compiling = onDevice;
    return compiling != null && compiling.isDone();
  }

  /** Starts compiling if need be. Empty if it failed, or has not ended and is not waited for. */
  Optional<DeviceProgram> onDevice(Accelerator accelerator, String site, boolean waits) {
    MonitorFuture<Optional<DeviceProgram>> compiling = onDevice;
    if (compiling == null) {
      compiling = start(accelerator, site);
    }
    return waits ? compiling.join() : compiling.getNow(Optional.empty());
  }

  void giveUpDevice() {
    onDevice = MonitorFuture.completedFuture(Optional.empty());
  }

  synchronized ThreadProgram onThreads() {
    if (onThreads == null) {
      onThreads = new ThreadProgram(plan, variant);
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
