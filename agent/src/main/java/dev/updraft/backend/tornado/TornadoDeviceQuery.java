package dev.updraft.backend.tornado;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.DeviceInfo.Dialect;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.Signals;
import dev.updraft.backend.opencl.OpenCl;
import java.util.ArrayList;
import java.util.List;

/**
 * What TornadoVM says of one of its devices. Both back ends answer OpenCL's queries.
 *
 * @param platform TornadoVM's object for the platform
 * @param device its object for the device
 */
record TornadoDeviceQuery(TornadoDriver driver, Object platform, Object device, long handle) {
  private static final String BACKEND = "tornado";
  private static final int TYPE = 0x1000;
  private static final int COMPUTE_UNITS = 0x1002;
  private static final int LARGEST_GROUP = 0x1004;
  private static final int LARGEST_BUFFER = 0x1010;
  private static final int FLOATS = 0x101B;
  private static final int MEMORY = 0x101F;
  private static final int LOCAL_MEMORY = 0x1023;
  private static final int LITTLE_ENDIAN = 0x1026;
  private static final int AVAILABLE = 0x1027;
  private static final int NAME = 0x102B;
  private static final int DRIVER_VERSION = 0x102D;
  private static final int VERSION = 0x102F;

  private static final int TYPE_GPU = 4;

  static List<TornadoDeviceQuery> all(TornadoDriver driver) {
    List<TornadoDeviceQuery> targets = new ArrayList<>();
    for (Object platform : driver.list(DriverMethod.PLATFORMS)) {
      for (Object device : driver.list(DriverMethod.DEVICES, platform)) {
        long handle = driver.number(DriverMethod.DEVICE_HANDLE, device);
        TornadoDeviceQuery target = new TornadoDeviceQuery(driver, platform, device, handle);
        if (target.number(AVAILABLE) != 0 && target.number(LITTLE_ENDIAN) != 0) {
          targets.add(target);
        }
      }
    }
    return targets;
  }

  AvailableDevice offer(KernelCache cache) {
    String route = driver.backend().title() + " back end";
    if (!driver.isCuda()) {
      route += " on " + driver.object(DriverMethod.PLATFORM_NAME, platform);
    }
    return new AvailableDevice(name(), route, isGpu(), number(MEMORY), () -> open(cache));
  }

  String name() {
    return text(NAME);
  }

  /** Describes a device of the CUDA back end, whose context must be the current one. */
  DeviceInfo cudaInfo() {
    return new DeviceInfo(
        BACKEND,
        name() + suffix(),
        CudaDriver.uuid(),
        true,
        Dialect.CUDA_C,
        number(MEMORY),
        number(LARGEST_BUFFER),
        (int) number(COMPUTE_UNITS),
        (int) number(LARGEST_GROUP),
        (int) number(LOCAL_MEMORY),
        true,
        true,
        true,
        CudaDriver.isTimeLimited());
  }

  FloatSupport floats() {
    return new FloatSupport(number(FLOATS));
  }

  /** Changes whenever a compiled kernel might no longer fit. */
  String fingerprint() {
    return String.join(
        "\n",
        "TornadoVM " + driver.backend(),
        driver.has(DriverMethod.CUDA_COMPILER_VERSION)
            ? "NVRTC " + driver.number(DriverMethod.CUDA_COMPILER_VERSION)
            : "",
        (String) driver.object(DriverMethod.PLATFORM_VERSION, platform),
        text(NAME),
        text(VERSION),
        text(DRIVER_VERSION));
  }

  private Device open(KernelCache cache) {
    return driver.isCuda()
        ? Signals.preserving(() -> TornadoCudaDevice.open(this, cache))
        : OpenCl.open(
            driver.handleOf(platform),
            handle,
            BACKEND,
            suffix(),
            () -> new TornadoOpenClRuntime(this),
            cache);
  }

  private String suffix() {
    return " (" + driver.backend().title() + ")";
  }

  private boolean isGpu() {
    return (number(TYPE) & TYPE_GPU) != 0;
  }

  private long number(int query) {
    return QueryResult.number(
        answer -> driver.call(DriverMethod.DEVICE_INFO, handle, query, answer));
  }

  private String text(int query) {
    return QueryResult.text(answer -> driver.call(DriverMethod.DEVICE_INFO, handle, query, answer));
  }
}
