package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;

/** A square filter over an image. */
class Convolution implements TunedWorkload {
  final int taps;
  final int side;
  final float[] image;
  final float[] filter;
  final float[] result;

  Convolution(double scale, int taps) {
    this.taps = taps;
    filter = Data.floats(taps * taps, 1);
    side = Data.side(4096, scale);
    image = Data.floats((side + taps - 1) * (side + taps - 1), 2);
    result = new float[side * side];
  }

  static void run(float[] in, float[] filter, int taps, float[] out, int side, int from, int to) {
    int stride = side + taps - 1;
    for (int y = from; y < to; y++) {
      for (int x = 0; x < side; x++) {
        float sum = 0;
        for (int v = 0; v < taps; v++) {
          for (int u = 0; u < taps; u++) {
            sum += in[(y + v) * stride + x + u] * filter[v * taps + u];
          }
        }
        out[y * side + x] = sum;
      }
    }
  }

  @Override
  public String size() {
    return side + "²";
  }

  @Override
  public void reset() {
    Arrays.fill(result, 0);
  }

  @Override
  public void plain() {
    run(image, filter, taps, result, side, 0, side);
  }

  /** Adds one tap to a whole row at a time, which HotSpot vectorises. */
  @Override
  public void parallel() {
    int stride = side + taps - 1;
    Parallel.parts(
        side,
        (from, to) -> {
          float[] sums = new float[side];
          float[] shifted = new float[side];
          for (int y = from; y < to; y++) {
            Arrays.fill(sums, 0);
            for (int tap = 0; tap < filter.length; tap++) {
              System.arraycopy(image, (y + tap / taps) * stride + tap % taps, shifted, 0, side);
              Parallel.addMultiple(sums, filter[tap], shifted);
            }
            System.arraycopy(sums, 0, result, y * side, side);
          }
        });
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in = List.of(gpu.mirror(image), gpu.mirror(filter));
    Mirror out = gpu.mirror(result);
    Kernel kernel = gpu.kernel("blur", "TAPS=" + taps).with(in.get(0), in.get(1), out, side);
    return () -> gpu.compute(in, () -> kernel.launch(side, side / 4, 64, 4), List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(result);
  }
}
