package dev.updraft.backend.opencl;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCache;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Builds kernels for one device, from the cache where it can. */
final class OpenClCompiler {
  private final cl_context context;
  private final cl_device_id[] device;
  private final String options;
  private final String fingerprint;
  private final KernelCache cache;

  OpenClCompiler(cl_context context, OpenClDeviceQuery hardware, KernelCache cache) {
    this.context = context;
    this.cache = cache;
    device = new cl_device_id[] {hardware.id()};
    options = hardware.floats().options();
    fingerprint = hardware.fingerprint();
  }

  OpenClKernel compile(String source, String entry) {
    String text = FloatSupport.withoutContraction(source);
    String key = String.join("\n", fingerprint, options, text);
    return cache
        .find(key)
        .flatMap(binary -> fromBinary(binary, entry))
        .orElseGet(() -> fromSource(text, entry, key));
  }

  private OpenClKernel fromSource(String source, String entry, String key) {
    int[] status = new int[1];
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, status);
    OpenClCalls.check(status[0], "take a kernel's source");
    try {
      int built = CL.clBuildProgram(program, 1, device, options, null, null);
      if (built != CL.CL_SUCCESS) {
        throw DeviceException.ofCompiler(
            "OpenCL", entry, OpenClCalls.name(built) + "\n" + log(program));
      }
      cl_kernel kernel = CL.clCreateKernel(program, entry, status);
      OpenClCalls.check(status[0], "find the kernel " + entry);
      if (cache.enabled()) {
        binary(program).ifPresent(binary -> cache.store(key, binary));
      }
      return new OpenClKernel(kernel, false);
    } finally {
      CL.clReleaseProgram(program);
    }
  }

  /** Empty if the driver no longer takes the binary. */
  private Optional<OpenClKernel> fromBinary(byte[] binary, String entry) {
    int[] status = new int[1];
    long[] length = {binary.length};
    cl_program program =
        CL.clCreateProgramWithBinary(
            context, 1, device, length, new byte[][] {binary}, null, status);
    if (status[0] != CL.CL_SUCCESS) {
      return Optional.empty();
    }
    try {
      if (CL.clBuildProgram(program, 1, device, options, null, null) != CL.CL_SUCCESS) {
        return Optional.empty();
      }
      cl_kernel kernel = CL.clCreateKernel(program, entry, status);
      return status[0] == CL.CL_SUCCESS
          ? Optional.of(new OpenClKernel(kernel, true))
          : Optional.empty();
    } finally {
      CL.clReleaseProgram(program);
    }
  }

  private static Optional<byte[]> binary(cl_program program) {
    long[] length = new long[1];
    int status =
        CL.clGetProgramInfo(
            program, CL.CL_PROGRAM_BINARY_SIZES, Sizeof.size_t, Pointer.to(length), null);
    if (status != CL.CL_SUCCESS || length[0] == 0) {
      return Optional.empty();
    }
    byte[] binary = new byte[(int) length[0]];
    status =
        CL.clGetProgramInfo(
            program, CL.CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null);
    return status == CL.CL_SUCCESS ? Optional.of(binary) : Optional.empty();
  }

  private String log(cl_program program) {
    return OpenClCalls.text(
        (size, to, length) ->
            CL.clGetProgramBuildInfo(
                program, device[0], CL.CL_PROGRAM_BUILD_LOG, size, to, length));
  }
}
