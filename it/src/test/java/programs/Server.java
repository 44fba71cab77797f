package programs;

import java.util.Scanner;

/** A long-running program: for each line of input it does some work and prints a checksum. */
public final class Server {
  private static final Scanner INPUT = new Scanner(System.in);

  private final float[] state = new float[50_000];

  /** Does the work of one request. */
  public String answer() {
    step();
    return checksum();
  }

  private String checksum() {
    int hash = 0;
    for (float value : state) {
      hash = 31 * hash + Float.floatToIntBits(value);
    }
    return Integer.toString(hash);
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
      System.out.println(checksum());
    } while (!INPUT.nextLine().equals("leave"));
  }

  public static void main(String[] arguments) {
    Server server = new Server();
    while (INPUT.hasNextLine()) {
      String line = INPUT.nextLine();
      if (line.equals("enter")) {
        server.converse();
      }
      if (line.equals("quietly")) {
        server.step();
        System.out.println("done");
      } else {
        System.out.println(server.answer());
      }
    }
  }
}
