package dev.updraft.tools.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.updraft.log.Event;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes the Trace Event Format, with a process for each log and a track for each thread and
 * category of event.
 */
final class ChromeTrace {
  private static final int MOST_TRACKS = 1_000;

  /** A track, with the end of its last slice, because the slices of one track may not overlap. */
  private static final class Track {
    final int id;
    long end;

    Track(int id) {
      this.id = id;
    }
  }

  private final JsonGenerator json;
  private final int process;
  private final long offset;
  private final Map<String, Track> tracks = new HashMap<>();
  private long deviceBytes;

  private ChromeTrace(JsonGenerator json, int process, long offset) {
    this.json = json;
    this.process = process;
    this.offset = offset;
  }

  static void write(LogSummary summary, OutputStream out) throws IOException {
    try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
      json.writeStartObject();
      json.writeArrayFieldStart("traceEvents");
      // Process ids from several machines may clash, so the logs are numbered instead.
      int process = 0;
      for (LogSource source : summary.sources) {
        new ChromeTrace(json, ++process, summary.offsetOf(source)).write(source);
      }
      json.writeEndArray();
      json.writeEndObject();
    }
  }

  private void write(LogSource source) throws IOException {
    name("process_name", 0, source.name());
    try (LogParts reader = new LogParts(source.file())) {
      for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
        if (entry.event() instanceof Event.Memory memory) {
          counter(entry.end(), memory);
        } else {
          slice(entry);
        }
      }
    }
  }

  private void counter(long time, Event.Memory memory) throws IOException {
    deviceBytes += memory.taken() ? memory.bytes() : -memory.bytes();
    begin("C", "device memory", 0);
    micros("ts", offset + time);
    json.writeObjectFieldStart("args");
    json.writeNumberField("bytes", deviceBytes);
    end();
  }

  private void slice(LogEntry entry) throws IOException {
    Event event = entry.event();
    EventCategory category = EventCategory.of(event);
    Track track = track(entry.thread(), category == null ? "decisions" : category.label);
    long start = category == null ? entry.end() : Math.max(entry.start(), track.end);
    track.end = Math.max(start, entry.end());
    begin(category == null ? "i" : "X", event.name() + " " + subject(event), track.id);
    json.writeStringField("cat", event.name());
    micros("ts", offset + start);
    if (category != null) {
      micros("dur", track.end - start);
    }
    json.writeObjectFieldStart("args");
    json.writeStringField("site", event.site());
    if (event instanceof Event.Transfer transfer) {
      json.writeNumberField("bytes", transfer.bytes());
      json.writeStringField("why", transfer.why());
    } else if (event instanceof Event.Launch launch) {
      json.writeNumberField("iterations", launch.iterations());
      json.writeStringField("device", launch.device());
    } else if (event instanceof Event.Fallback fallback) {
      json.writeNumberField("count", fallback.count());
      json.writeStringField("detail", fallback.detail());
    } else if (event instanceof Event.Refuse refuse) {
      json.writeStringField("detail", refuse.detail());
    } else if (event instanceof Event.Hint hint) {
      json.writeStringField("key", hint.key());
    }
    end();
  }

  private static String subject(Event event) {
    if (event instanceof Event.Transfer transfer) {
      return transfer.section();
    }
    return event instanceof Event.Present present ? present.section() : event.site();
  }

  private Track track(String thread, String category) throws IOException {
    String own = thread + ": " + category;
    boolean fits = tracks.size() < MOST_TRACKS || tracks.containsKey(own);
    String name = fits ? own : "other threads: " + category;
    Track track = tracks.get(name);
    if (track == null) {
      track = new Track(process * 2 * MOST_TRACKS + tracks.size());
      tracks.put(name, track);
      name("thread_name", track.id, name);
    }
    return track;
  }

  private void name(String kind, int track, String name) throws IOException {
    begin("M", kind, track);
    json.writeObjectFieldStart("args");
    json.writeStringField("name", name);
    end();
  }

  private void begin(String phase, String name, int track) throws IOException {
    json.writeStartObject();
    json.writeStringField("ph", phase);
    json.writeStringField("name", name);
    json.writeNumberField("pid", process);
    json.writeNumberField("tid", track);
  }

  private void micros(String field, long nanos) throws IOException {
    json.writeNumberField(field, BigDecimal.valueOf(nanos, 3));
  }

  /** Closes the arguments and the event. */
  private void end() throws IOException {
    json.writeEndObject();
    json.writeEndObject();
  }
}
