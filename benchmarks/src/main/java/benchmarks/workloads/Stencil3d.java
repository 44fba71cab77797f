package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;

/** Steps of heat diffusion in a cube, with a seven-point stencil over its inside. */
final class Stencil3d implements TunedWorkload {
  private static final int STEPS = 50;

  private final int side;
  private final float[] start;
  private final float[] even;
  private final float[] odd;

  Stencil3d(double scale) {
    side = (int) Math.max(4, Math.round(256 * Math.cbrt(scale)));
    start = Data.floats(side * side * side, 1);
    even = new float[start.length];
    odd = start.clone();
  }

  static void run(float[] even, float[] odd, int side) {
    for (int pair = 0; pair < STEPS / 2; pair++) {
      step(even, odd, side, 1, side - 1);
      step(odd, even, side, 1, side - 1);
    }
  }

  private static void step(float[] in, float[] out, int side, int from, int to) {
    int plane = side * side;
    for (int z = from; z < to; z++) {
      for (int y = 1; y < side - 1; y++) {
        for (int x = 1; x < side - 1; x++) {
          int at = z * plane + y * side + x;
          float around = in[at - 1] + in[at + 1] + in[at - side] + in[at + side];
          out[at] = 0.4f * in[at] + 0.1f * (around + in[at - plane] + in[at + plane]);
        }
      }
    }
  }

  @Override
  public String size() {
    return side + "³ × " + STEPS;
  }

  @Override
  public void reset() {
    System.arraycopy(start, 0, even, 0, even.length);
  }

  @Override
  public void plain() {
    run(even, odd, side);
  }

  @Override
  public void parallel() {
    for (int pair = 0; pair < STEPS / 2; pair++) {
      Parallel.parts(side - 2, (from, to) -> step(even, odd, side, from + 1, to + 1));
      Parallel.parts(side - 2, (from, to) -> step(odd, even, side, from + 1, to + 1));
    }
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> both = List.of(gpu.mirror(even), gpu.mirror(odd));
    int depth = 8;
    Kernel kernel = gpu.kernel("stencil", "SIDE=" + side, "DEPTH=" + depth);
    int rows = side * ((side - 2 + depth - 1) / depth);
    Runnable steps =
        () -> {
          for (int step = 0; step < STEPS; step++) {
            kernel.with(both.get(step % 2), both.get(1 - step % 2)).launch(side, rows, 64, 4);
          }
        };
    return () -> gpu.compute(both, steps, both);
  }

  @Override
  public List<Object> results() {
    return List.of(even, odd);
  }
}
