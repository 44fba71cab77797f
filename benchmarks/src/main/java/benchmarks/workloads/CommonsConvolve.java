package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;
import org.apache.commons.math3.util.MathArrays;

/** Commons Math's convolution of a signal with a long filter. It allocates its result. */
final class CommonsConvolve implements Workload {
  private final double[] signal;
  private final double[] filter = Data.doubles(1024, 0, 1, 1);
  private double[] result;

  CommonsConvolve(double scale) {
    signal = Data.doubles(Data.length(1 << 21, scale), 0, 1, 2);
    result = new double[signal.length + filter.length - 1];
  }

  private void convolve(int from, int to) {
    for (int n = from; n < to; n++) {
      double sum = 0;
      int last = Math.min(n, filter.length - 1);
      for (int k = Math.max(0, n - signal.length + 1); k <= last; k++) {
        sum += signal[n - k] * filter[k];
      }
      result[n] = sum;
    }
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
    Data.inParallel(result.length, this::convolve);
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
