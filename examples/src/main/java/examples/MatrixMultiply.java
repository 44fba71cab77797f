package examples;

/** A product of matrices in flat arrays. Each sum keeps its order, so no bit changes. */
public final class MatrixMultiply {
  private MatrixMultiply() {}

  static void multiply(float[] a, float[] b, float[] c, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
          sum += a[i * n + k] * b[k * n + j];
        }
        c[i * n + j] = sum;
      }
    }
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 1000);
    float[] a = Runs.floats(n * n, 1);
    float[] b = Runs.floats(n * n, 2);
    float[] c = new float[n * n];
    Runs.time(() -> multiply(a, b, c, n));
    Runs.printChecksum((Object) c);
  }
}
