package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;

/** Sweeps of a five-point stencil, between which the grid can stay on a device. */
final class Jacobi implements TunedWorkload {
  private static final int SWEEPS = 200;

  private final int side;
  private final float[] start;
  private final float[] grid;
  private final float[] scratch;

  Jacobi(double scale) {
    side = Data.side(4096, scale);
    start = Data.floats(side * side, 1);
    grid = new float[start.length];
    scratch = new float[start.length];
  }

  static void run(float[] grid, float[] scratch, int side) {
    for (int pair = 0; pair < SWEEPS / 2; pair++) {
      sweep(grid, scratch, side, 0, side);
      sweep(scratch, grid, side, 0, side);
    }
  }

  private static void sweep(float[] in, float[] out, int side, int from, int to) {
    for (int y = from; y < to; y++) {
      for (int x = 0; x < side; x++) {
        int at = y * side + x;
        if (y == 0 || x == 0 || y == side - 1 || x == side - 1) {
          out[at] = in[at];
        } else {
          out[at] = (in[at] + in[at - 1] + in[at + 1] + in[at - side] + in[at + side]) * 0.2f;
        }
      }
    }
  }

  @Override
  public String size() {
    return side + "² × " + SWEEPS;
  }

  @Override
  public void reset() {
    System.arraycopy(start, 0, grid, 0, grid.length);
  }

  @Override
  public void plain() {
    run(grid, scratch, side);
  }

  @Override
  public void parallel() {
    for (int pair = 0; pair < SWEEPS / 2; pair++) {
      Parallel.each(0, side, y -> sweepRow(grid, scratch, y));
      Parallel.each(0, side, y -> sweepRow(scratch, grid, y));
    }
  }

  /** Has no test for the border in its loop. */
  private void sweepRow(float[] in, float[] out, int y) {
    int first = y * side;
    int last = first + side - 1;
    if (y == 0 || y == side - 1) {
      System.arraycopy(in, first, out, first, side);
      return;
    }
    out[first] = in[first];
    out[last] = in[last];
    for (int at = first + 1; at < last; at++) {
      out[at] = (in[at] + in[at - 1] + in[at + 1] + in[at - side] + in[at + side]) * 0.2f;
    }
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    Mirror even = gpu.mirror(grid);
    Mirror odd = gpu.mirror(scratch);
    Kernel kernel = gpu.kernel("jacobi");
    Runnable sweeps =
        () -> {
          for (int pair = 0; pair < SWEEPS / 2; pair++) {
            kernel.with(even, odd, side).launch(side / 4, side, 32, 8);
            kernel.with(odd, even, side).launch(side / 4, side, 32, 8);
          }
        };
    return () -> gpu.compute(List.of(even), sweeps, List.of(even));
  }

  @Override
  public List<Object> results() {
    return List.of(grid);
  }
}
