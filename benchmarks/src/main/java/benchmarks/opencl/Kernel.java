package benchmarks.opencl;

import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;

/** A compiled kernel with its arguments. */
public record Kernel(cl_kernel handle, cl_command_queue queue) {

  /** Sets the arguments, each a {@link Mirror}, Integer, Float or Double. */
  public Kernel with(Object... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      if (argument instanceof Mirror mirror) {
        CL.clSetKernelArg(handle, i, Sizeof.cl_mem, Pointer.to(mirror.memory()));
      } else if (argument instanceof Integer value) {
        CL.clSetKernelArg(handle, i, Sizeof.cl_int, Pointer.to(new int[] {value}));
      } else if (argument instanceof Float value) {
        CL.clSetKernelArg(handle, i, Sizeof.cl_float, Pointer.to(new float[] {value}));
      } else {
        double[] value = {(Double) argument};
        CL.clSetKernelArg(handle, i, Sizeof.cl_double, Pointer.to(value));
      }
    }
    return this;
  }

  /** Queues a line of threads, in groups of {@code width}. */
  public void launch(int threads, int width) {
    launch(threads, 1, width, 1);
  }

  /** Queues at least {@code x} by {@code y} threads, in groups of that width and height. */
  public void launch(int x, int y, int width, int height) {
    long[] threads = {(x + width - 1L) / width * width, (y + height - 1L) / height * height};
    CL.clEnqueueNDRangeKernel(
        queue, handle, 2, null, threads, new long[] {width, height}, 0, null, null);
  }

  /** Queues one thread for each index of a range. */
  void launchRange(int from, int count) {
    CL.clEnqueueNDRangeKernel(
        queue, handle, 1, new long[] {from}, new long[] {count}, new long[] {256}, 0, null, null);
  }
}
