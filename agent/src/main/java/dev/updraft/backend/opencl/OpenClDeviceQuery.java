package dev.updraft.backend.opencl;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.FloatSupport;
import java.util.function.Supplier;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** What a driver says of one of its devices. */
record OpenClDeviceQuery(cl_platform_id platform, cl_device_id id) {

  boolean usable() {
    return number(CL.CL_DEVICE_AVAILABLE) != 0
        && number(CL.CL_DEVICE_COMPILER_AVAILABLE) != 0
        && number(CL.CL_DEVICE_ENDIAN_LITTLE) != 0;
  }

  AvailableDevice offer(Supplier<Device> opener) {
    DeviceInfo info = info();
    return new AvailableDevice(
        info.name(), platformText(CL.CL_PLATFORM_NAME), info.gpu(), info.memoryBytes(), opener);
  }

  DeviceInfo info() {
    return new DeviceInfo(
        "opencl",
        text(CL.CL_DEVICE_NAME),
        (number(CL.CL_DEVICE_TYPE) & CL.CL_DEVICE_TYPE_GPU) != 0,
        DeviceInfo.Dialect.OPENCL_C,
        number(CL.CL_DEVICE_GLOBAL_MEM_SIZE),
        number(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        (int) number(CL.CL_DEVICE_MAX_COMPUTE_UNITS),
        (int) number(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE),
        text(CL.CL_DEVICE_EXTENSIONS).contains("cl_khr_fp64"),
        floats().exact());
  }

  /**
   * Whether a command that ends abnormally makes every later call fail. OpenCL does not promise it,
   * but a driver that is built on CUDA, as this extension shows, loses its whole context.
   */
  boolean hasStickyErrors() {
    return text(CL.CL_DEVICE_EXTENSIONS).contains("cl_nv_device_attribute_query");
  }

  FloatSupport floats() {
    return new FloatSupport(number(CL.CL_DEVICE_SINGLE_FP_CONFIG));
  }

  /** Changes whenever a compiled kernel might no longer fit. */
  String fingerprint() {
    return String.join(
        "\n",
        platformText(CL.CL_PLATFORM_NAME),
        platformText(CL.CL_PLATFORM_VERSION),
        text(CL.CL_DEVICE_NAME),
        text(CL.CL_DEVICE_VERSION),
        text(CL.CL_DRIVER_VERSION));
  }

  private long number(int parameter) {
    return OpenClCalls.number(
        (size, to, length) -> CL.clGetDeviceInfo(id, parameter, size, to, length));
  }

  private String text(int parameter) {
    return OpenClCalls.text(
        (size, to, length) -> CL.clGetDeviceInfo(id, parameter, size, to, length));
  }

  private String platformText(int parameter) {
    return OpenClCalls.text(
        (size, to, length) -> CL.clGetPlatformInfo(platform, parameter, size, to, length));
  }
}
