package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;
import org.apache.commons.math3.util.MathArrays;

/** Commons Math's convolution of a signal with a long filter. It allocates its result. */
final class CommonsConvolve implements TunedWorkload {
  private static final int BLOCK = 1024;

  private final double[] signal;
  private final double[] filter = Data.doubles(1024, 0, 1, 1);
  private double[] result;

  CommonsConvolve(double scale) {
    signal = Data.doubles(Data.length(1 << 21, scale), 0, 1, 2);
    result = new double[signal.length + filter.length - 1];
  }

  /** Adds one tap to a block of results at a time, which HotSpot vectorises. */
  private void convolve(int block) {
    int start = block * BLOCK;
    int length = Math.min(BLOCK, result.length - start);
    double[] sums = new double[length];
    double[] shifted = new double[length];
    for (int k = 0; k < filter.length; k++) {
      int from = Math.max(0, k - start);
      int to = Math.min(length, signal.length + k - start);
      if (from < to) {
        System.arraycopy(signal, start + from - k, shifted, from, to - from);
        Parallel.addMultiple(sums, filter[k], shifted, from, to);
      }
    }
    System.arraycopy(sums, 0, result, start, length);
  }

  @Override
  public String size() {
    return signal.length + " × " + filter.length;
  }

  @Override
  public void plain() {
    result = MathArrays.convolve(signal, filter);
  }

  @Override
  public void parallel() {
    Parallel.each(0, (result.length + BLOCK - 1) / BLOCK, this::convolve);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in = List.of(gpu.mirror(signal), gpu.mirror(filter));
    Mirror out = gpu.mirror(result);
    Kernel kernel = gpu.kernel("convolve", "TAPS=" + filter.length);
    kernel.with(in.get(0), in.get(1), out, signal.length);
    return () -> gpu.compute(in, () -> kernel.launch(result.length, 256), List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(result);
  }
}
