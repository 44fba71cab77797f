package dev.updraft.backend.select;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.NativeAccess;
import dev.updraft.backend.opencl.OpenCl;
import dev.updraft.backend.tornado.Sdk;
import dev.updraft.backend.tornado.Tornado;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Opens and lists devices. Starting a driver takes about a second.
 *
 * <p>Without an {@link Instrumentation}, JDK 24 and later warn when a back end loads its library.
 */
public final class Devices {
  private static final double GIB = 1 << 30;

  private static boolean allowsNativeCalls;

  private Devices() {}

  /**
   * The device that the config asks for, or empty where loops are to run on threads. What the user
   * asked for and cannot have is one warning. The caller must be one of the agent's threads,
   * because the libraries start theirs in its group.
   */
  public static Optional<Device> open(
      Config config, Log log, @Nullable Instrumentation instrumentation) {
    allowNativeCalls(instrumentation);
    KernelCache cache = KernelCache.ofUser(log::warn);
    Optional<SparkAssignment> assignment =
        config.device() == null ? SparkAssignment.ofThisProcess(log) : Optional.empty();
    UnaryOperator<List<AvailableDevice>> assigned =
        offers -> assignment.map(gpu -> gpu.narrow(offers)).orElse(offers);
    return new BackendSelection(
            () -> assigned.apply(Tornado.load(config.tornadoHome(), instrumentation).offers(cache)),
            Sdk.home(config.tornadoHome()).isPresent(),
            () -> assigned.apply(OpenCl.offers(cache)))
        .open(config.backend(), config.device(), log);
  }

  /** The lines of the {@code devices} command: each back end, with its devices or what it lacks. */
  public static List<String> describe(Config config, @Nullable Instrumentation instrumentation) {
    allowNativeCalls(instrumentation);
    List<String> lines = new ArrayList<>();
    lines.add("tornado");
    try {
      Tornado tornado = Tornado.load(config.tornadoHome(), instrumentation);
      lines.addAll(describe(tornado.offers(KernelCache.NONE)));
      tornado.notes().forEach(note -> lines.add("  " + note));
    } catch (DeviceException | UncheckedIOException e) {
      lines.add("  not available: " + e.getMessage());
    }
    lines.add("opencl");
    try {
      lines.addAll(describe(OpenCl.offers(KernelCache.NONE)));
    } catch (DeviceException | UncheckedIOException e) {
      lines.add("  not available: " + e.getMessage());
    }
    lines.add("threads");
    lines.add("  this JVM's cores: " + Runtime.getRuntime().availableProcessors());
    return lines;
  }

  /** Must run before any class of JOCL or JNA is loaded. */
  private static synchronized void allowNativeCalls(@Nullable Instrumentation instrumentation) {
    if (instrumentation != null && !allowsNativeCalls) {
      allowsNativeCalls = true;
      try {
        NativeAccess.grant(instrumentation, Devices.class.getClassLoader(), "org.jocl");
        NativeAccess.grant(instrumentation, Devices.class.getClassLoader(), "com.sun.jna");
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static List<String> describe(List<AvailableDevice> offers) {
    List<String> lines = new ArrayList<>();
    for (AvailableDevice offer : offers) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  %d: %s, %s, %.1f GiB",
              lines.size(),
              DeviceChoice.label(offer),
              offer.gpu() ? "GPU" : "not a GPU",
              offer.memoryBytes() / GIB));
    }
    return lines;
  }
}
