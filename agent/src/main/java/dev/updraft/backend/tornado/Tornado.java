package dev.updraft.backend.tornado;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.Signals;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A loaded TornadoVM with at least one device. */
public final class Tornado {
  /** A driver stays loaded for good, so a later attach uses it again. */
  private static final Map<Sdk, Tornado> LOADED = new HashMap<>();

  private final Sdk sdk;
  private final List<TornadoDeviceQuery> targets = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();

  private Tornado(Sdk sdk, @Nullable Instrumentation instrumentation) {
    this.sdk = sdk;
    for (TornadoBackend backend : sdk.flavors()) {
      try {
        List<TornadoDeviceQuery> found =
            Signals.startingDriver(
                () -> TornadoDeviceQuery.all(TornadoDriver.load(sdk, backend, instrumentation)));
        if (found.isEmpty()) {
          problems.add(
              "the "
                  + backend.title()
                  + " back end of "
                  + sdk
                  + " has no device: it needs "
                  + backend.needs());
        }
        targets.addAll(found);
      } catch (DeviceException e) {
        problems.add(String.valueOf(e.getMessage()));
      }
    }
  }

  /**
   * Loads the SDK that {@link Sdk#home} finds.
   *
   * @throws DeviceException saying what to install or change
   */
  public static synchronized Tornado load(
      @Nullable Path configured, @Nullable Instrumentation instrumentation) {
    Path home =
        Sdk.home(configured)
            .orElseThrow(
                () ->
                    new DeviceException(
                        "TornadoVM was not found: install its SDK, and name the folder in"
                            + " TORNADOVM_HOME or the key tornado-home"));
    Tornado tornado =
        LOADED.computeIfAbsent(
            Sdk.at(home, Runtime.version().feature()), sdk -> new Tornado(sdk, instrumentation));
    if (tornado.targets.isEmpty()) {
      throw new DeviceException(String.join("; ", tornado.problems));
    }
    return tornado;
  }

  /** The CUDA back end's devices, then the OpenCL back end's. */
  public List<AvailableDevice> offers(KernelCache cache) {
    return targets.stream().map(target -> target.offer(cache)).toList();
  }

  /** Which SDK this is, and why a back end of it has no device. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>(List.of(sdk + "; no JVM flags to add"));
    notes.addAll(problems);
    return notes;
  }
}
