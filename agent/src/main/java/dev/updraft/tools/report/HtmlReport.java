package dev.updraft.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.updraft.log.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The report as one page that loads nothing and has no script. */
final class HtmlReport {
  private static final String CONTENT = "<!-- content -->";
  private static final int MOST_TIMELINES = 16;
  private static final int TICKS = 5;

  private final StringBuilder html = new StringBuilder();

  HtmlReport(LogSummary summary, List<String> headline, List<Table> tables, List<String> tips)
      throws IOException {
    headline.forEach(line -> element("p", "", line));
    if (!tips.isEmpty()) {
      element("h2", "", "Advice");
      html.append("<ul>\n");
      tips.forEach(tip -> element("li", "", tip));
      html.append("</ul>\n");
    }
    timelines(summary);
    tables.forEach(this::table);
  }

  void write(OutputStream out) throws IOException {
    try (InputStream in = Objects.requireNonNull(getClass().getResourceAsStream("page.html"))) {
      out.write(new String(in.readAllBytes(), UTF_8).replace(CONTENT, html).getBytes(UTF_8));
    }
  }

  private void timelines(LogSummary summary) throws IOException {
    List<LogSource> all = summary.sources.stream().filter(source -> !source.isEmpty()).toList();
    List<LogSource> shown = all.subList(0, Math.min(all.size(), MOST_TIMELINES));
    if (shown.isEmpty()) {
      return;
    }
    Timeline.Span span =
        new Timeline.Span(
            shown.stream().mapToLong(log -> summary.offsetOf(log) + log.first()).min().orElse(0),
            shown.stream().mapToLong(log -> summary.offsetOf(log) + log.last()).max().orElse(0));
    element("h2", "", "Timeline");
    for (LogSource source : shown) {
      element("h3", "", source.name());
      Timeline timeline = new Timeline(source, summary.offsetOf(source), span);
      html.append("<div class=\"timeline\">\n");
      for (EventCategory category : EventCategory.values()) {
        element("span", "", category.label);
        html.append("<svg class=\"").append(category.label).append("\">\n");
        timeline.bars(category).forEach(bar -> bar(bar, span));
        html.append("</svg>\n");
      }
      html.append("<div class=\"axis\">");
      for (int tick = 0; tick < TICKS; tick++) {
        element("span", "", tick == 0 ? "0" : Units.time(span.length() / TICKS * tick));
      }
      html.append("</div></div>\n");
    }
    String rest =
        all.size() > shown.size() ? "These are the first " + shown.size() + " logs. " : "";
    element(
        "p",
        " class=\"note\"",
        rest
            + "Time runs from the first event. Point at a bar to read it; a pale bar is several"
            + " events with gaps between them. To zoom, write a --trace and open it in Perfetto.");
  }

  private void bar(Timeline.Bar bar, Timeline.Span span) {
    double left = span.position(bar.start());
    double busy = Math.min(1, (bar.busy() + 1.0) / (bar.end() - bar.start() + 1));
    html.append(
        String.format(
            Locale.ROOT,
            "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\" opacity=\"%.2f\">",
            100 * left,
            Math.max(0.1, 100 * (span.position(bar.end()) - left)),
            0.3 + 0.7 * busy));
    element("title", "", bar.describe());
    html.append("</rect>");
  }

  private void table(Table table) {
    element("h2", "", table.title());
    html.append("<div class=\"scroll\"><table>\n");
    row("th", table, table.columns().stream().map(Table.Column::heading).toList());
    table.rows().forEach(cells -> row("td", table, cells));
    html.append("</table></div>\n");
    if (table.leftOut() > 0) {
      element("p", " class=\"note\"", table.leftOutNote());
    }
  }

  private void row(String tag, Table table, List<String> cells) {
    html.append("<tr>");
    for (int i = 0; i < cells.size(); i++) {
      element(tag, table.columns().get(i).numeric() ? " class=\"number\"" : "", cells.get(i));
    }
    html.append("</tr>\n");
  }

  /**
   * Writes an element with escaped text. All text from a log reaches the page through this method.
   */
  private void element(String tag, String attributes, String text) {
    html.append('<').append(tag).append(attributes).append('>');
    for (char character : text.toCharArray()) {
      switch (character) {
        case '<' -> html.append("&lt;");
        case '>' -> html.append("&gt;");
        case '&' -> html.append("&amp;");
        default -> html.append(Character.isISOControl(character) ? ' ' : character);
      }
    }
    html.append("</").append(tag).append(">\n");
  }
}
