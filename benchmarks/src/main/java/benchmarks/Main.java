package benchmarks;

import benchmarks.overhead.Overhead;
import benchmarks.workloads.Suite;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark command. */
@Command(
    name = "bench",
    description = "Times workloads side by side, checks their results, and prints Markdown.",
    footer = "%nThe exit status is 1 if a result was wrong or a JVM failed.",
    sortOptions = false)
public final class Main implements Callable<Integer> {
  private static final double LARGEST_SCALE = 4;

  @Parameters(paramLabel = "WORKLOAD", description = "All by default: ${COMPLETION-CANDIDATES}.")
  private List<Suite> workloads = new ArrayList<>();

  @Option(
      names = "--with",
      split = ",",
      paramLabel = "CONTENDER",
      description =
          "Of ${COMPLETION-CANDIDATES}. All by default, and tornado if TORNADOVM_HOME is set.")
  private List<Contender> named = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies the number of elements. Default: 1.")
  private double scale = 1;

  @Option(names = "--seconds", description = "How long each repeats once warm. Default: 1.")
  private double seconds = 1;

  @Option(names = "--no-growth", description = "Leaves out the runs at a tenth of the size.")
  private boolean noGrowth;

  @Option(names = "--fast", description = "Gives the agent math: fast and reassociate: true.")
  private boolean fast;

  @Option(
      names = "--sizes",
      description = "Times small calls and start-up instead, against the agent's defaults.")
  private boolean sizes;

  @Option(names = "--guards", description = "Times host loops with and without guards instead.")
  private boolean guards;

  @Option(names = "--chart", paramLabel = "SVG", description = "Also draws the warm times.")
  private @Nullable Path chart;

  @Option(names = "--keep", paramLabel = "FOLDER", description = "Where configs and logs go.")
  private @Nullable Path keep;

  @Option(names = "-J", paramLabel = "FLAG", description = "A flag for each JVM, as in -J-Xmx8g.")
  private List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--agent", paramLabel = "JAR", description = "The agent to time.")
  private Path agent = Path.of("agent/target/updraft-agent.jar");

  @Option(names = "--help", usageHelp = true, description = "Prints this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!(scale > 0 && scale <= LARGEST_SCALE && seconds >= 0)) {
      System.err.println("--scale must be above 0 and at most 4, and --seconds at least 0");
      return 2;
    }
    if (!Files.isRegularFile(agent)) {
      System.err.println("there is no agent at " + agent + ": name its jar with --agent");
      return 2;
    }
    Path folder = keep != null ? Files.createDirectories(keep) : Files.createTempDirectory("bench");
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    if (sizes || guards) {
      out.println(setting(List.of()));
      Overhead overhead = new Overhead(agent.toAbsolutePath(), folder, seconds, jvmFlags);
      if (guards) {
        overhead.guards(out);
      }
      return !sizes || overhead.sizes(out) ? 0 : 1;
    }
    Runner runner = new Runner(agent.toAbsolutePath(), folder, seconds, fast, jvmFlags);
    List<Result> full = measure(runner, scale);
    List<Result> tenth = noGrowth ? List.of() : measure(runner, scale / 10);

    out.println(setting(full));
    List.of(Tables.warm(full), Tables.cold(full), Tables.memory(full)).forEach(out::println);
    if (!noGrowth) {
      out.println(Tables.growth(tenth, full));
    }
    if (chart != null) {
      Files.writeString(chart, Chart.of(full));
    }
    System.err.println("configs and logs are in " + folder);
    return Stream.concat(full.stream(), tenth.stream()).allMatch(Result::right) ? 0 : 1;
  }

  private List<Result> measure(Runner runner, double share)
      throws IOException, InterruptedException {
    List<Result> results = new ArrayList<>();
    for (Suite workload : workloads.isEmpty() ? List.of(Suite.values()) : workloads) {
      for (Result result : runner.run(workload, contenders(), share)) {
        String time = Tables.round(result.warmMillis()) + " ms";
        String name = workload + " " + result.size() + ", " + result.contender();
        System.err.println(name + ": " + (result.right() ? time + " " : "") + result.remark());
        results.add(result);
      }
    }
    return results;
  }

  private Set<Contender> contenders() {
    if (!named.isEmpty()) {
      return EnumSet.copyOf(named);
    }
    Set<Contender> all = EnumSet.allOf(Contender.class);
    if (System.getenv("TORNADOVM_HOME") == null) {
      all.remove(Contender.TORNADO);
    }
    return all;
  }

  private String setting(List<Result> results) {
    List<String> devices =
        results.stream()
            .filter(result -> result.contender() != Contender.AUTO)
            .map(Result::where)
            .filter(where -> !where.isEmpty())
            .distinct()
            .toList();
    return "JDK %s, %d cores%s%s.%n"
        .formatted(
            Runtime.version().feature(),
            Runtime.getRuntime().availableProcessors(),
            devices.isEmpty() ? "" : "; loops ran on " + String.join("; ", devices),
            fast ? "; the agent with `math: fast` and `reassociate: true`" : "");
  }
}
