package dev.updraft.tools.cli;

import dev.updraft.backend.select.GpuNodes;
import dev.updraft.config.Config;
import dev.updraft.log.Console;
import dev.updraft.startup.boot.JvmSetup;
import dev.updraft.tools.tune.AttachedProgram;
import dev.updraft.tools.tune.ChildProgram;
import dev.updraft.tools.tune.Consent;
import dev.updraft.tools.tune.TrialFiles;
import dev.updraft.tools.tune.TunedProgram;
import dev.updraft.tools.tune.Tuner;
import dev.updraft.tools.tune.TuningResult;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tune",
    description = "Runs a program several times, and writes the config that makes it fastest.",
    customSynopsis = {
      "java -jar updraft-agent.jar tune [OPTIONS] -- java ARGS...",
      "       java -jar updraft-agent.jar tune [OPTIONS] PID"
    })
final class TuneCommand implements Callable<Integer> {
  private static final String NUMBER = "\\d{1,18}";

  @Option(
      names = {"--output", "-o"},
      paramLabel = "FILE",
      description = "The config to write (default: ${DEFAULT-VALUE}).")
  private Path output = Path.of("offload.yaml");

  @Option(names = "--force", description = "Replace that file if it exists.")
  private boolean force;

  @Option(
      names = "--allow",
      paramLabel = "KEY",
      split = ",",
      description = "Turn these keys on where they pay: ${COMPLETION-CANDIDATES}.")
  private Set<Consent> allowed = new HashSet<>();

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "Use this back end: opencl, tornado or threads.")
  private Config.Backend backend = Config.Backend.AUTO;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long each trial in a running JVM lasts (default: ${DEFAULT-VALUE}).")
  private int seconds = 5;

  @Parameters(
      paramLabel = "COMMAND",
      arity = "1..*",
      description = "The command line of a program that ends by itself, or a JVM's process id.")
  private List<String> command = new ArrayList<>();

  /** Keeps the parser from reading the program's own options and argument files. */
  static void keepCommandIntact(CommandLine line, String[] arguments) {
    line.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    line.setStopAtPositional(arguments.length < 2 || !arguments[1].matches(NUMBER));
  }

  @Override
  public Integer call() throws IOException {
    checkOutput();
    warnIfBusy();
    boolean attaches = command.size() == 1 && command.get(0).matches(NUMBER);
    try (TrialFiles files = new TrialFiles()) {
      TunedProgram program = attaches ? attach(files) : start(files);
      TuningResult result = new Tuner(program, request(), Console::say).tune();
      String subject = (attaches ? "process " : "") + String.join(" ", command);
      files.save(output, result.configText(subject), force);

      List<String> lines = new ArrayList<>(result.summary());
      if (result.pays()) {
        lines.add("Wrote " + output + ". To use it:");
        lines.add(
            attaches
                ? "  java -jar " + JvmSetup.jar() + " attach " + command.get(0) + " " + output
                : "  java -javaagent:" + JvmSetup.jar() + "=" + output + " ...");
      } else {
        lines.add("Wrote " + output + ", which marks no method.");
      }
      Output.print(lines);
    }
    return 0;
  }

  private TunedProgram start(TrialFiles files) throws IOException {
    TunedProgram program = new ChildProgram(command, files, Console::say);
    Console.say(
        "this runs the program several times, usually 10 to 20, and stops a run that is far too"
            + " slow. Whatever the program writes or sends, it will each time. Ctrl-C ends it"
            + " all.");
    return program;
  }

  private TunedProgram attach(TrialFiles files) throws IOException {
    long pid = Long.parseLong(command.get(0));
    int each = Math.max(1, seconds);
    TunedProgram program = new AttachedProgram(pid, new TargetJvm(pid)::ask, each, files);
    Console.say(
        "this attaches the agent several times, for "
            + each
            + " s each, and leaves it detached. Keep the program busy meanwhile.");
    return program;
  }

  private Tuner.Request request() {
    Config settled = GpuNodes.settle(Config.DEFAULT.withBackend(backend, null));
    return new Tuner.Request(
        backend == Config.Backend.AUTO
            ? List.of()
            : List.of("backend: " + backend.name().toLowerCase(Locale.ROOT)),
        settled.backend() != Config.Backend.THREADS,
        allowed);
  }

  private static void warnIfBusy() {
    double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    if (load >= Runtime.getRuntime().availableProcessors()) {
      Console.say("warning: other work keeps this machine's cores busy, which may hide a gain");
    }
  }

  /** Fails before the first run if the last step would. */
  private void checkOutput() throws IOException {
    Path folder = output.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(output)) {
      throw new IOException(output + " is a folder; name a file");
    }
    if (Files.exists(output, LinkOption.NOFOLLOW_LINKS)
        && !(force && Files.isRegularFile(output))) {
      throw new IOException(output + " exists; name another file with --output, or add --force");
    }
    if (!Files.isDirectory(folder)) {
      throw new NoSuchFileException(folder.toString());
    }
    if (!Files.isWritable(folder)) {
      throw new AccessDeniedException(folder.toString());
    }
  }
}
