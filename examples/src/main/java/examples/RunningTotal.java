package examples;

/** Each iteration needs the one before it. The loop stays on the JVM, and the feedback says why. */
public final class RunningTotal {
  private RunningTotal() {}

  static void accumulate(float[] in, float[] out) {
    out[0] = in[0];
    for (int i = 1; i < in.length; i++) {
      out[i] = out[i - 1] + in[i];
    }
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 1 << 24);
    float[] in = Runs.floats(n, 1);
    float[] out = new float[n];
    Runs.time(() -> accumulate(in, out));
    Runs.printChecksum((Object) out);
  }
}
