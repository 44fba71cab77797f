package benchmarks.opencl;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** The first OpenCL GPU, or else the first device. Its resources last until the JVM ends. */
public final class Gpu {
  private final cl_device_id device = choose();
  private final cl_context context;
  private final cl_command_queue queue;
  private final Crew crew = new Crew();
  private long allocatedBytes;
  private long computeNanos;

  public Gpu() {
    CL.setExceptionsEnabled(true);
    context = CL.clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
    queue = createQueue();
  }

  public String name() {
    byte[] name = new byte[1024];
    CL.clGetDeviceInfo(device, CL.CL_DEVICE_NAME, name.length, Pointer.to(name), null);
    return new String(name, StandardCharsets.UTF_8).trim();
  }

  public long allocatedBytes() {
    return allocatedBytes;
  }

  /** The shortest time that the kernels of a {@link #compute} took, or 0. */
  public long computeNanos() {
    return computeNanos;
  }

  /** Builds the kernel of the resource with that name, with Java's arithmetic. */
  public Kernel kernel(String name, String... definitions) {
    String[] source = {"#pragma OPENCL FP_CONTRACT OFF\n", read(name + ".cl")};
    cl_program program = CL.clCreateProgramWithSource(context, source.length, source, null, null);
    StringBuilder options = new StringBuilder("-w -cl-fp32-correctly-rounded-divide-sqrt");
    for (String definition : definitions) {
      options.append(" -D").append(definition);
    }
    CL.clBuildProgram(program, 0, null, options.toString(), null, null);
    return new Kernel(CL.clCreateKernel(program, name, null), queue);
  }

  public Mirror mirror(Object array) {
    int length =
        array instanceof double[][] rows ? rows.length * rows[0].length : Array.getLength(array);
    int unit = array instanceof float[] || array instanceof int[] ? Integer.BYTES : Long.BYTES;
    int bytes = Math.multiplyExact(length, unit);
    cl_mem memory = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, null);
    cl_mem host = CL.clCreateBuffer(context, CL.CL_MEM_ALLOC_HOST_PTR, bytes, null, null);
    long access = CL.CL_MAP_READ | CL.CL_MAP_WRITE;
    ByteBuffer pinned =
        CL.clEnqueueMapBuffer(queue, host, true, access, 0, bytes, 0, null, null, null);
    allocatedBytes += bytes;
    return new Mirror(array, pinned, memory, length, unit);
  }

  public void upload(Mirror mirror) {
    new Pipeline(crew, queue).run(List.of(mirror), () -> {}, List.of());
  }

  /** Uploads, runs and waits for the kernels that {@code launches} queues, and downloads. */
  public void compute(List<Mirror> inputs, Runnable launches, List<Mirror> outputs) {
    Runnable timed =
        () -> {
          long start = System.nanoTime();
          launches.run();
          CL.clFinish(queue);
          long nanos = System.nanoTime() - start;
          computeNanos = computeNanos == 0 ? nanos : Math.min(computeNanos, nanos);
        };
    new Pipeline(crew, queue).run(inputs, timed, outputs);
  }

  /**
   * Runs a kernel of one thread for each element, chunk by chunk, so that results come home while
   * inputs still leave. All arrays have one type and one length, a multiple of 256.
   */
  public void stream(List<Mirror> inputs, Kernel kernel, List<Mirror> outputs) {
    new Pipeline(crew, queue).stream(inputs, kernel, outputs);
  }

  @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2.
  private cl_command_queue createQueue() {
    return CL.clCreateCommandQueue(context, device, 0, null);
  }

  private static cl_device_id choose() {
    cl_platform_id[] platforms = new cl_platform_id[16];
    int[] count = new int[1];
    CL.clGetPlatformIDs(platforms.length, platforms, count);
    for (long type : new long[] {CL.CL_DEVICE_TYPE_GPU, CL.CL_DEVICE_TYPE_ALL}) {
      for (int i = 0; i < count[0]; i++) {
        cl_device_id[] found = new cl_device_id[1];
        if (CL.clGetDeviceIDs(platforms[i], type, 1, found, null) == CL.CL_SUCCESS) {
          return found[0];
        }
      }
    }
    throw new IllegalStateException("there is no OpenCL device");
  }

  private static String read(String resource) {
    try (InputStream in = Objects.requireNonNull(Gpu.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
