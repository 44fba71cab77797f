package programs;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Changes arrays by reflection between loops, which no guard sees. */
public final class Lifetimes {
  private final float[] hidden = new float[1000];
  float[] state = new float[1000];

  static void add(float[] scratch, float[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] += scratch[i];
    }
  }

  void step() {
    for (int i = 0; i < state.length; i++) {
      state[i]++;
    }
  }

  void advance() {
    for (int i = 0; i < hidden.length; i++) {
      hidden[i]++;
    }
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    Lifetimes model = new Lifetimes();
    float[] scratch = new float[1000];
    float[] out = new float[1000];
    for (int call = 0; call < 3; call++) {
      add(scratch, out);
      model.step();
      model.advance();
      Array.setFloat(scratch, 11, 9 + call);
      Array.setFloat(model.state, 22, 9 + call);
      Array.setFloat(Lifetimes.class.getDeclaredField("hidden").get(model), 33, 9 + call);
    }
    System.out.println(Arrays.hashCode(out) + " " + Arrays.hashCode(model.state));
  }
}
