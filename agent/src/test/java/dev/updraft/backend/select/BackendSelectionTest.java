package dev.updraft.backend.select;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.config.Config.Backend;
import dev.updraft.log.MemoryLog;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class BackendSelectionTest {
  private static final Supplier<List<AvailableDevice>> MISSING =
      () -> {
        throw new DeviceException("install it");
      };
  private static final Supplier<List<AvailableDevice>> UNTOUCHED =
      () -> {
        throw new AssertionError("this runtime should not have been started");
      };
  private static final Supplier<List<AvailableDevice>> CPU =
      () -> List.of(offer("opencl", "Xeon", false));
  private static final Supplier<List<AvailableDevice>> MIXED =
      () ->
          List.of(
              offer("opencl", "Xeon 7", false),
              offer("opencl", "RTX 4090", true),
              offer("opencl", "Arc", true));
  private static final Supplier<List<AvailableDevice>> TORNADO =
      () -> List.of(offer("tornado", "T4", true));

  private final MemoryLog log = new MemoryLog();

  @Test
  void autoTakesTornadoThenAGpuThenThreadsWithoutAWarning() {
    assertEquals("T4", open(new BackendSelection(TORNADO, true, UNTOUCHED), Backend.AUTO, null));
    assertEquals(
        "RTX 4090", open(new BackendSelection(UNTOUCHED, false, MIXED), Backend.AUTO, null));
    assertEquals("threads", open(new BackendSelection(UNTOUCHED, false, CPU), Backend.AUTO, null));
    assertEquals(
        "threads", open(new BackendSelection(UNTOUCHED, false, MISSING), Backend.AUTO, null));
    assertEquals(
        "threads", open(new BackendSelection(UNTOUCHED, true, UNTOUCHED), Backend.THREADS, null));
    assertEquals(List.of(), log.warnings());
  }

  @Test
  void autoWarnsOnceOfATornadoThatItCannotLoadAndGoesOn() {
    assertEquals("RTX 4090", open(new BackendSelection(MISSING, true, MIXED), Backend.AUTO, null));
    assertEquals(List.of("install it. Loops run on opencl instead"), log.warnings());
  }

  @Test
  void aNamedBackEndThatIsMissingLeavesThreads() {
    assertEquals(
        "threads", open(new BackendSelection(MISSING, false, UNTOUCHED), Backend.TORNADO, null));
    assertEquals(List.of("install it. Loops run on threads instead"), log.warnings());
  }

  @Test
  void aNamedOpenClTakesACpuWhereThereIsNoGpu() {
    assertEquals("Xeon", open(new BackendSelection(UNTOUCHED, true, CPU), Backend.OPENCL, null));
  }

  @Test
  void aDeviceIsAnIndexOrAPartOfItsName() {
    BackendSelection selection = new BackendSelection(UNTOUCHED, false, MIXED);
    assertEquals("Xeon 7", open(selection, Backend.OPENCL, "0"));
    assertEquals("Arc", open(selection, Backend.OPENCL, "2"));
    assertEquals("RTX 4090", open(selection, Backend.OPENCL, "4090"));
    assertEquals("Xeon 7", open(selection, Backend.AUTO, "xEON"));
    assertEquals("threads", open(selection, Backend.OPENCL, "7"));
    assertEquals(1, log.warnings().size());
    assertTrue(log.warnings().get(0).contains("no device '7'. It has 0: Xeon 7 (driver); 1: RTX"));
  }

  @Test
  void sparksAddressCountsTheGpusThatTheProcessSees() {
    String resources =
        """
        [{"id":{"componentName":"spark.executor","resourceName":"fpga"},"addresses":["0"]},
         {"id":{"componentName":"spark.executor","resourceName":"gpu"},"addresses":["%s","0"]}]
        """;
    SparkAssignment second = SparkAssignment.of(resources.formatted("1"), "").orElseThrow();
    assertEquals(
        List.of("Arc"), second.narrow(MIXED.get()).stream().map(AvailableDevice::name).toList());
    assertEquals(Optional.of(second), SparkAssignment.of(resources.formatted("5"), "4,5"));
    assertEquals(Optional.empty(), SparkAssignment.of("[]", ""));
    List<AvailableDevice> isolated = TORNADO.get();
    assertEquals(isolated, second.narrow(isolated));
  }

  private String open(BackendSelection selection, Backend backend, String device) {
    return selection.open(backend, device, log).map(found -> found.info().name()).orElse("threads");
  }

  private static AvailableDevice offer(String backend, String name, boolean gpu) {
    DeviceInfo info =
        new DeviceInfo(
            backend,
            name,
            name,
            gpu,
            DeviceInfo.Dialect.OPENCL_C,
            1,
            1,
            1,
            1,
            1,
            true,
            true,
            true,
            false);
    Device device =
        (Device)
            Proxy.newProxyInstance(
                Device.class.getClassLoader(),
                new Class<?>[] {Device.class},
                (proxy, method, arguments) -> info);
    return new AvailableDevice(name, "driver", gpu, 1, () -> device);
  }
}
