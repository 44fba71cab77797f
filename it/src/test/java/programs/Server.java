package programs;

import java.util.Arrays;
import java.util.Scanner;

/** A long-running program: for each line of input it does some work and prints a checksum. */
public final class Server {
  private static final Scanner INPUT = new Scanner(System.in);

  private final float[] state = new float[50_000];

  /** What the program prints on its next request, without the agent if called from a test. */
  public String answer() {
    step();
    return Integer.toString(Arrays.hashCode(state));
  }

  private void step() {
    for (int i = 0; i < state.length; i++) {
      state[i] = state[i] * 0.5f + i;
    }
  }

  /** One frame that holds a loop and lasts until the line "leave". */
  private void converse() {
    do {
      for (int i = 0; i < state.length; i++) {
        state[i] = state[i] * 0.5f + i;
      }
      System.out.println(Arrays.hashCode(state));
    } while (!INPUT.nextLine().equals("leave"));
  }

  public static void main(String[] arguments) {
    Server server = new Server();
    while (INPUT.hasNextLine()) {
      if (INPUT.nextLine().equals("enter")) {
        server.converse();
      }
      System.out.println(server.answer());
    }
  }
}
