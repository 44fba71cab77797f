package dev.updraft.backend.opencl;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.FloatSupport;
import dev.updraft.backend.KernelCompiler;
import java.util.Optional;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/** Builds kernels for one device, through JOCL. */
final class OpenClCompiler implements KernelCompiler {
  private final cl_context context;
  private final cl_device_id[] device;
  private final String options;
  private final String fingerprint;

  OpenClCompiler(cl_context context, OpenClDeviceQuery hardware) {
    this.context = context;
    device = new cl_device_id[] {hardware.id()};
    options = hardware.floats().options();
    fingerprint = hardware.fingerprint() + "\n" + options;
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public String complete(String source, String entry) {
    return FloatSupport.withoutContraction(source);
  }

  @Override
  public Compiled fromSource(String source, String entry) {
    int[] status = new int[1];
    cl_program program =
        CL.clCreateProgramWithSource(context, 1, new String[] {source}, null, status);
    OpenClCalls.check(status[0], "take a kernel's source");
    return build(program, entry);
  }

  @Override
  public Optional<Compiled> fromBinary(byte[] binary, String entry) {
    int[] status = new int[1];
    long[] length = {binary.length};
    cl_program program =
        CL.clCreateProgramWithBinary(
            context, 1, device, length, new byte[][] {binary}, null, status);
    try {
      return status[0] == CL.CL_SUCCESS ? Optional.of(build(program, entry)) : Optional.empty();
    } catch (DeviceException e) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<byte[]> binary(Compiled compiled) {
    cl_program program = Handles.set(new cl_program(), compiled.program());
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

  @Override
  public boolean takesSeveralKernels() {
    return true;
  }

  @Override
  public Compiled sibling(Compiled compiled, String entry) {
    cl_program program = Handles.set(new cl_program(), compiled.program());
    Compiled other = kernelOf(program, entry);
    CL.clRetainProgram(program);
    return other;
  }

  @Override
  public void release(Compiled compiled) {
    CL.clReleaseKernel(Handles.set(new cl_kernel(), compiled.kernel()));
    CL.clReleaseProgram(Handles.set(new cl_program(), compiled.program()));
  }

  /** Releases the program if it fails. */
  private Compiled build(cl_program program, String entry) {
    try {
      int status = CL.clBuildProgram(program, 1, device, options, null, null);
      if (status != CL.CL_SUCCESS) {
        throw DeviceException.ofCompiler(
            "OpenCL", entry, OpenClCalls.name(status) + "\n" + log(program));
      }
      return kernelOf(program, entry);
    } catch (DeviceException e) {
      CL.clReleaseProgram(program);
      throw e;
    }
  }

  private static Compiled kernelOf(cl_program program, String entry) {
    int[] status = new int[1];
    cl_kernel kernel = CL.clCreateKernel(program, entry, status);
    OpenClCalls.check(status[0], "find the kernel " + entry);
    return new Compiled(program.getNativePointer(), kernel.getNativePointer());
  }

  private String log(cl_program program) {
    return OpenClCalls.text(
        (size, to, length) ->
            CL.clGetProgramBuildInfo(
                program, device[0], CL.CL_PROGRAM_BUILD_LOG, size, to, length));
  }
}
