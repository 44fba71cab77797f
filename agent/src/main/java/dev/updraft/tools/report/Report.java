package dev.updraft.tools.report;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the logs of one or more JVMs add up to. The page and the trace read the logs again. */
public final class Report {
  private final LogSummary summary;
  private final List<String> headline = new ArrayList<>();
  private final List<Table> tables;
  private final List<String> tips;
  private final Answer answer;

  /**
   * Reads the logs.
   *
   * @param top the most rows in a table
   * @throws IOException naming the file and line of what is not an event
   */
  public Report(List<Path> logs, int top) throws IOException {
    summary = new LogSummary(logs);
    headline.add(summary.totals.describe());
    for (LogSource source : summary.sources) {
      if (source.lacksBeginning()) {
        headline.add("The earliest events of " + source.file() + " were discarded by rotation.");
      }
      if (source.cut()) {
        headline.add("The last line of " + source.file() + " is cut short, and was left out.");
      }
    }
    tables = Tables.of(summary, top);
    List<Tip> advice = Advice.of(summary);
    tips = advice.stream().map(Tip::describe).toList();
    answer = Answer.of(summary, advice);
  }

  public void writeText(PrintWriter out) {
    List<String> lines = new ArrayList<>(headline);
    if (!answer.parts().isEmpty()) {
      lines.addAll(List.of(answer.gain(), answer.describeParts()));
    }
    TextReport.write(lines, tables, tips, out);
  }

  public void writeHtml(Path file) throws IOException {
    HtmlReport page = new HtmlReport(summary, answer, headline, tables, tips);
    try (OutputStream out = Files.newOutputStream(file)) {
      page.write(out);
    }
  }

  public void writeTrace(Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      ChromeTrace.write(summary, out);
    }
  }
}
