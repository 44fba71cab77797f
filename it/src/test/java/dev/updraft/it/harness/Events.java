package dev.updraft.it.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Events of a log, as in {@code log.of("upload").where("array", "a").sum("bytes")}. */
public record Events(List<JsonNode> list) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static Events read(Path log) throws IOException {
    List<JsonNode> events = new ArrayList<>();
    for (String line : Files.readAllLines(log)) {
      events.add(JSON.readTree(line));
    }
    return new Events(events);
  }

  public Events of(String event) {
    return where("event", event);
  }

  public Events where(String field, String value) {
    return new Events(list.stream().filter(e -> e.path(field).asText().equals(value)).toList());
  }

  public int count() {
    return list.size();
  }

  public long sum(String field) {
    return list.stream().mapToLong(event -> event.required(field).asLong()).sum();
  }

  /** The value of a field in each event. */
  public List<String> each(String field) {
    return list.stream().map(event -> event.required(field).asText()).toList();
  }

  /** The distinct values of a field, in the order in which they first appear. */
  public List<String> values(String field) {
    return each(field).stream().distinct().toList();
  }
}
