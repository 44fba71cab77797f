package dev.updraft.backend.opencl;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.Signals;
import java.util.HexFormat;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** What a driver says of one of its devices. */
record OpenClDeviceQuery(cl_platform_id platform, cl_device_id id) {

  private static final int UUID = 0x106A;
  private static final int UUID_BYTES = 16;
  private static final int NVIDIA_KERNEL_TIMEOUT = 0x4005;
  private static final String NVIDIA_QUERIES = "cl_nv_device_attribute_query";

  boolean usable() {
    return number(CL.CL_DEVICE_AVAILABLE) != 0
        && number(CL.CL_DEVICE_COMPILER_AVAILABLE) != 0
        && number(CL.CL_DEVICE_ENDIAN_LITTLE) != 0
        && (text(CL.CL_DEVICE_PROFILE).equals("FULL_PROFILE") || has("cles_khr_int64"));
  }

  AvailableDevice offer(KernelCache cache) {
    DeviceInfo info = info("opencl", "");
    return new AvailableDevice(
        info.name(),
        platformText(CL.CL_PLATFORM_NAME),
        info.gpu(),
        info.memoryBytes(),
        () ->
            Signals.preserving(() -> new OpenClDevice(this, info, new DirectRuntime(this), cache)));
  }

  String name() {
    return text(CL.CL_DEVICE_NAME);
  }

  /** {@code suffix} follows the device's name. */
  DeviceInfo info(String backend, String suffix) {
    boolean gpu = (number(CL.CL_DEVICE_TYPE) & CL.CL_DEVICE_TYPE_GPU) != 0;
    return new DeviceInfo(
        backend,
        name() + suffix,
        uuid().orElseGet(this::name),
        gpu,
        DeviceInfo.Dialect.OPENCL_C,
        number(CL.CL_DEVICE_GLOBAL_MEM_SIZE),
        number(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        (int) number(CL.CL_DEVICE_MAX_COMPUTE_UNITS),
        largestGroup(),
        (int) Math.min(Integer.MAX_VALUE, number(CL.CL_DEVICE_LOCAL_MEM_SIZE)),
        has("cl_khr_fp64"),
        floats().exact(),
        has("cl_khr_int64_base_atomics"),
        // Only NVIDIA's driver can say that nothing watches a GPU.
        gpu && (!has(NVIDIA_QUERIES) || number(NVIDIA_KERNEL_TIMEOUT) != 0));
  }

  /**
   * Whether a command that ends abnormally makes every later call fail. OpenCL does not promise it,
   * but a driver that is built on CUDA, as this extension shows, loses its whole context.
   */
  boolean hasStickyErrors() {
    return has(NVIDIA_QUERIES);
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

  private int largestGroup() {
    long[] axes = new long[(int) Math.max(3, number(CL.CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS))];
    long bytes = (long) axes.length * Long.BYTES;
    OpenClCalls.check(
        CL.clGetDeviceInfo(id, CL.CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes, Pointer.to(axes), null),
        "answer a query");
    return (int) Math.min(number(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE), Math.min(axes[0], axes[1]));
  }

  private Optional<String> uuid() {
    byte[] uuid = new byte[UUID_BYTES];
    return has("cl_khr_device_uuid")
            && CL.clGetDeviceInfo(id, UUID, uuid.length, Pointer.to(uuid), null) == CL.CL_SUCCESS
        ? Optional.of(HexFormat.of().formatHex(uuid))
        : Optional.empty();
  }

  private boolean has(String extension) {
    return (" " + text(CL.CL_DEVICE_EXTENSIONS) + " ").contains(" " + extension + " ");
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
