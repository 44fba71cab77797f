package examples;

/** Each iteration reads and writes its own element, so one array goes both ways. */
public final class InPlaceUpdate {
  private InPlaceUpdate() {}

  static void compress(float[] levels, float gain) {
    for (int i = 0; i < levels.length; i++) {
      float level = levels[i] * gain;
      levels[i] = level / (float) Math.sqrt(1 + level * level);
    }
  }

  public static void main(String[] arguments) {
    float[] levels = Runs.floats(Runs.size(arguments, 1 << 24), 1);
    Runs.time(() -> compress(levels, 1.5f));
    Runs.printChecksum((Object) levels);
  }
}
