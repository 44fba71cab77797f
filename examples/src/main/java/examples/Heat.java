package examples;

/** Heat spreads over a plate. The grid stays on the device from the first sweep to the last. */
public final class Heat {
  private static final int STEPS = 50;

  private Heat() {}

  static void solve(float[] plate, int n, int steps) {
    float[] next = plate.clone();
    for (int step = 0; step < steps; step++) {
      sweep(plate, next, n);
      sweep(next, plate, n);
    }
  }

  private static void sweep(float[] from, float[] to, int n) {
    for (int y = 1; y < n - 1; y++) {
      for (int x = 1; x < n - 1; x++) {
        int at = y * n + x;
        to[at] = 0.25f * (from[at - n] + from[at - 1] + from[at + 1] + from[at + n]);
      }
    }
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 2048);
    float[] plate = Runs.floats(n * n, 1);
    Runs.time(() -> solve(plate, n, STEPS));
    Runs.printChecksum((Object) plate);
  }
}
