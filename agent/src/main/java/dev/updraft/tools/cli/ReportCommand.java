package dev.updraft.tools.cli;

import dev.updraft.tools.report.Report;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "Prints time and bytes per site and array, with advice.")
final class ReportCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "LOG",
      arity = "1..*",
      description = "A log, or a folder of .jsonl files. Several are merged.")
  private List<Path> given = new ArrayList<>();

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with a timeline.")
  private @Nullable Path html;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Also write a Chrome trace, for Perfetto.")
  private @Nullable Path trace;

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "The most rows in a table (default: ${DEFAULT-VALUE}).")
  private int top = 30;

  @Override
  public Integer call() throws IOException {
    List<Path> logs = logs();
    checkOutput(html, logs);
    checkOutput(trace, logs);
    Report report = new Report(logs, Math.max(1, top));
    try (PrintWriter out = Output.open()) {
      report.writeText(out);
    }
    if (html != null) {
      report.writeHtml(html);
    }
    if (trace != null) {
      report.writeTrace(trace);
    }
    return 0;
  }

  private List<Path> logs() throws IOException {
    Set<Path> logs = new LinkedHashSet<>();
    for (Path path : given) {
      logs.addAll(Files.isDirectory(path) ? logsIn(path.normalize()) : List.of(path.normalize()));
    }
    return List.copyOf(logs);
  }

  private static List<Path> logsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      List<Path> logs = files.filter(file -> file.toString().endsWith(".jsonl")).sorted().toList();
      if (logs.isEmpty()) {
        throw new IOException(folder.toAbsolutePath() + ": the folder holds no .jsonl file");
      }
      return logs;
    }
  }

  private static void checkOutput(@Nullable Path output, List<Path> logs) throws IOException {
    if (output == null) {
      return;
    }
    for (Path log : logs) {
      if (Files.exists(log) && !Files.isRegularFile(log)) {
        throw new IOException(log + ": a page or a trace reads the log twice; save it to a file");
      }
      // If the output's name is forgotten, as in --html run-*.jsonl, the first log would become the
      // output.
      if (Files.exists(output)
          && (output.toString().endsWith(".jsonl") || Files.isSameFile(output, log))) {
        throw new IOException(output + " is a log, and would be erased; name another file");
      }
    }
  }
}
