package dev.updraft.backend.tornado;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.DeviceInfo.Dialect;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * What TornadoVM says of one of its devices. Both back ends answer OpenCL's queries.
 *
 * @param platform TornadoVM's object for the platform
 * @param device its object for the device
 */
record Target(Driver driver, Object platform, Object device, long handle) {
  private static final int TYPE = 0x1000;
  private static final int COMPUTE_UNITS = 0x1002;
  private static final int LARGEST_GROUP = 0x1004;
  private static final int LARGEST_BUFFER = 0x1010;
  private static final int FLOATS = 0x101B;
  private static final int MEMORY = 0x101F;
  private static final int LITTLE_ENDIAN = 0x1026;
  private static final int AVAILABLE = 0x1027;
  private static final int NAME = 0x102B;
  private static final int DRIVER_VERSION = 0x102D;
  private static final int VERSION = 0x102F;
  private static final int EXTENSIONS = 0x1030;
  private static final int TYPE_GPU = 4;

  static List<Target> all(Driver driver) {
    List<Target> targets = new ArrayList<>();
    for (Object platform : driver.list(Call.PLATFORMS)) {
      for (Object device : driver.list(Call.DEVICES, platform)) {
        long handle = driver.number(Call.DEVICE_HANDLE, device);
        Target target = new Target(driver, platform, device, handle);
        if (target.number(AVAILABLE) != 0 && target.number(LITTLE_ENDIAN) != 0) {
          targets.add(target);
        }
      }
    }
    return targets;
  }

  Offer offer(Supplier<Device> opener) {
    String route = driver.flavor().title() + " back end";
    if (!driver.isCuda()) {
      route += " on " + driver.object(Call.PLATFORM_NAME, platform);
    }
    return new Offer(text(NAME), route, isGpu(), number(MEMORY), opener);
  }

  DeviceInfo info() {
    return new DeviceInfo(
        "tornado",
        text(NAME) + " (" + driver.flavor().title() + ")",
        isGpu(),
        driver.isCuda() ? Dialect.CUDA_C : Dialect.OPENCL_C,
        number(MEMORY),
        number(LARGEST_BUFFER),
        (int) number(COMPUTE_UNITS),
        (int) number(LARGEST_GROUP),
        text(EXTENSIONS).contains("cl_khr_fp64"),
        driver.isCuda() || floats().exact());
  }

  FloatSupport floats() {
    return new FloatSupport(number(FLOATS));
  }

  /** Changes whenever a compiled kernel might no longer fit. */
  String fingerprint() {
    return String.join(
        "\n",
        "TornadoVM " + driver.flavor(),
        driver.isCuda() ? "NVRTC " + driver.number(Call.CUDA_COMPILER_VERSION) : "",
        (String) driver.object(Call.PLATFORM_VERSION, platform),
        text(NAME),
        text(VERSION),
        text(DRIVER_VERSION));
  }

  private boolean isGpu() {
    return (number(TYPE) & TYPE_GPU) != 0;
  }

  private long number(int query) {
    return Answer.number(answer -> driver.call(Call.DEVICE_INFO, handle, query, answer));
  }

  private String text(int query) {
    return Answer.text(answer -> driver.call(Call.DEVICE_INFO, handle, query, answer));
  }
}
