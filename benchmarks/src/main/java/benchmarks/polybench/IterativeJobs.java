package benchmarks.polybench;

import java.util.List;

/** Makes the data of the kernels in which each step depends on the one before. */
record IterativeJobs(Inputs in) {
  Job cholesky() {
    int n = in.side(2000);
    double[][] a = in.dominant(n);
    return new Job(
        List.of(n),
        () -> Solvers.cholesky(n, a),
        () -> Solvers.choleskyByHand(n, a),
        List.of((Object) a));
  }

  Job durbin() {
    int n = in.length(36000);
    double[] r = in.vector(n);
    double[] y = new double[n];
    for (int i = 0; i < n; i++) {
      r[i] *= 0.4 / n;
    }
    return new Job(List.of(n), () -> Solvers.durbin(n, r, y), null, List.of((Object) y));
  }

  Job gramschmidt() {
    int m = in.side(900);
    int n = in.side(750);
    double[][] a = in.matrix(m, n);
    double[][] r = new double[n][n];
    double[][] q = new double[m][n];
    return new Job(
        List.of(m, n),
        () -> Solvers.gramschmidt(m, n, a, r, q),
        () -> Solvers.gramschmidtByHand(m, n, a, r, q),
        List.of(r, q, a));
  }

  Job lu() {
    int n = in.side(1200);
    double[][] a = in.dominant(n);
    return new Job(
        List.of(n), () -> Solvers.lu(n, a), () -> Solvers.luByHand(n, a), List.of((Object) a));
  }

  Job ludcmp() {
    int n = in.side(1200);
    double[][] a = in.dominant(n);
    double[] b = in.vector(n);
    double[] x = new double[n];
    double[] y = new double[n];
    return new Job(
        List.of(n),
        () -> Solvers.ludcmp(n, a, b, x, y),
        () -> Solvers.ludcmpByHand(n, a, b, x, y),
        List.of(x, y, a));
  }

  Job trisolv() {
    int n = in.side(13000);
    double[][] lower = in.dominant(n);
    double[] x = new double[n];
    double[] b = in.vector(n);
    return new Job(List.of(n), () -> Solvers.trisolv(n, lower, x, b), null, List.of((Object) x));
  }

  Job deriche() {
    int w = in.side(7680);
    int h = in.side(4320);
    float[][] image = new float[w][h];
    float[][] out = new float[w][h];
    float[][] fwd = new float[w][h];
    float[][] back = new float[w][h];
    for (float[] row : image) {
      for (int j = 0; j < h; j++) {
        row[j] = (float) in.random();
      }
    }
    return new Job(
        List.of(w, h),
        () -> Medley.deriche(w, h, 0.25f, image, out, fwd, back),
        () -> Medley.dericheByHand(w, h, 0.25f, image, out, fwd, back),
        List.of((Object) out));
  }

  Job floyd() {
    int n = in.side(1200);
    int[][] d = new int[n][n];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        d[i][j] = i == j ? 0 : 1 + (int) (in.random() * 1000);
      }
    }
    return new Job(
        List.of(n), () -> Medley.floyd(n, d), () -> Medley.floydByHand(n, d), List.of((Object) d));
  }

  Job nussinov() {
    int n = in.side(1700);
    byte[] bases = new byte[n];
    for (int i = 0; i < n; i++) {
      bases[i] = (byte) (in.random() * 4);
    }
    int[][] best = new int[n][n];
    return new Job(
        List.of(n),
        () -> Medley.nussinov(n, bases, best),
        () -> Medley.nussinovByHand(n, bases, best),
        List.of((Object) best));
  }

  Job adi() {
    int t = 50;
    int n = in.side(1000);
    double[][] u = in.matrix(n, n);
    double[][] v = new double[n][n];
    double[][] p = new double[n][n];
    double[][] q = new double[n][n];
    return new Job(
        List.of(t, n),
        () -> Stencils.adi(t, n, u, v, p, q),
        () -> Stencils.adiByHand(t, n, u, v, p, q),
        List.of(u, v));
  }

  Job fdtd2d() {
    int t = 400;
    int m = in.side(1000);
    int n = in.side(1200);
    double[][] ex = in.matrix(m, n);
    double[][] ey = in.matrix(m, n);
    double[][] hz = in.matrix(m, n);
    double[] source = in.vector(t);
    return new Job(
        List.of(t, m, n),
        () -> Stencils.fdtd2d(t, m, n, ex, ey, hz, source),
        () -> Stencils.fdtd2dByHand(t, m, n, ex, ey, hz, source),
        List.of(ex, ey, hz));
  }

  Job heat3d() {
    int t = 120;
    int n = in.edge(120);
    double[][][] a = in.cube(n, n, n);
    double[][][] b = in.cube(n, n, n);
    return new Job(
        List.of(t, n),
        () -> Stencils.heat3d(t, n, a, b),
        () -> Stencils.heat3dByHand(t, n, a, b),
        List.of(a, b));
  }

  Job jacobi1d() {
    int t = 1000;
    int n = in.length(1000000);
    double[] a = in.vector(n);
    double[] b = in.vector(n);
    return new Job(
        List.of(t, n),
        () -> Stencils.jacobi1d(t, n, a, b),
        () -> Stencils.jacobi1dByHand(t, n, a, b),
        List.of(a, b));
  }

  Job jacobi2d() {
    int t = 300;
    int n = in.side(1300);
    double[][] a = in.matrix(n, n);
    double[][] b = in.matrix(n, n);
    return new Job(
        List.of(t, n),
        () -> Stencils.jacobi2d(t, n, a, b),
        () -> Stencils.jacobi2dByHand(t, n, a, b),
        List.of(a, b));
  }

  Job seidel2d() {
    int t = 40;
    int n = in.side(2000);
    double[][] a = in.matrix(n, n);
    return new Job(List.of(t, n), () -> Stencils.seidel2d(t, n, a), null, List.of((Object) a));
  }
}
