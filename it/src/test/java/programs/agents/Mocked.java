package programs.agents;

import static org.mockito.Mockito.anyInt;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockStatic;
import static org.mockito.Mockito.when;

import org.mockito.MockedStatic;

/** Mockito's inline mocks rewrite callees after their loops have been offloaded. */
public final class Mocked {
  private Mocked() {}

  static class Gain {
    int of(int x) {
      return x * 2;
    }
  }

  static final class Offsets {
    static int at(int x) {
      return x + 1;
    }
  }

  static void run(int[] out, Gain gain) {
    for (int i = 0; i < out.length; i++) {
      out[i] = gain.of(i) + Offsets.at(i);
    }
  }

  public static void main(String[] args) {
    show(new Gain());
    Gain stub = mock(Gain.class);
    when(stub.of(anyInt())).thenReturn(-1);
    show(stub);
    try (MockedStatic<Offsets> offsets = mockStatic(Offsets.class)) {
      offsets.when(() -> Offsets.at(anyInt())).thenReturn(1000);
      show(new Gain());
    }
    show(new Gain());
  }

  private static void show(Gain gain) {
    int[] out = new int[300];
    run(out, gain);
    System.out.println(out[7]);
  }
}
