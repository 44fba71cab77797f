package benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How workloads are run. */
final class Options {
  private static final double LARGEST_SCALE = 4;

  @Option(
      names = "--with",
      split = ",",
      paramLabel = "CONTENDER",
      description =
          "Of ${COMPLETION-CANDIDATES}. By default the first four. --all gives every one.")
  List<Contender> named = new ArrayList<>();

  @Option(names = "--all", description = "Every contender, with tornado if TORNADOVM_HOME is set.")
  boolean all;

  @Option(names = "--scale", description = "Multiplies the number of elements. Default: 1.")
  double scale = 1;

  @Option(
      names = "--seconds",
      description = "How long warm calls go on. With 0 there are five calls. Default: 1.")
  double seconds = 1;

  @Option(
      names = "--runs",
      description = "An odd number of whole processes, of which the median counts. Default: 1.")
  int runs = 1;

  @Option(names = "--no-warm", description = "Times only whole processes and first calls.")
  boolean noWarm;

  @Option(
      names = "--warm-for",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Times warm calls for these contenders only.")
  List<Contender> warmFor = new ArrayList<>();

  @Option(names = "--limit", description = "The seconds after which a JVM is ended. Default: 120.")
  double limit = 120;

  @Option(
      names = "--plain-jobs",
      description = "Runs so many single-threaded baselines side by side. Default: 1.")
  int plainJobs = 1;

  @Option(names = "--fast", description = "Gives the agent math: fast and reassociate: true.")
  boolean fast;

  @Option(names = "--no-log", description = "Runs the agent without its log.")
  boolean noLog;

  @Option(names = "-J", paramLabel = "FLAG", description = "A flag for each JVM, as in -J-Xmx8g.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--agent", paramLabel = "JAR", description = "The agent to time.")
  Path agent = Path.of("agent/target/updraft-agent.jar");

  /** What is wrong with the options, or null. */
  @Nullable String mistake() {
    if (!(scale > 0 && scale <= LARGEST_SCALE && seconds >= 0 && limit > 0)) {
      return "--scale must be above 0 and at most 4, --seconds at least 0, and --limit above 0";
    }
    if (runs % 2 != 1 || plainJobs < 1) {
      return "--runs must be odd and positive, and --plain-jobs positive";
    }
    return Files.isRegularFile(agent)
        ? null
        : "there is no agent at " + agent + ": name its jar with --agent";
  }

  Set<Contender> contenders() {
    if (!all) {
      return named.isEmpty()
          ? EnumSet.range(Contender.DEFAULTS, Contender.LIBRARY_THREADS)
          : EnumSet.copyOf(named);
    }
    Set<Contender> every = EnumSet.allOf(Contender.class);
    if (System.getenv("TORNADOVM_HOME") == null) {
      every.remove(Contender.TORNADO);
    }
    return every;
  }

  boolean warms(Suite suite, Contender contender) {
    return !noWarm
        && !suite.hasWholePrograms()
        && (warmFor.isEmpty() || warmFor.contains(contender));
  }

  /** A whole program may use every core, so it always has the machine to itself. */
  boolean runsBaselinesTogether(Suite suite) {
    return plainJobs > 1 && !suite.hasWholePrograms() && contenders().contains(Contender.PLAIN);
  }
}
