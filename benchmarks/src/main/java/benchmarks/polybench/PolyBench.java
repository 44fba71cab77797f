package benchmarks.polybench;

import benchmarks.workloads.Alternative;
import benchmarks.workloads.Benchmark;
import benchmarks.workloads.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One kernel as a workload. Most overwrite their inputs, so each call gets new arrays. */
public final class PolyBench implements Workload {
  private static final String PREFIX = "poly-";
  private static final Set<String> SEQUENTIAL = Set.of("durbin", "trisolv", "seidel2d");

  private final String kernel;
  private final double scale;
  private @Nullable Job job;

  public PolyBench(String name, double scale) {
    kernel = name.substring(PREFIX.length());
    this.scale = scale;
  }

  public static List<Benchmark> benchmarks() {
    List<Benchmark> all = new ArrayList<>();
    add(all, DataMining.class, "correlation", "covariance");
    add(all, Blas.class, "gemm", "gemver", "gesummv", "symm", "syr2k", "syrk", "trmm");
    add(all, LinearAlgebra.class, "mm2", "mm3", "atax", "bicg", "doitgen", "mvt");
    add(all, Solvers.class, "cholesky", "durbin", "gramschmidt", "lu", "ludcmp", "trisolv");
    add(all, Medley.class, "deriche", "floyd", "nussinov");
    add(all, Stencils.class, "adi", "fdtd2d", "heat3d", "jacobi1d", "jacobi2d", "seidel2d");
    return all;
  }

  @Override
  public String size() {
    return job().dimensions().stream().map(String::valueOf).collect(Collectors.joining(" × "));
  }

  @Override
  public void reset() {
    job = null; // The old arrays must be garbage before the new ones are made.
    job = prepare(new Inputs(kernel.hashCode(), scale));
  }

  @Override
  public void plain() {
    job().plain().run();
  }

  @Override
  public void parallel() {
    Objects.requireNonNull(job().byHand(), "there is no parallel version").run();
  }

  @Override
  public List<Object> results() {
    return job().outputs();
  }

  private Job job() {
    return Objects.requireNonNull(job, "reset comes first");
  }

  private Job prepare(Inputs in) {
    return switch (kernel) {
      case "correlation" -> new ProductJobs(in).correlation();
      case "covariance" -> new ProductJobs(in).covariance();
      case "gemm" -> new ProductJobs(in).gemm();
      case "gemver" -> new ProductJobs(in).gemver();
      case "gesummv" -> new ProductJobs(in).gesummv();
      case "symm" -> new ProductJobs(in).symm();
      case "syr2k" -> new ProductJobs(in).syr2k();
      case "syrk" -> new ProductJobs(in).syrk();
      case "trmm" -> new ProductJobs(in).trmm();
      case "mm2" -> new ProductJobs(in).mm2();
      case "mm3" -> new ProductJobs(in).mm3();
      case "atax" -> new ProductJobs(in).atax();
      case "bicg" -> new ProductJobs(in).bicg();
      case "doitgen" -> new ProductJobs(in).doitgen();
      case "mvt" -> new ProductJobs(in).mvt();
      case "cholesky" -> new IterativeJobs(in).cholesky();
      case "durbin" -> new IterativeJobs(in).durbin();
      case "gramschmidt" -> new IterativeJobs(in).gramschmidt();
      case "lu" -> new IterativeJobs(in).lu();
      case "ludcmp" -> new IterativeJobs(in).ludcmp();
      case "trisolv" -> new IterativeJobs(in).trisolv();
      case "deriche" -> new IterativeJobs(in).deriche();
      case "floyd" -> new IterativeJobs(in).floyd();
      case "nussinov" -> new IterativeJobs(in).nussinov();
      case "adi" -> new IterativeJobs(in).adi();
      case "fdtd2d" -> new IterativeJobs(in).fdtd2d();
      case "heat3d" -> new IterativeJobs(in).heat3d();
      case "jacobi1d" -> new IterativeJobs(in).jacobi1d();
      case "jacobi2d" -> new IterativeJobs(in).jacobi2d();
      case "seidel2d" -> new IterativeJobs(in).seidel2d();
      default -> throw new IllegalArgumentException("there is no kernel " + kernel);
    };
  }

  private static void add(List<Benchmark> all, Class<?> type, String... kernels) {
    for (String kernel : kernels) {
      Set<Alternative> byHand =
          SEQUENTIAL.contains(kernel) ? Set.of() : Set.of(Alternative.STREAMS);
      all.add(
          new Benchmark(
              PREFIX + kernel, List.of(type.getName() + "#" + kernel), List.of(), byHand));
    }
  }
}
