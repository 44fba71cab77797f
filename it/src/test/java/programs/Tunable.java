package programs;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** A program to tune, with a hot loop below a public method. The argument says how it behaves. */
public final class Tunable {
  private static final int SIZE = 2_000;

  private Tunable() {}

  public static void simulate(double[] values, long rounds) {
    for (long round = 0; round < rounds; round++) {
      Thread.yield();
      relax(values);
    }
  }

  private static void relax(double[] values) {
    for (int i = 0; i < values.length; i++) {
      double value = values[i];
      for (int step = 0; step < SIZE; step++) {
        value = Math.sqrt(value + i);
      }
      values[i] = value;
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    double[] values = new double[SIZE];
    switch (arguments[0]) {
      case "gains" -> {
        // No test can count on idle cores, so the gain is played: the agent's runs are shorter.
        boolean hasAgent =
            ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("agent:");
        if (!arguments[1].equals("@as is")) {
          throw new IllegalArgumentException(arguments[1]);
        }
        simulate(values, 12);
        Thread.sleep(hasAgent ? 0 : 2_000);
      }
      case "serves" -> {
        System.out.println("serving");
        simulate(values, Long.MAX_VALUE);
      }
      case "hangs" -> {
        Process child = new ProcessBuilder("sleep", "600").start();
        Files.writeString(Path.of("pids"), ProcessHandle.current().pid() + " " + child.pid());
        child.waitFor();
      }
      case "fails" -> throw new IllegalStateException("no input");
      default -> System.out.println("done");
    }
  }
}
