package dev.updraft.tools.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.updraft.log.Event;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a file one event at a time. Fields and events that it does not know are passed over. */
final class LogReader implements AutoCloseable {
  private static final int VERSION = 1;
  private static final int MOST_FIELDS = 64;
  private static final int LONGEST_TEXT = 1 << 20;
  private static final int LONGEST_TEXT_KEPT = 400;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(LONGEST_TEXT).build())
          .build();

  private final Path file;
  private final JsonParser parser;
  private final Map<String, Object> fields = new HashMap<>();
  private boolean atEnd;
  private boolean cut;
  private long pid;
  private long epochMicros;
  private long rotations;

  LogReader(Path file) throws IOException {
    this.file = file;
    parser = JSON.createParser(notingTheEnd(Files.newInputStream(file)));
  }

  /** The next event, or null after the last. */
  @Nullable LogEntry next() throws IOException {
    while (readObject()) {
      if (number("v") != VERSION) {
        throw wrong("this is version " + number("v") + " of the log; use the jar that wrote it");
      }
      if (pid == 0 && fields.containsKey("pid") && fields.containsKey("epoch")) {
        pid = number("pid");
        epochMicros = number("epoch");
        rotations = fields.containsKey("rotations") ? number("rotations") : 0;
      }
      Event event = event();
      if (event != null) {
        return new LogEntry(number("t"), text("thread"), event);
      }
    }
    return null;
  }

  /** Whether the file ended within an event, as when its JVM was killed. */
  boolean wasCut() {
    return cut;
  }

  /** The process that wrote the log, or 0 if its first line is missing. */
  long pid() {
    return pid;
  }

  /** When the log started, or 0 if its first line is missing. */
  long epochMicros() {
    return epochMicros;
  }

  /** How often the log had been rotated when this file was begun. */
  long rotations() {
    return rotations;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  private boolean readObject() throws IOException {
    fields.clear();
    boolean opened = false;
    try {
      JsonToken first = parser.nextToken();
      if (first == null) {
        return false;
      }
      opened = first == JsonToken.START_OBJECT;
      if (!opened) {
        throw wrong("expected an event of the agent's log, which is one JSON object on a line");
      }
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        readValue(key);
      }
      return true;
    } catch (JsonProcessingException e) {
      if (atEnd && opened) {
        cut = true;
        return false;
      }
      throw wrong("this is not an event of the agent's log (" + e.getOriginalMessage() + ")");
    }
  }

  private void readValue(String key) throws IOException {
    switch (parser.nextToken()) {
      case VALUE_STRING -> fields.put(key, shortened(parser.getText()));
      case VALUE_NUMBER_INT -> fields.put(key, parser.getLongValue());
      case VALUE_NUMBER_FLOAT -> fields.put(key, parser.getDoubleValue());
      case VALUE_TRUE -> fields.put(key, true);
      default -> parser.skipChildren();
    }
    if (fields.size() > MOST_FIELDS) {
      throw wrong("an event has more than the limit of " + MOST_FIELDS + " fields");
    }
  }

  private @Nullable Event event() throws IOException {
    String name = text("event");
    String site = text("site");
    return switch (name) {
      case "launch" ->
          new Event.Launch(
              site,
              text("backend"),
              text("device"),
              number("iterations"),
              number(fields.containsKey("points") ? "points" : "iterations"),
              number("nanos"),
              fields.containsKey("original") ? number("original") : 0);
      case "upload", "download" ->
          new Event.Transfer(
              site,
              name.equals("upload"),
              text("array"),
              fields.containsKey("id") ? number("id") : 0,
              text("section"),
              number("bytes"),
              number("nanos"),
              text("why"));
      case "wait" -> new Event.Wait(site, number("nanos"));
      case "present" -> new Event.Present(site, text("array"), text("section"), number("bytes"));
      case "alloc", "free" ->
          new Event.Memory(site, name.equals("alloc"), text("array"), number("bytes"));
      case "compile" ->
          new Event.Compile(site, number("nanos"), Boolean.TRUE.equals(fields.get("cached")));
      case "refuse" -> new Event.Refuse(site, text("reason"), text("detail"));
      case "fallback" -> new Event.Fallback(site, text("reason"), text("detail"), number("count"));
      case "hint" -> new Event.Hint(site, text("key"), text("detail"));
      case "verify" ->
          new Event.Verify(
              site, fields.get("error") instanceof Double error ? error : 0, text("finding"));
      case "end" -> new Event.End(site);
      default -> null;
    };
  }

  private String text(String key) throws IOException {
    if (fields.get(key) instanceof String text) {
      return text;
    }
    throw wrong("an event of the agent's log has the text '" + key + "', and this has none");
  }

  private long number(String key) throws IOException {
    if (fields.get(key) instanceof Long number && number >= 0) {
      return number;
    }
    throw wrong("an event of the agent's log has the number '" + key + "', and this has none");
  }

  private IOException wrong(String problem) {
    return new IOException(file + ":" + parser.currentLocation().getLineNr() + ": " + problem);
  }

  private static String shortened(String text) {
    return text.length() > LONGEST_TEXT_KEPT ? text.substring(0, LONGEST_TEXT_KEPT) + "..." : text;
  }

  /**
   * Records when the input has ended. The parser asks for more only when it has used all that it
   * has, so an error after that means a truncated line.
   */
  private InputStream notingTheEnd(InputStream in) {
    return new FilterInputStream(in) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        atEnd = count < 0;
        return count;
      }
    };
  }
}
