package benchmarks.polybench;

import java.util.List;

/** Makes the data of the kernels that are sums of products. */
record ProductJobs(Inputs in) {
  Job correlation() {
    int m = in.side(1100);
    int n = in.side(1000);
    double[][] x = in.matrix(m, n);
    double[][] out = new double[n][n];
    double[] avg = new double[n];
    double[] dev = new double[n];
    return new Job(
        List.of(m, n),
        () -> DataMining.correlation(m, n, x, out, avg, dev),
        () -> DataMining.correlationByHand(m, n, x, out, avg, dev),
        List.of(out, x, avg, dev));
  }

  Job covariance() {
    int m = in.side(1100);
    int n = in.side(1000);
    double[][] x = in.matrix(m, n);
    double[][] out = new double[n][n];
    double[] avg = new double[n];
    return new Job(
        List.of(m, n),
        () -> DataMining.covariance(m, n, x, out, avg),
        () -> DataMining.covarianceByHand(m, n, x, out, avg),
        List.of(out, x, avg));
  }

  Job gemm() {
    int m = in.side(1400);
    int n = in.side(1500);
    int k = in.side(1600);
    double[][] c = in.matrix(m, n);
    double[][] a = in.matrix(m, k);
    double[][] b = in.matrix(k, n);
    return new Job(
        List.of(m, n, k),
        () -> Blas.gemm(m, n, k, 1.25, 0.75, c, a, b),
        () -> Blas.gemmByHand(m, n, k, 1.25, 0.75, c, a, b),
        List.of((Object) c));
  }

  Job gemver() {
    int n = in.side(9000);
    double[][] a = in.matrix(n, n);
    double[] p = in.vector(n);
    double[] q = in.vector(n);
    double[] u = in.vector(n);
    double[] v = in.vector(n);
    double[] w = new double[n];
    double[] x = new double[n];
    double[] y = in.vector(n);
    double[] z = in.vector(n);
    return new Job(
        List.of(n),
        () -> Blas.gemver(n, 1.25, 0.75, a, p, q, u, v, w, x, y, z),
        () -> Blas.gemverByHand(n, 1.25, 0.75, a, p, q, u, v, w, x, y, z),
        List.of(w, x, a));
  }

  Job gesummv() {
    int n = in.side(9000);
    double[][] a = in.matrix(n, n);
    double[][] b = in.matrix(n, n);
    double[] ax = new double[n];
    double[] x = in.vector(n);
    double[] y = new double[n];
    return new Job(
        List.of(n),
        () -> Blas.gesummv(n, 1.25, 0.75, a, b, ax, x, y),
        () -> Blas.gesummvByHand(n, 1.25, 0.75, a, b, ax, x, y),
        List.of(y, ax));
  }

  Job symm() {
    int m = in.side(800);
    int n = in.side(900);
    double[][] c = in.matrix(m, n);
    double[][] a = in.matrix(m, m);
    double[][] b = in.matrix(m, n);
    return new Job(
        List.of(m, n),
        () -> Blas.symm(m, n, 1.25, 0.75, c, a, b),
        () -> Blas.symmByHand(m, n, 1.25, 0.75, c, a, b),
        List.of((Object) c));
  }

  Job syr2k() {
    int n = in.side(1000);
    int k = in.side(800);
    double[][] c = in.matrix(n, n);
    double[][] a = in.matrix(n, k);
    double[][] b = in.matrix(n, k);
    return new Job(
        List.of(n, k),
        () -> Blas.syr2k(n, k, 1.25, 0.75, c, a, b),
        () -> Blas.syr2kByHand(n, k, 1.25, 0.75, c, a, b),
        List.of((Object) c));
  }

  Job syrk() {
    int n = in.side(1200);
    int k = in.side(1000);
    double[][] c = in.matrix(n, n);
    double[][] a = in.matrix(n, k);
    return new Job(
        List.of(n, k),
        () -> Blas.syrk(n, k, 1.25, 0.75, c, a),
        () -> Blas.syrkByHand(n, k, 1.25, 0.75, c, a),
        List.of((Object) c));
  }

  Job trmm() {
    int m = in.side(900);
    int n = in.side(1100);
    double[][] a = in.matrix(m, m);
    double[][] b = in.matrix(m, n);
    return new Job(
        List.of(m, n),
        () -> Blas.trmm(m, n, 1.25, a, b),
        () -> Blas.trmmByHand(m, n, 1.25, a, b),
        List.of((Object) b));
  }

  Job mm2() {
    int m = in.side(650);
    int n = in.side(700);
    int k = in.side(750);
    int l = in.side(800);
    double[][] ab = new double[m][n];
    double[][] a = in.matrix(m, k);
    double[][] b = in.matrix(k, n);
    double[][] c = in.matrix(n, l);
    double[][] d = in.matrix(m, l);
    return new Job(
        List.of(m, n, k, l),
        () -> LinearAlgebra.mm2(m, n, k, l, 1.25, 0.75, ab, a, b, c, d),
        () -> LinearAlgebra.mm2ByHand(m, n, k, l, 1.25, 0.75, ab, a, b, c, d),
        List.of(d, ab));
  }

  Job mm3() {
    int n0 = in.side(550);
    int n1 = in.side(600);
    int n2 = in.side(650);
    int n3 = in.side(700);
    int n4 = in.side(750);
    double[][] a = in.matrix(n0, n1);
    double[][] b = in.matrix(n1, n2);
    double[][] c = in.matrix(n2, n3);
    double[][] d = in.matrix(n3, n4);
    double[][] ab = new double[n0][n2];
    double[][] cd = new double[n2][n4];
    double[][] out = new double[n0][n4];
    return new Job(
        List.of(n0, n1, n2, n3, n4),
        () -> LinearAlgebra.mm3(n0, n1, n2, n3, n4, ab, a, b, cd, c, d, out),
        () -> LinearAlgebra.mm3ByHand(n0, n1, n2, n3, n4, ab, a, b, cd, c, d, out),
        List.of(out, ab, cd));
  }

  Job atax() {
    int m = in.side(12000);
    int n = in.side(13000);
    double[][] a = in.matrix(m, n);
    double[] x = in.vector(n);
    double[] y = new double[n];
    double[] ax = new double[m];
    return new Job(
        List.of(m, n),
        () -> LinearAlgebra.atax(m, n, a, x, y, ax),
        () -> LinearAlgebra.ataxByHand(m, n, a, x, y, ax),
        List.of(y, ax));
  }

  Job bicg() {
    int m = in.side(12000);
    int n = in.side(13000);
    double[][] a = in.matrix(m, n);
    double[] left = new double[n];
    double[] right = new double[m];
    double[] p = in.vector(n);
    double[] r = in.vector(m);
    return new Job(
        List.of(m, n),
        () -> LinearAlgebra.bicg(m, n, a, left, right, p, r),
        () -> LinearAlgebra.bicgByHand(m, n, a, left, right, p, r),
        List.of(left, right));
  }

  Job doitgen() {
    int z = in.edge(170);
    int y = in.edge(180);
    int n = in.edge(190);
    double[][][] a = in.cube(z, y, n);
    double[][] basis = in.matrix(n, n);
    double[] line = new double[n];
    return new Job(
        List.of(z, y, n),
        () -> LinearAlgebra.doitgen(z, y, n, a, basis, line),
        () -> LinearAlgebra.doitgenByHand(z, y, n, a, basis, line),
        List.of(a, line));
  }

  Job mvt() {
    int n = in.side(10000);
    double[][] a = in.matrix(n, n);
    double[] u = in.vector(n);
    double[] v = in.vector(n);
    double[] p = in.vector(n);
    double[] q = in.vector(n);
    return new Job(
        List.of(n),
        () -> LinearAlgebra.mvt(n, u, v, p, q, a),
        () -> LinearAlgebra.mvtByHand(n, u, v, p, q, a),
        List.of(u, v));
  }
}
