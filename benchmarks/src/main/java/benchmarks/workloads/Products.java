package benchmarks.workloads;

import benchmarks.opencl.Gpu;
import benchmarks.opencl.Kernel;
import benchmarks.opencl.Mirror;
import java.util.List;

/** The hand-tuned product of square matrices, which several workloads share. */
final class Products {
  private static final int GROUP_SIDE = 16;

  private Products() {}

  /** {@code c = a * b}. */
  static Runnable plain(Gpu gpu, Object a, Object b, Object c, int side) {
    boolean floats = a instanceof float[];
    int each = floats ? 8 : 4;
    Kernel kernel = gpu.kernel("product", floats ? "T=float" : "T=double", "EACH=" + each);
    List<Mirror> all = List.of(gpu.mirror(a), gpu.mirror(b), gpu.mirror(c));
    kernel.with(all.get(0), all.get(1), all.get(2), side);
    return () -> gpu.compute(all.subList(0, 2), launch(kernel, side / each), all.subList(2, 3));
  }

  /** {@code c = beta * c + alpha * a * b}. */
  static Runnable scaled(
      Gpu gpu, double alpha, double[][] a, double[][] b, double beta, double[][] c) {
    Kernel kernel = gpu.kernel("product", "T=double", "EACH=4", "SCALED");
    List<Mirror> all = List.of(gpu.mirror(a), gpu.mirror(b), gpu.mirror(c));
    kernel.with(all.get(0), all.get(1), all.get(2), a.length, alpha, beta);
    return () -> gpu.compute(all, launch(kernel, a.length / 4), all.subList(2, 3));
  }

  private static Runnable launch(Kernel kernel, int threadsPerSide) {
    return () -> kernel.launch(threadsPerSide, threadsPerSide, GROUP_SIDE, GROUP_SIDE);
  }
}
