package programs;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loops over layers that each have a buffer of their own. Its argument selects a case. */
public final class Layers {
  public static final int LAYERS = 4;
  public static final int STEPS = 3;
  public static final int N = 600;

  private final List<Layer> layers = new ArrayList<>();
  private final float[] x = new float[N];
  private final float[] y = new float[N];
  private final float[] z = new float[N];
  private final float[][] rows = new float[LAYERS][N];
  private int visits;
  private boolean fresh;

  private record Layer(FloatBuffer weights, int[] order) {}

  private Layers() {
    for (int l = 0; l < LAYERS; l++) {
      Layer layer = new Layer(ByteBuffer.allocateDirect(4 * N).asFloatBuffer(), new int[N]);
      for (int i = 0; i < N; i++) {
        layer.weights.put(i, (i + l) % 7 - 2.9f);
        layer.order[i] = (7 * i + l) % N;
        x[i] = i % 5 + 0.1f;
      }
      layers.add(layer);
    }
  }

  void forward(boolean gathers) {
    for (int step = 0; step < STEPS; step++) {
      for (Layer layer : layers) {
        visits++;
        float norm = 1;
        for (int i = 0; i < N; i++) {
          norm += x[i] * x[i];
        }
        for (int i = 0; i < N; i++) {
          y[i] = x[i] * layer.weights.get(i) / norm;
        }
        for (int i = 0; i < N; i++) {
          z[i] = y[gathers ? layer.order[i] : N - 1 - i];
        }
        for (int i = 0; i < N; i++) {
          x[i] += z[i];
        }
      }
    }
  }

  /** Unless it is fresh, the loop has a plan for all its iterations. */
  void prime() {
    for (int l = 0; l < LAYERS; l++) {
      for (int i = 0; i < N; i++) {
        rows[l][i] += l;
      }
      if (fresh) {
        for (int i = 0; i < N; i++) {
          z[i] = layers.get(l).weights.get(i);
        }
        fresh = false;
      }
      for (int i = 0; i < N; i++) {
        rows[l][i] *= z[i] + 2;
      }
    }
  }

  /** Each iteration shortens its buffer before it reads it. */
  void shorten() {
    for (Layer layer : layers) {
      layer.weights.limit(N - visits++);
      for (int i = 0; i < N; i++) {
        y[i] = layer.weights.get(i);
      }
      for (int i = 0; i < N; i++) {
        z[i] += y[i];
      }
      for (int i = 0; i < N; i++) {
        x[i] += z[i];
      }
    }
  }

  /** Its last two sums and the loops after them become one kernel. */
  void count(int[] counts, int[] first, int[] second, int few) {
    for (Layer layer : layers) {
      for (int i = 0; i < N; i++) {
        float sum = 0;
        for (int j = 0; j < i; j++) {
          sum += layer.weights.get(j);
        }
        counts[i] += (int) sum;
      }
      int total = 1;
      for (int i = 0; i < N; i++) {
        total += counts[i] * counts[i] / 64;
      }
      for (int i = 0; i < few; i++) {
        first[i] = counts[i] / 2 + total / 64;
      }
      int again = 1;
      for (int i = 0; i < N; i++) {
        again += counts[i] * counts[i] / 64;
      }
      for (int i = 0; i < 2 * few; i++) {
        second[i] = counts[i] / 2 + again / 64;
      }
    }
  }

  /** Its shift leaves a value and returns to it, and its factor is a field that may change. */
  void vary(boolean counts) {
    for (int l = 0; l < LAYERS; l++) {
      float shift = 0.5f * (l & 1);
      float factor = 1 + visits / 8f;
      for (int i = 0; i < N; i++) {
        y[i] = x[i] * factor + layers.get(l).weights.get(i);
      }
      for (int i = 0; i < N; i++) {
        z[i] = y[N - 1 - i] - shift;
      }
      for (int i = 0; i < N; i++) {
        x[i] = z[i] / 2;
      }
      if (counts) {
        visits++;
      }
    }
  }

  private void run(String which) {
    switch (which) {
      case "vary", "varyAndCount" -> {
        for (int step = 0; step < STEPS; step++) {
          vary(which.equals("varyAndCount"));
          visits++;
        }
      }
      case "prime" -> {
        prime();
        fresh = true;
        prime();
      }
      case "shorten" -> shorten();
      case "count" -> {
        int[][] arrays = new int[3][N];
        count(arrays[0], arrays[1], arrays[2], 10);
        System.out.println(Arrays.deepHashCode(arrays));
      }
      default -> {
        layers.get(2).order[N / 2] = N;
        forward(which.equals("throw"));
      }
    }
  }

  public static void main(String[] arguments) {
    Layers model = new Layers();
    try {
      model.run(arguments[0]);
    } catch (IndexOutOfBoundsException e) {
      // The frames within a buffer depend on whether HotSpot has compiled its check.
      boolean ofArray = e instanceof ArrayIndexOutOfBoundsException;
      System.out.println(
          ofArray
              ? e.getMessage() + " in " + e.getStackTrace()[0].getMethodName()
              : "beyond the limit");
    }
    System.out.println(model.visits + " visits " + Arrays.deepHashCode(model.rows));
    System.out.println(Arrays.deepHashCode(new float[][] {model.x, model.y, model.z}));
  }
}
