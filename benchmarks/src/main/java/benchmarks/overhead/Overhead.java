package benchmarks.overhead;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Compares the plain JVM with the agent, for calls of every size, start-up and guarded loops.
 *
 * @param seconds for each size of each loop
 */
public record Overhead(Path agent, Path folder, double seconds, List<String> jvmFlags) {
  private static final List<String> LOOPS = List.of("saxpy", "matmul", "stencil", "sum");
  private static final List<String> HOST_LOOPS =
      List.of("locals", "fields", "nest", "rows", "accessors", "random", "callee", "sum");
  private static final List<Integer> ROUNDS = List.of(32, 2048);
  private static final int STARTS = 5;

  /**
   * Prints Markdown with the medians of several JVMs, and returns whether all results were the
   * same.
   */
  public boolean sizes(PrintStream out) throws IOException, InterruptedException {
    configure("");
    out.println("| Loop | Elements | Plain JVM, ns | Agent, ns | Difference, ns | Ratio |");
    out.println("|---|--:|--:|--:|--:|--:|");
    boolean right = true;
    for (String loop : LOOPS) {
      String most = loop.equals("matmul") ? "100000" : "10000000";
      List<List<String>> plain = new ArrayList<>();
      List<List<String>> offloaded = new ArrayList<>();
      for (int i = 0; i < STARTS; i++) {
        plain.add(java(false, Sweep.class, loop, most, "" + seconds));
        offloaded.add(java(true, Sweep.class, loop, most, "" + seconds));
      }
      for (int size = 0; size < plain.get(0).size(); size++) {
        right &= row(loop, byTime(plain, size), byTime(offloaded, size), out);
      }
    }
    startUp(out);
    return right;
  }

  /** Prints Markdown. Each ratio is from a JVM of its own, as the JIT's choices vary. */
  public void guards(PrintStream out) throws IOException, InterruptedException {
    configure("backend: opencl\nwhen: always\n");
    out.println("| Host loop | Passes | Without guards, µs | Median ratio | Least | Most |");
    out.println("|---|--:|--:|--:|--:|--:|");
    for (String loop : HOST_LOOPS) {
      for (int rounds : ROUNDS) {
        guarded(loop, rounds, out);
      }
    }
  }

  private void guarded(String loop, int rounds, PrintStream out)
      throws IOException, InterruptedException {
    double[] ratios = new double[STARTS];
    double plain = 0;
    for (int i = 0; i < STARTS; i++) {
      String[] nanos = java(true, Guarded.class, loop, "" + seconds, "" + rounds).get(0).split(" ");
      plain += Double.parseDouble(nanos[0]) / STARTS;
      ratios[i] = Double.parseDouble(nanos[1]) / Double.parseDouble(nanos[0]);
    }
    Arrays.sort(ratios);
    out.printf(
        Locale.ROOT,
        "| `%s` | %,d | %,.0f | %.2f | %.2f | %.2f |%n",
        loop,
        rounds,
        plain / 1e3,
        ratios[STARTS / 2],
        ratios[0],
        ratios[STARTS - 1]);
  }

  private void configure(String keys) throws IOException {
    Files.writeString(
        folder.resolve("loops.yaml"), keys + "offload: ['" + Loops.class.getName() + "#*']");
  }

  /** The words that each JVM has printed for one size, from the fastest to the slowest. */
  private static List<String[]> byTime(List<List<String>> outputs, int size) {
    return outputs.stream()
        .map(lines -> lines.get(size).split(" "))
        .sorted(Comparator.comparingDouble(words -> Double.parseDouble(words[1])))
        .toList();
  }

  private static boolean row(
      String loop, List<String[]> plainRuns, List<String[]> agentRuns, PrintStream out) {
    String[] plain = plainRuns.get(STARTS / 2);
    double before = Double.parseDouble(plain[1]);
    double after = Double.parseDouble(agentRuns.get(STARTS / 2)[1]);
    boolean right = agentRuns.stream().allMatch(words -> words[2].equals(plain[2]));
    out.printf(
        Locale.ROOT,
        "| `%s` | %,d | %,.0f | %,.0f | %+,.0f | %.2f%s |%n",
        loop,
        Integer.parseInt(plain[0]),
        before,
        after,
        after - before,
        after / before,
        right ? "" : " WRONG RESULT");
    return right;
  }

  private void startUp(PrintStream out) throws IOException, InterruptedException {
    ManyClasses.writeJar(folder.resolve("many.jar"));
    long[][] millis = new long[2][STARTS];
    for (int i = 0; i < 2 * STARTS; i++) {
      long start = System.nanoTime();
      java(i % 2 == 1, ManyClasses.class);
      millis[i % 2][i / 2] = (System.nanoTime() - start) / 1_000_000;
    }
    Arrays.stream(millis).forEach(Arrays::sort);
    out.printf(
        Locale.ROOT,
        "%nA JVM that loads %,d classes and offloads nothing runs for %d ms, and with the agent for"
            + " %d ms (medians of %d).%n",
        ManyClasses.COUNT,
        millis[0][STARTS / 2],
        millis[1][STARTS / 2],
        STARTS);
  }

  private List<String> java(boolean withAgent, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(jvmFlags);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    if (withAgent) {
      command.add("-javaagent:" + agent + "=loops.yaml");
    }
    Path own = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    command.addAll(List.of("-cp", own + File.pathSeparator + "many.jar", main.getName()));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    if (process.waitFor() != 0) {
      throw new IOException("this JVM failed: " + String.join(" ", command));
    }
    return lines;
  }
}
