package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;

/** The assignment step of k-means: each point's nearest centre. */
final class KMeans implements TunedWorkload {
  private static final int DIMENSIONS = 32;
  private static final int CENTRES = 64;

  private final float[] points;
  private final float[] centres = Data.floats(CENTRES * DIMENSIONS, 1);
  private final int[] nearest;

  KMeans(double scale) {
    nearest = new int[Data.length(1 << 20, scale)];
    points = Data.floats(nearest.length * DIMENSIONS, 2);
  }

  static void run(float[] points, float[] centres, int width, int[] nearest, int from, int to) {
    int count = centres.length / width;
    for (int point = from; point < to; point++) {
      int best = 0;
      float least = Float.POSITIVE_INFINITY;
      for (int centre = 0; centre < count; centre++) {
        float distance = 0;
        for (int d = 0; d < width; d++) {
          float gap = points[point * width + d] - centres[centre * width + d];
          distance += gap * gap;
        }
        if (distance < least) {
          least = distance;
          best = centre;
        }
      }
      nearest[point] = best;
    }
  }

  @Override
  public String size() {
    return nearest.length + " × " + DIMENSIONS + " × " + CENTRES;
  }

  @Override
  public void reset() {
    Arrays.fill(nearest, -1);
  }

  @Override
  public void plain() {
    run(points, centres, DIMENSIONS, nearest, 0, nearest.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(
        nearest.length, (from, to) -> run(points, centres, DIMENSIONS, nearest, from, to));
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in = List.of(gpu.mirror(points), gpu.mirror(centres));
    Mirror out = gpu.mirror(nearest);
    Kernel kernel = gpu.kernel("kmeans", "DIMENSIONS=" + DIMENSIONS, "CENTRES=" + CENTRES);
    kernel.with(in.get(0), in.get(1), out);
    return () -> gpu.compute(in, () -> kernel.launch(nearest.length, 256), List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(nearest);
  }
}
