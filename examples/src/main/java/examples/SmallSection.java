package examples;

/** The loop touches a hundredth of two large arrays, and only that hundredth moves. */
public final class SmallSection {
  private SmallSection() {}

  static void smooth(float[] samples, float[] smoothed, int from, int to) {
    for (int i = from; i < to; i++) {
      smoothed[i] = (samples[i - 1] + samples[i] + samples[i + 1]) / 3;
    }
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 30_000_000);
    float[] samples = Runs.floats(n, 1);
    float[] smoothed = new float[n];
    Runs.time(() -> smooth(samples, smoothed, n / 2, n / 2 + n / 100));
    Runs.printChecksum((Object) smoothed);
  }
}
