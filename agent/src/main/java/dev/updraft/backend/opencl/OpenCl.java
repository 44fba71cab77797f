package dev.updraft.backend.opencl;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.NativeLibraries;
import dev.updraft.backend.Signals;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jocl.CL;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** Finds the devices of every installed OpenCL driver. */
public final class OpenCl {
  private static final String ADVICE =
      "install your GPU's OpenCL driver and an ICD loader (Debian: ocl-icd-libopencl1, and"
          + " pocl-opencl-icd to run kernels on the CPU)";

  private OpenCl() {}

  /**
   * At least one device, in the drivers' order.
   *
   * @throws DeviceException saying what to install
   */
  public static List<AvailableDevice> offers(KernelCache cache) {
    return Signals.startingDriver(() -> find(cache));
  }

  /**
   * Opens a device in a context that another runtime makes.
   *
   * @param backend the back end's name in the log
   * @param suffix follows the device's name in the log
   */
  public static Device open(
      long platform,
      long device,
      String backend,
      String suffix,
      Supplier<OpenClRuntime> runtime,
      KernelCache cache) {
    return Signals.startingDriver(
        () -> {
          load();
          OpenClDeviceQuery hardware =
              new OpenClDeviceQuery(
                  Handles.set(new cl_platform_id(), platform),
                  Handles.set(new cl_device_id(), device));
          return new OpenClDevice(hardware, hardware.info(backend, suffix), runtime.get(), cache);
        });
  }

  private static void load() {
    try {
      NativeLibraries.initialise(CL.class, "lib");
    } catch (LinkageError e) {
      throw new DeviceException("the OpenCL library could not be loaded: " + ADVICE, e);
    }
  }

  private static List<AvailableDevice> find(KernelCache cache) {
    load();
    List<AvailableDevice> offers = new ArrayList<>();
    String problem = ADVICE;
    for (cl_platform_id platform : platforms()) {
      for (cl_device_id device : devices(platform)) {
        OpenClDeviceQuery hardware = new OpenClDeviceQuery(platform, device);
        try {
          if (hardware.usable()) {
            offers.add(hardware.offer(cache));
          }
        } catch (DeviceException e) {
          // A device that fails a query must not hide the others.
          problem = String.valueOf(e.getMessage());
        }
      }
    }
    if (offers.isEmpty()) {
      throw new DeviceException("OpenCL has no device: " + problem);
    }
    return offers;
  }

  private static cl_platform_id[] platforms() {
    int[] count = new int[1];
    if (CL.clGetPlatformIDs(0, null, count) != CL.CL_SUCCESS || count[0] == 0) {
      return new cl_platform_id[0];
    }
    cl_platform_id[] platforms = new cl_platform_id[count[0]];
    OpenClCalls.check(CL.clGetPlatformIDs(platforms.length, platforms, null), "list its drivers");
    return platforms;
  }

  /** A driver whose hardware is absent answers with an error, which must not hide the others. */
  private static cl_device_id[] devices(cl_platform_id platform) {
    int[] count = new int[1];
    int status = CL.clGetDeviceIDs(platform, CL.CL_DEVICE_TYPE_ALL, 0, null, count);
    if (status != CL.CL_SUCCESS || count[0] == 0) {
      return new cl_device_id[0];
    }
    cl_device_id[] devices = new cl_device_id[count[0]];
    status = CL.clGetDeviceIDs(platform, CL.CL_DEVICE_TYPE_ALL, devices.length, devices, null);
    return status == CL.CL_SUCCESS ? devices : new cl_device_id[0];
  }
}
