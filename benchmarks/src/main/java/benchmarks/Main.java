package benchmarks;

import benchmarks.overhead.Overhead;
import benchmarks.workloads.Benchmark;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark command. */
@Command(
    name = "bench",
    description = "Times workloads side by side, checks their results, and prints Markdown.",
    footer = "%nThe exit status is 1 if a result was wrong or a JVM failed.",
    sortOptions = false)
public final class Main implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "Suites and workloads. All by default.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--list", description = "Prints each suite with its workloads.")
  private boolean list;

  @Mixin private final Options options = new Options();

  @Option(names = "--growth", description = "Also runs everything at a tenth of the size.")
  private boolean growth;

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

  @Option(names = "--help", usageHelp = true, description = "Prints this.")
  boolean help;

  private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    if (list) {
      Stream.of(Suite.values()).forEach(suite -> out.println(suite + ": " + suite.benchmarks()));
      return 0;
    }
    String mistake = unknownName() != null ? unknownName() : options.mistake();
    if (mistake != null) {
      System.err.println(mistake);
      return 2;
    }
    Path folder =
        (keep != null ? Files.createDirectories(keep) : Files.createTempDirectory("bench"))
            .toAbsolutePath();
    out.printf(
        "JDK %s, %d cores%s.%n%n",
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors(),
        options.fast ? "; the agent with `math: fast` and `reassociate: true`" : "");
    return (sizes || guards ? overhead(folder) : suites(folder)) ? 0 : 1;
  }

  private boolean overhead(Path folder) throws IOException, InterruptedException {
    var overhead =
        new Overhead(options.agent.toAbsolutePath(), folder, options.seconds, options.jvmFlags);
    if (guards) {
      overhead.guards(out);
    }
    return !sizes || overhead.sizes(out);
  }

  private boolean suites(Path folder) throws IOException, InterruptedException, ExecutionException {
    List<Result> full = new ArrayList<>();
    List<Result> tenths = new ArrayList<>();
    for (Suite suite : Suite.values()) {
      List<Result> results = measure(suite, folder, options.scale);
      if (results.isEmpty()) {
        continue;
      }
      out.println("## " + suite + "\n\n" + conditions(suite, results));
      out.print(Tables.times(results) + SpeedUps.table(results) + Tables.resources(results));
      if (growth) {
        List<Result> tenth = measure(suite, folder, options.scale / 10);
        out.print(Tables.growth(tenth, results));
        tenths.addAll(tenth);
      }
      full.addAll(results);
    }
    if (chart != null) {
      Files.writeString(chart, Chart.of(full));
    }
    System.err.println("configs and logs are in " + folder);
    return Stream.concat(full.stream(), tenths.stream())
        .noneMatch(result -> result.status() == Result.Status.FAILED);
  }

  private List<Result> measure(Suite suite, Path folder, double scale)
      throws IOException, InterruptedException, ExecutionException {
    boolean whole = names.isEmpty() || names.contains(suite.toString());
    List<Benchmark> chosen =
        suite.benchmarks().stream().filter(one -> whole || names.contains(one.name())).toList();
    return new Runner(options, new Launcher(options, folder, suite, scale)).run(chosen);
  }

  private @Nullable String unknownName() {
    List<String> unknown = new ArrayList<>(names);
    for (Suite suite : Suite.values()) {
      unknown.removeIf(suite.toString()::equals);
      suite.benchmarks().forEach(one -> unknown.removeIf(one.name()::equals));
    }
    return unknown.isEmpty() ? null : "no suite or workload is named " + unknown + "; see --list";
  }

  private String conditions(Suite suite, List<Result> results) {
    List<String> devices =
        results.stream()
            .flatMap(result -> Stream.of(result.where().split(", ")))
            .filter(device -> !device.isEmpty())
            .distinct()
            .toList();
    return (options.runs == 1
            ? "Each whole process is a single run."
            : "Each whole process is the median of " + options.runs + " runs.")
        + (options.runsBaselinesTogether(suite)
            ? " Up to " + options.plainJobs + " plain JVMs ran side by side, which may slow them."
            : "")
        + (devices.isEmpty() ? "" : " Loops ran on " + String.join("; ", devices) + ".")
        + "\n";
  }
}
