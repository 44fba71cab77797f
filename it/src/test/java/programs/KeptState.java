package programs;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Its loops use the arrays of tensors both one by one and as the rows of a batch. */
public final class KeptState {
  public static final int STEPS = 6;
  public static final int SIZE = 2000;
  private static final int BATCH = 3;

  private KeptState() {}

  private static final class Tensor {
    final int[] values = new int[SIZE];
  }

  private static final class State {
    final Tensor[] batch = {new Tensor(), new Tensor(), new Tensor()};
    final Tensor out = new Tensor();
  }

  static Tensor forward(State state, int token) {
    Tensor[] batch = state.batch;
    for (int t = 0; t < BATCH; t++) {
      for (int i = 0; i < SIZE; i++) {
        batch[t].values[i] = batch[t].values[i] * 3 + token + i * t;
      }
    }
    add(batch[0].values, batch[2].values);
    add(batch[2].values, state.out.values);
    return state.out;
  }

  private static void add(int[] from, int[] to) {
    for (int i = 0; i < SIZE; i++) {
      to[i] += from[i];
    }
  }

  public static void main(String[] arguments) {
    State state = new State();
    int token = 1;
    for (int step = 0; step < STEPS; step++) {
      int[] out = forward(state, token).values;
      token = IntStream.of(out).sorted().limit(9).sum();
      System.out.println(Arrays.hashCode(out));
    }
  }
}
