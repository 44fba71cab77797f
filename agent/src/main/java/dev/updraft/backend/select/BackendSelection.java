package dev.updraft.backend.select;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.config.Config.Backend;
import dev.updraft.log.Log;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The order in which back ends are tried. A runtime is started only when its turn comes.
 *
 * @param tornado lists at least one device, or throws a {@link DeviceException}
 * @param tornadoNamed whether the config, the launcher or the environment names an SDK
 * @param openCl likewise
 */
record BackendSelection(
    Supplier<List<AvailableDevice>> tornado,
    boolean tornadoNamed,
    Supplier<List<AvailableDevice>> openCl) {

  Optional<Device> open(Backend backend, @Nullable String wanted, Log log) {
    try {
      return inOrder(backend, wanted, log);
    } catch (UncheckedIOException nowhereToUnpack) {
      // Every runtime would fail alike, and none has been able to say whether there is a GPU.
      log.warn(nowhereToUnpack.getMessage() + ". Loops run on threads instead");
      return Optional.empty();
    }
  }

  private Optional<Device> inOrder(Backend backend, @Nullable String wanted, Log log) {
    List<String> problems = new ArrayList<>();
    Optional<Device> device = Optional.empty();
    if (backend == Backend.TORNADO || (backend == Backend.AUTO && tornadoNamed)) {
      device = attempt(() -> DeviceChoice.among("tornado", tornado.get(), wanted), problems);
    }
    if (device.isEmpty() && (backend == Backend.OPENCL || backend == Backend.AUTO)) {
      device =
          backend == Backend.AUTO && wanted == null
              ? anyGpu().flatMap(gpu -> attempt(() -> gpu, problems))
              : attempt(() -> DeviceChoice.among("opencl", openCl.get(), wanted), problems);
    }
    if (!problems.isEmpty()) {
      String instead = device.map(found -> found.info().backend()).orElse("threads");
      log.warn(String.join(". ", problems) + ". Loops run on " + instead + " instead");
    }
    return device;
  }

  /** Nobody has asked for OpenCL, so a machine without it is no cause for a warning. */
  private Optional<AvailableDevice> anyGpu() {
    try {
      return openCl.get().stream().filter(AvailableDevice::gpu).findFirst();
    } catch (DeviceException e) {
      return Optional.empty();
    }
  }

  private static Optional<Device> attempt(Supplier<AvailableDevice> choice, List<String> problems) {
    try {
      return Optional.of(choice.get().open());
    } catch (DeviceException e) {
      problems.add(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }
}
