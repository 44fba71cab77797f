package dev.updraft.dispatch;

import dev.updraft.backend.Daemons;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.MonitorFuture;
import dev.updraft.bind.Variant;
import dev.updraft.codegen.CKernel;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Refused;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.run.DeviceProgram;
import dev.updraft.run.FusingDevice;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The device, opened and compiled for on threads of the agent, so that no loop has to wait. */
final class Accelerator {
  /** Counts every kernel that is ever compiled, since a driver keeps them all. */
  private static final int MOST_KERNELS = 4096;

  private static final Executor BACKGROUND = task -> Daemons.of("updraft-compiler", task).start();

  private final Supplier<Optional<Device>> opener;
  private final Log log;
  private final boolean waits;
  private final Map<String, Device.Kernel> kernels = new ConcurrentHashMap<>();
  private volatile @Nullable MonitorFuture<Optional<FusingDevice>> device;

  /** With {@code waits}, a loop waits even for a kernel that it could do without. */
  Accelerator(Supplier<Optional<Device>> opener, Log log, boolean waits) {
    this.waits = waits;
    this.opener = opener;
    this.log = log;
  }

  boolean isAbsent() {
    MonitorFuture<Optional<FusingDevice>> opening = device;
    return opening != null && opening.isDone() && opening.join().isEmpty();
  }

  /** Starts to compile. The result is empty if the plan cannot run on a device. */
  MonitorFuture<Optional<DeviceProgram>> compile(
      String site, Plan plan, Variant variant, MathMode math) {
    return open()
        .thenApplyAsync(
            found -> found.flatMap(one -> build(one, site, plan, variant, math)), BACKGROUND);
  }

  /** Starts the device if {@code now} is set. Empty while there has been no need to choose one. */
  Optional<String> describe(boolean now) {
    return Optional.ofNullable(now ? open() : device)
        .map(MonitorFuture::join)
        .map(found -> found.map(Device::info))
        .map(info -> info.map(on -> on.backend() + " (" + on.name() + ")").orElse("threads"));
  }

  void close() {
    MonitorFuture<Optional<FusingDevice>> opening = device;
    if (opening != null) {
      opening.join().ifPresent(Device::close);
    }
  }

  private synchronized MonitorFuture<Optional<FusingDevice>> open() {
    if (device == null) {
      device =
          MonitorFuture.supplyAsync(opener, BACKGROUND)
              .thenApply(found -> found.map(one -> new FusingDevice(one, this::notFused)))
              .exceptionally(
                  failure -> {
                    log.warn("no device could be opened: " + failure.getCause());
                    return Optional.empty();
                  });
    }
    return device;
  }

  private Optional<DeviceProgram> build(
      FusingDevice on, String site, Plan plan, Variant variant, MathMode math) {
    Optional<String> objection = DeviceProgram.objection(plan, math, on.info());
    if (objection.isPresent()) {
      log.warn("loops run on threads where " + objection.get());
      return Optional.empty();
    }
    try {
      return Optional.of(
          new DeviceProgram(
              on, plan, variant, math, source -> kernel(on, site, source), this::fuse));
    } catch (DeviceException e) {
      log.warn(e.warning(site));
      return Optional.empty();
    } catch (Refused e) {
      log.warn(site + " runs on threads: " + e.getMessage());
      return Optional.empty();
    }
  }

  private void fuse(Runnable compiling) {
    Runnable task =
        () -> {
          try {
            compiling.run();
          } catch (DeviceException | Refused e) {
            notFused(e);
          }
        };
    if (waits) {
      MonitorFuture.runAsync(task, BACKGROUND).join();
    } else {
      BACKGROUND.execute(task);
    }
  }

  private void notFused(RuntimeException why) {
    log.warn("sweeps run one by one: " + why.getMessage());
  }

  private Device.Kernel kernel(Device on, String site, String source) {
    return kernels.computeIfAbsent(
        source,
        key -> {
          if (kernels.size() >= MOST_KERNELS) {
            throw Refused.tooLarge("the device has " + MOST_KERNELS + " kernels already");
          }
          long start = System.nanoTime();
          Device.Kernel kernel = on.compile(source, CKernel.ENTRY);
          log.compile(site, System.nanoTime() - start, kernel.cached());
          return kernel;
        });
  }
}
