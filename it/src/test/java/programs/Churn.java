package programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * So many calls on fresh arrays. Prints by how many kilobytes the live heap and the resident set
 * grew over the second half of them.
 */
public final class Churn {
  static void add(float[] weights, float[][] rows, float[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] = weights[i] + rows[i % 4][i];
    }
  }

  private static void call(int times) {
    for (int call = 0; call < times; call++) {
      float[] weights = new float[200 + call % 100];
      float[] out = new float[weights.length];
      weights[7] = call;
      add(weights, new float[4][weights.length], out);
      if (out[7] != call) {
        throw new AssertionError("call " + call);
      }
    }
  }

  private static long[] kilobytes() throws IOException, InterruptedException {
    // A thread that allocates after a collection takes a whole buffer, which counts as used.
    long heap = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      Thread.sleep(200);
      System.gc();
      heap = Math.min(heap, Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    }
    String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1];
    return new long[] {heap / 1024, Long.parseLong(pages) * 4};
  }

  public static void main(String[] args) throws Exception {
    int half = Integer.parseInt(args[0]) / 2;
    call(half);
    long[] before = kilobytes();
    call(half);
    long[] after = kilobytes();
    System.out.println((after[0] - before[0]) + " " + (after[1] - before[1]));
  }
}
