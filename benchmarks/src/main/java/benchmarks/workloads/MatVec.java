package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;

/** A dense layer: its weights never change, and each call brings a new vector. */
final class MatVec implements TunedWorkload {
  private final float[] weights;
  private final float[] input;
  private final float[] output;

  MatVec(double scale) {
    int side = Data.side(8192, scale);
    weights = Data.floats(side * side, 1);
    input = Data.floats(side, 2);
    output = new float[side];
  }

  void run(float[] in, float[] out, int from, int to) {
    for (int row = from; row < to; row++) {
      float dot = 0;
      for (int k = 0; k < in.length; k++) {
        dot += weights[row * in.length + k] * in[k];
      }
      out[row] = dot;
    }
  }

  @Override
  public String size() {
    return input.length + "²";
  }

  @Override
  public void reset() {
    Arrays.fill(output, 0);
  }

  @Override
  public void plain() {
    run(input, output, 0, output.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(output.length, (from, to) -> run(input, output, from, to));
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    Mirror matrix = gpu.mirror(weights);
    Mirror in = gpu.mirror(input);
    Mirror out = gpu.mirror(output);
    gpu.upload(matrix);
    Kernel kernel = gpu.kernel("matvec").with(matrix, in, out, input.length);
    // A group of 128 threads loads for the 16 that add.
    Runnable launch = () -> kernel.launch(output.length / 16 * 128, 128);
    return () -> gpu.compute(List.of(in), launch, List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(output);
  }
}
