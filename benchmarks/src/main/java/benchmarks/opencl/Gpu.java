package benchmarks.opencl;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
  private static final int MOST_LANES = 16;

  private final cl_device_id device = choose();
  private final cl_context context;
  private final cl_command_queue queue;
  private final List<Lane> lanes = new ArrayList<>();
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
    long length =
        array instanceof double[][] rows
            ? (long) rows.length * rows[0].length
            : Array.getLength(array);
    int unit = array instanceof float[] || array instanceof int[] ? Integer.BYTES : Long.BYTES;
    cl_mem memory = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, length * unit, null, null);
    allocatedBytes += length * unit;
    return new Mirror(array, memory, length, unit);
  }

  public void upload(Mirror mirror) {
    transfer(true, List.of(mirror));
  }

  /** Uploads, runs and waits for the kernels that {@code launches} queues, and downloads. */
  public void compute(List<Mirror> inputs, Runnable launches, List<Mirror> outputs) {
    transfer(true, inputs);
    long start = System.nanoTime();
    launches.run();
    CL.clFinish(queue);
    long nanos = System.nanoTime() - start;
    computeNanos = computeNanos == 0 ? nanos : Math.min(computeNanos, nanos);
    transfer(false, outputs);
  }

  /**
   * Runs a kernel of one thread for each element, chunk by chunk, so that the bus is busy both
   * ways. All arrays have one length, a multiple of 256.
   */
  public void stream(List<Mirror> inputs, Kernel kernel, List<Mirror> outputs) {
    List<Consumer<Lane>> chunks = new ArrayList<>();
    Mirror first = inputs.get(0);
    int step = Lane.BYTES / first.elementBytes();
    for (int at = 0; at < first.length(); at += step) {
      int from = at;
      int count = (int) Math.min(step, first.length() - at);
      chunks.add(
          lane -> {
            inputs.forEach(input -> lane.upload(input, from, count));
            kernel.launchRange(lane.queue(), from, count);
            outputs.forEach(output -> lane.download(output, from, count));
          });
    }
    spread(chunks);
  }

  private void transfer(boolean up, List<Mirror> mirrors) {
    List<Consumer<Lane>> chunks = new ArrayList<>();
    for (Mirror mirror : mirrors) {
      int step = Lane.BYTES / mirror.elementBytes();
      for (int at = 0; at < mirror.length(); at += step) {
        int from = at;
        int count = (int) Math.min(step, mirror.length() - at);
        chunks.add(
            up
                ? lane -> lane.upload(mirror, from, count)
                : lane -> lane.download(mirror, from, count));
      }
    }
    spread(chunks);
  }

  private void spread(List<Consumer<Lane>> chunks) {
    int cores = Math.min(MOST_LANES, Runtime.getRuntime().availableProcessors());
    int wanted = Math.min(cores, chunks.size());
    while (lanes.size() < wanted) {
      lanes.add(Lane.of(context, createQueue()));
    }
    AtomicInteger next = new AtomicInteger();
    IntStream.range(0, wanted)
        .parallel()
        .forEach(
            lane -> {
              for (int i = next.getAndIncrement(); i < chunks.size(); i = next.getAndIncrement()) {
                chunks.get(i).accept(lanes.get(lane));
              }
            });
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
