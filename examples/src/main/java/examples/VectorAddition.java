package examples;

/** Two arrays go up. The third is only written, so it only comes down. */
public final class VectorAddition {
  private VectorAddition() {}

  static void add(float[] a, float[] b, float[] c, int n) {
    for (int i = 0; i < n; i++) {
      c[i] = a[i] + b[i];
    }
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 1 << 24);
    float[] a = Runs.floats(n, 1);
    float[] b = Runs.floats(n, 2);
    float[] c = new float[n];
    Runs.time(() -> add(a, b, c, n));
    Runs.printChecksum((Object) c);
  }
}
