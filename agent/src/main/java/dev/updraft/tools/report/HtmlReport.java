package dev.updraft.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The report as one page that loads nothing. Its only script zooms the timeline. */
final class HtmlReport {
  private static final int MOST_TIMELINES = 16;

  /** The most bars in one row of all timelines together. */
  private static final int MOST_BARS = 3_000;

  /** The width of a timeline in its own coordinates. */
  private static final int WIDTH = 1_000_000;

  private final StringBuilder html = new StringBuilder();

  HtmlReport(
      LogSummary summary,
      Answer answer,
      List<String> headline,
      List<Table> tables,
      List<String> tips)
      throws IOException {
    answer(answer);
    headline.forEach(line -> element("p", " class=\"note\"", line));
    if (tips.size() > 1) {
      element("h2", "", "More advice");
      html.append("<ul>\n");
      tips.stream().skip(1).forEach(tip -> element("li", "", tip));
      html.append("</ul>\n");
    }
    timelines(summary);
    tables.forEach(this::table);
  }

  /** The page's security policy allows only the script with this hash, so no name can add one. */
  void write(OutputStream out) throws IOException {
    String script = "//<![CDATA[\n" + resource("timeline.js").replace("\r", "") + "//]]>";
    String page =
        resource("page.html")
            .replace("SCRIPT-HASH", sha256(script))
            .replace("<!-- script -->", "<script>" + script + "</script>")
            .replace("<!-- content -->", html);
    out.write(page.getBytes(UTF_8));
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(HtmlReport.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static String sha256(String text) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  private void answer(Answer answer) {
    String[] gain = answer.gain().split("(?<=[.]) ", 2);
    element("p", " class=\"answer\"", gain[0]);
    if (gain.length > 1) {
      element("p", "", gain[1]);
    }
    if (!answer.parts().isEmpty()) {
      html.append("<div class=\"shares\">\n");
      for (Answer.Part part : answer.parts()) {
        String style = " class=\"%s\" style=\"flex-grow: %s\"";
        element("span", style.formatted(part.style(), Long.toString(part.nanos())), part.label());
      }
      html.append("</div>\n");
      element("p", "", answer.describeParts());
    }
    element("p", " class=\"next\"", "What to try next: " + answer.next() + ".");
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
    html.append("<p id=\"zoom\" data-nanos=\"").append(span.length()).append("\">");
    element("button", " data-factor=\"0.5\"", "Zoom in");
    element("button", " data-factor=\"2\"", "Zoom out");
    element("button", " data-factor=\"1e9\"", "Show all");
    html.append("</p>\n");
    for (LogSource source : shown) {
      element("h3", "", source.name());
      Timeline timeline = new Timeline(source, summary.offsetOf(source), MOST_BARS / shown.size());
      html.append("<div class=\"timeline\">\n");
      for (EventCategory category : EventCategory.values()) {
        element("span", "", category.label);
        html.append("<svg class=\"").append(category.label).append("\" viewBox=\"0 0 ");
        html.append(WIDTH).append(" 1\" preserveAspectRatio=\"none\">\n");
        timeline.bars(category).forEach(bar -> bar(bar, span));
        html.append("</svg>\n");
      }
      html.append("<div class=\"axis\"></div></div>\n");
    }
    String rest =
        all.size() > shown.size() ? "These are the first " + shown.size() + " logs. " : "";
    element(
        "p",
        " class=\"note\"",
        rest
            + "Time runs from the first event. Turn the wheel over the timeline to zoom, and drag"
            + " to move. Point at a bar to read it; a pale bar is several events with gaps between"
            + " them.");
  }

  private void bar(Timeline.Bar bar, Timeline.Span span) {
    double left = span.position(bar.start());
    double busy = Math.min(1, (bar.busy() + 1.0) / (bar.end() - bar.start() + 1));
    html.append(
        String.format(
            Locale.ROOT,
            "<rect x=\"%.1f\" width=\"%.1f\" height=\"1\" opacity=\"%.2f\">",
            WIDTH * left,
            Math.max(0.1, WIDTH * (span.position(bar.end()) - left)),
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
