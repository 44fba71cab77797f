package benchmarks.workloads;

import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** The workloads, each with its entry in the agent's config. */
public enum Suite {
  SAXPY(Saxpy::new, 1, "benchmarks.workloads.Saxpy#run"),
  MATMUL(Matmul::new, 16, "benchmarks.workloads.Matmul#run"),
  JACOBI(Jacobi::new, 16, "benchmarks.workloads.Jacobi#run", "create: [scratch]"),
  NBODY(NBody::new, 4, "benchmarks.workloads.NBody#run"),
  GEMM(Gemm::new, 4, "benchmarks.workloads.Gemm#run"),
  MATVEC(MatVec::new, 1, "benchmarks.workloads.MatVec#run", "resident: [this.weights]"),
  CONVOLUTION(scale -> new Convolution(scale, 7), 4, "benchmarks.workloads.Convolution#run"),
  STENCIL3D(Stencil3d::new, 8, "benchmarks.workloads.Stencil3d#run"),
  BLACK_SCHOLES(BlackScholes::new, 1, "benchmarks.workloads.BlackScholes#run", "math: spec"),
  KMEANS(KMeans::new, 4, "benchmarks.workloads.KMeans#run"),
  SPMV(SparseMatVec::new, 1, "benchmarks.workloads.SparseMatVec#run"),
  REDUCTION(Reduction::new, 1, "benchmarks.workloads.Reduction#run"),
  EJML_MULT(EjmlMultiply::new, 4, "org.ejml.dense.row.mult.MatrixMatrixMult_DDRM#mult_reorder"),
  COMMONS_MULTIPLY(
      RowsMultiply::ofCommonsMath,
      16,
      "org.apache.commons.math3.linear.Array2DRowRealMatrix#multiply"),
  COMMONS_CONVOLVE(CommonsConvolve::new, 4, "org.apache.commons.math3.util.MathArrays#convolve"),
  JAMA_TIMES(RowsMultiply::ofJama, 16, "Jama.Matrix#times"),
  BOOF_CONVOLVE(
      BoofConvolve::new,
      8,
      "boofcv.alg.filter.convolve.noborder.ConvolveImageStandard_SB#convolve");

  private final DoubleFunction<Workload> factory;
  private final int plainDivisor;
  private final String method;
  private final List<String> keys;

  Suite(DoubleFunction<Workload> factory, int plainDivisor, String method, String... keys) {
    this.factory = factory;
    this.plainDivisor = plainDivisor;
    this.method = method;
    this.keys = List.of(keys);
  }

  /** Makes its data, with about {@code scale} times the elements of the full size. */
  public Workload create(double scale) {
    return factory.apply(scale);
  }

  /** The largest scale at which one thread finishes in about a second. */
  public double largestPlainScale() {
    return 1.0 / plainDivisor;
  }

  /** Whether its results must be the plain JVM's bit for bit. */
  public boolean isExact() {
    return keys.stream().noneMatch(key -> key.startsWith("math:"));
  }

  /** The agent's config, in which {@code fast} allows inexact arithmetic. */
  public String config(boolean fast) {
    StringBuilder text = new StringBuilder("offload:\n  - method: " + method + "\n");
    for (String key : keys) {
      if (!(fast && key.startsWith("math:"))) {
        text.append("    ").append(key).append('\n');
      }
    }
    return text + (fast ? "    math: fast\n    reassociate: true\n" : "");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
