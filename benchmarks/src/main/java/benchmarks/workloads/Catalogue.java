package benchmarks.workloads;

import static benchmarks.workloads.Alternative.LIBRARY_THREADS;
import static benchmarks.workloads.Alternative.OPENCL;
import static benchmarks.workloads.Alternative.STREAMS;

import java.util.List;
import java.util.Set;

/** The workloads of this package, each with its entry in the agent's config. */
public final class Catalogue {
  private Catalogue() {}

  public static List<Benchmark> loops() {
    return List.of(
        loop("saxpy", Saxpy.class),
        loop("matmul", Matmul.class),
        loop("jacobi", Jacobi.class, "create: [scratch]"),
        loop("nbody", NBody.class),
        loop("gemm", Gemm.class),
        loop("matvec", MatVec.class, "resident: [this.weights]"),
        loop("convolution", Convolution.class),
        loop("stencil3d", Stencil3d.class),
        loop("black-scholes", BlackScholes.class, "math: spec"),
        loop("kmeans", KMeans.class),
        loop("spmv", SparseMatVec.class),
        loop("reduction", Reduction.class));
  }

  public static List<Benchmark> libraries() {
    return List.of(
        threaded("ejml-mult", "org.ejml.dense.row.mult.MatrixMatrixMult_DDRM#mult_reorder"),
        call("commons-multiply", "org.apache.commons.math3.linear.Array2DRowRealMatrix#multiply"),
        call("commons-convolve", "org.apache.commons.math3.util.MathArrays#convolve"),
        call("jama-times", "Jama.Matrix#times"),
        threaded(
            "boof-convolve",
            "boofcv.alg.filter.convolve.noborder.ConvolveImageStandard_SB#convolve"));
  }

  /** Makes a workload's data, with about {@code scale} times the elements of the full size. */
  public static Workload create(String name, double scale) {
    return switch (name) {
      case "saxpy" -> new Saxpy(scale);
      case "matmul" -> new Matmul(scale);
      case "jacobi" -> new Jacobi(scale);
      case "nbody" -> new NBody(scale);
      case "gemm" -> new Gemm(scale);
      case "matvec" -> new MatVec(scale);
      case "convolution" -> new Convolution(scale, 7);
      case "stencil3d" -> new Stencil3d(scale);
      case "black-scholes" -> new BlackScholes(scale);
      case "kmeans" -> new KMeans(scale);
      case "spmv" -> new SparseMatVec(scale);
      case "reduction" -> new Reduction(scale);
      case "ejml-mult" -> new EjmlMultiply(scale);
      case "commons-multiply" -> RowsMultiply.ofCommonsMath(scale);
      case "commons-convolve" -> new CommonsConvolve(scale);
      case "jama-times" -> RowsMultiply.ofJama(scale);
      case "boof-convolve" -> new BoofConvolve(scale);
      default -> throw new IllegalArgumentException("there is no workload " + name);
    };
  }

  private static Benchmark loop(String name, Class<?> type, String... keys) {
    return new Benchmark(
        name, List.of(type.getName() + "#run"), List.of(keys), Set.of(STREAMS, OPENCL));
  }

  private static Benchmark call(String name, String method) {
    return new Benchmark(name, List.of(method), List.of(), Set.of(STREAMS, OPENCL));
  }

  private static Benchmark threaded(String name, String method) {
    return new Benchmark(
        name, List.of(method), List.of(), Set.of(STREAMS, LIBRARY_THREADS, OPENCL));
  }
}
