package dev.updraft.dispatch;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.codegen.CKernel;
import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.ir.Refused;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.schedule.SizeClass;
import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.Waits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The device, opened and compiled for on threads of the agent, so that no loop has to wait. */
final class Accelerator {
  /** Counts every kernel that is ever compiled, since a driver keeps them all. */
  private static final int MOST_KERNELS = 4096;

  /** The source of a kernel, and the loop that it is for. */
  record Request(String site, String source) {}

  private final Supplier<Optional<Device>> opener;
  private final Log log;
  private final Residency residency;
  private volatile MonitorFuture<Optional<Boolean>> prepared =
      MonitorFuture.completedFuture(Optional.empty());
  private final boolean waits;
  private final Map<String, Device.Kernel> kernels = new ConcurrentHashMap<>();

  /** By their sources. Its monitor guards it. */
  private final Map<String, Request> uncompiled = new LinkedHashMap<>();

  private volatile @Nullable MonitorFuture<Optional<Device>> device;

  /** With {@code waits}, a loop waits even for a kernel that it could do without. */
  Accelerator(Supplier<Optional<Device>> opener, Residency residency, Log log, boolean waits) {
    this.residency = residency;
    this.waits = waits;
    this.opener = opener;
    this.log = log;
  }

  boolean isAbsent() {
    MonitorFuture<Optional<Device>> opening = device;
    return opening != null && opening.isDone() && opening.join().isEmpty();
  }

  /** Whether the driver has been asked for, and has not turned out to have no device. */
  boolean isStarted() {
    return device != null && !isAbsent();
  }

  boolean isOpen() {
    MonitorFuture<Optional<Device>> opening = device;
    return opening != null && opening.isDone();
  }

  /** Starts to compile. The result is empty if the plan cannot run on a device. */
  MonitorFuture<Optional<DeviceProgram>> compile(
      String site, VariantPrograms programs, SizeClass sizes) {
    MonitorFuture<Optional<Device>> opening = open();
    return inBackground(
        () -> {
          Optional<DeviceProgram> program =
              opening.join().flatMap(found -> build(found, site, programs, sizes));
          prepared.join();
          return program;
        },
        site + " runs on threads: ");
  }

  /** The kernels that are still waiting for the compiler, the oldest first. */
  List<Request> uncompiled() {
    synchronized (uncompiled) {
      return List.copyOf(uncompiled.values());
    }
  }

  /** Compiles in the background what an earlier run wanted, and did not live to see compiled. */
  void compileAhead(List<Request> requests) {
    MonitorFuture<Optional<Device>> opening = open();
    if (requests.isEmpty()) {
      return;
    }
    inBackground(
        () -> {
          try {
            opening.join().ifPresent(on -> kernels(on, requests));
          } catch (DeviceException forAnotherDevice) {
            // A loop that needs such a kernel meets the same failure, and reports it.
          }
          return Optional.empty();
        },
        "kernels were not compiled ahead: ");
  }

  /** Starts the device if {@code now} is set. Empty while there has been no need to choose one. */
  Optional<String> describe(boolean now) {
    return Optional.ofNullable(now ? open() : device)
        .map(MonitorFuture::join)
        .map(found -> found.map(Device::info))
        .map(info -> info.map(on -> on.backend() + " (" + on.name() + ")").orElse("threads"));
  }

  void close() {
    MonitorFuture<Optional<Device>> opening = device;
    if (opening != null) {
      Optional<Device> opened = opening.join();
      prepared.join();
      opened.ifPresent(Device::close);
    }
  }

  /** Starts the driver in the background, once. */
  synchronized MonitorFuture<Optional<Device>> open() {
    if (device == null) {
      device = inBackground(() -> opener.get().map(this::prepare), "no device could be opened: ");
    }
    return device;
  }

  /** Readies the transfers beside the first compile, unless loops wait for everything anyway. */
  private Device prepare(Device opened) {
    if (!waits) {
      prepared =
          inBackground(
              () -> {
                residency.prepare(opened);
                return Optional.of(true);
              },
              "the device could not be prepared: ");
    }
    return opened;
  }

  private <T> MonitorFuture<Optional<T>> inBackground(Supplier<Optional<T>> work, String failure) {
    MonitorFuture<Optional<T>> task = new MonitorFuture<>();
    Daemons.of(
            "updraft-compiler",
            () -> {
              Optional<T> result = Optional.empty();
              try {
                result = work.get();
              } catch (RuntimeException | LinkageError | VirtualMachineError e) {
                log.warn(failure + e);
              } finally {
                task.complete(result);
              }
            })
        .start();
    return task;
  }

  private Optional<DeviceProgram> build(
      Device on, String site, VariantPrograms programs, SizeClass sizes) {
    Optional<String> unsupported = programs.whyUnsupported(on.info());
    if (unsupported.isPresent()) {
      log.warn("loops run on threads where " + unsupported.get());
      return Optional.empty();
    }
    try {
      return Optional.of(
          programs.onDevice(
              on,
              site,
              sizes,
              sources ->
                  kernels(on, sources.stream().map(source -> new Request(site, source)).toList()),
              this::fuse));
    } catch (DeviceException e) {
      log.warn(e.warning(site));
      return Optional.empty();
    } catch (Refused e) {
      log.warn(site + " runs on threads: " + e.getMessage());
      return Optional.empty();
    }
  }

  private void fuse(Runnable compiling) {
    MonitorFuture<Optional<Boolean>> task =
        inBackground(
            () -> {
              try {
                compiling.run();
              } catch (DeviceException | Refused e) {
                notFused(e);
              }
              return Optional.empty();
            },
            "sweeps run one by one: ");
    if (waits) {
      task.join();
    }
  }

  private void notFused(RuntimeException why) {
    log.warn("sweeps run one by one: " + why.getMessage());
  }

  private List<Device.Kernel> kernels(Device on, List<Request> requests) {
    List<Request> missing = claim(requests);
    try {
      if (kernels.size() + missing.size() > MOST_KERNELS) {
        throw Refused.tooLarge("the device has " + MOST_KERNELS + " kernels already");
      }
      if (!missing.isEmpty()) {
        compileAll(on, missing);
      }
    } finally {
      synchronized (uncompiled) {
        missing.forEach(one -> uncompiled.remove(one.source()));
        uncompiled.notifyAll();
      }
    }
    return requests.stream().map(one -> Objects.requireNonNull(kernels.get(one.source()))).toList();
  }

  /** Waits for the kernels that other threads are compiling, and returns those that are left. */
  private List<Request> claim(List<Request> requests) {
    List<Request> missing = new ArrayList<>();
    synchronized (uncompiled) {
      Waits.until(
          uncompiled,
          () -> requests.stream().noneMatch(one -> uncompiled.containsKey(one.source())),
          Long.MAX_VALUE);
      for (Request one : requests) {
        if (!kernels.containsKey(one.source())
            && uncompiled.putIfAbsent(one.source(), one) == null) {
          missing.add(one);
        }
      }
    }
    return missing;
  }

  private void compileAll(Device on, List<Request> requests) {
    long start = System.nanoTime();
    List<Device.Kernel> compiled =
        on.compileAll(requests.stream().map(Request::source).toList(), CKernel.ENTRY);
    long each = (System.nanoTime() - start) / requests.size();
    for (int i = 0; i < requests.size(); i++) {
      kernels.put(requests.get(i).source(), compiled.get(i));
      log.compile(requests.get(i).site(), each, compiled.get(i).cached());
    }
  }
}
