package programs;

import java.util.Arrays;

/** Loops whose sections depend on data, and an array with nested lifetimes. */
public final class Declared {
  public static final int N = 50_000;
  public static final int USED = 1_000;

  final float[] state = new float[N];

  static void scatter(int[] to, float[] out, int used) {
    for (int i = 0; i < to.length; i++) {
      out[to[i]] = i;
    }
  }

  static void bump(int[] to, float[] both, int used) {
    for (int i = 0; i < to.length; i++) {
      both[to[i]] += 0.5f * i;
    }
  }

  void open() {}

  void close() {}

  void step() {
    for (int i = 0; i < state.length; i++) {
      state[i] = state[i] * 0.5f + i;
    }
  }

  public static void main(String[] args) {
    int[] to = new int[USED];
    Arrays.setAll(to, i -> i * 7 % USED);
    Declared model = new Declared();
    float[] values = new float[N];
    Arrays.setAll(new int[N], i -> (int) (values[i] = model.state[i] = -i));

    outsideAnyRegion(() -> scatter(to, values, USED));
    outsideAnyRegion(() -> bump(to, values, USED));
    System.out.println(Arrays.hashCode(values));

    model.open();
    model.open();
    outsideAnyRegion(model::step);
    model.close();
    outsideAnyRegion(model::step);
    outsideAnyRegion(model::step);
    model.close();
    System.out.println(Arrays.hashCode(model.state));
  }

  private static void outsideAnyRegion(Runnable call) {
    Arrays.asList(call).forEach(Runnable::run);
  }
}
