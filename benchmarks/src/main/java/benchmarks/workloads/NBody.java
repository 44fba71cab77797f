package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.Arrays;
import java.util.List;

/** Gravity between all pairs of bodies: all arithmetic, with a square root and a division. */
final class NBody implements TunedWorkload {
  private static final float SOFTENING = 0.01f;

  private final float[] x;
  private final float[] y;
  private final float[] z;
  private final float[] mass;
  private final float[] pull;

  NBody(double scale) {
    int count = Data.length(32_768, scale);
    x = Data.floats(count, 1);
    y = Data.floats(count, 2);
    z = Data.floats(count, 3);
    mass = Data.floats(count, 4);
    pull = new float[3 * count];
  }

  void run(int from, int to) {
    for (int body = from; body < to; body++) {
      float sumX = 0;
      float sumY = 0;
      float sumZ = 0;
      for (int other = 0; other < mass.length; other++) {
        float dx = x[other] - x[body];
        float dy = y[other] - y[body];
        float dz = z[other] - z[body];
        float nearness = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
        float strength = mass[other] * nearness * nearness * nearness;
        sumX += strength * dx;
        sumY += strength * dy;
        sumZ += strength * dz;
      }
      pull[3 * body] = sumX;
      pull[3 * body + 1] = sumY;
      pull[3 * body + 2] = sumZ;
    }
  }

  @Override
  public String size() {
    return "" + mass.length;
  }

  @Override
  public void reset() {
    Arrays.fill(pull, 0);
  }

  @Override
  public void plain() {
    run(0, mass.length);
  }

  @Override
  public void parallel() {
    Parallel.parts(mass.length, this::run);
  }

  @Override
  public Runnable handTuned(Gpu gpu) {
    List<Mirror> in = List.of(gpu.mirror(x), gpu.mirror(y), gpu.mirror(z), gpu.mirror(mass));
    Mirror out = gpu.mirror(pull);
    Kernel kernel = gpu.kernel("nbody", "WIDTH=128");
    kernel.with(in.get(0), in.get(1), in.get(2), in.get(3), out, SOFTENING);
    return () -> gpu.compute(in, () -> kernel.launch(mass.length, 128), List.of(out));
  }

  @Override
  public List<Object> results() {
    return List.of(pull);
  }
}
