package dev.updraft.log;

import java.nio.charset.StandardCharsets;

/** One object of the log. It is all ASCII, so that no reader finds a line break inside it. */
final class JsonLine {
  private static final int VERSION = 1;

  private final StringBuilder text = new StringBuilder(256);

  JsonLine(long time, String thread, Event event) {
    text.append("{\"v\":").append(VERSION);
    add("t", time).add("thread", thread).add("event", event.name()).add("site", event.site());
    if (event instanceof Event.Launch launch) {
      add("backend", launch.backend()).add("device", launch.device());
      add("iterations", launch.iterations())
          .add("points", launch.points())
          .add("nanos", launch.nanos());
      if (launch.original() > 0) {
        add("original", launch.original());
      }
    } else if (event instanceof Event.Transfer transfer) {
      add("array", transfer.array()).add("section", transfer.section());
      add("bytes", transfer.bytes()).add("nanos", transfer.nanos()).add("why", transfer.why());
      if (transfer.arrayId() != 0) {
        add("id", transfer.arrayId());
      }
    } else if (event instanceof Event.Wait) {
      add("nanos", event.nanos());
    } else if (event instanceof Event.Present present) {
      add("array", present.array()).add("section", present.section()).add("bytes", present.bytes());
    } else if (event instanceof Event.Memory memory) {
      add("array", memory.array()).add("bytes", memory.bytes());
    } else if (event instanceof Event.Compile compile) {
      add("nanos", compile.nanos()).key("cached").append(compile.cached());
    } else if (event instanceof Event.Refuse refuse) {
      add("reason", refuse.reason()).add("detail", refuse.detail());
    } else if (event instanceof Event.Fallback fallback) {
      add("reason", fallback.reason()).add("detail", fallback.detail());
      add("count", fallback.count());
    } else if (event instanceof Event.Hint hint) {
      add("key", hint.key()).add("detail", hint.detail());
    } else if (event instanceof Event.Verify verify) {
      add("finding", verify.finding()).key("error").append(verify.error());
    }
  }

  JsonLine add(String key, long value) {
    key(key).append(value);
    return this;
  }

  private JsonLine add(String key, String value) {
    key(key).append('"');
    for (int i = 0; i < value.length(); i++) {
      char character = value.charAt(i);
      if (character == '"' || character == '\\') {
        text.append('\\').append(character);
      } else if (character < ' ' || character > '~') {
        text.append("\\u").append(Integer.toHexString(0x10000 | character), 1, 5);
      } else {
        text.append(character);
      }
    }
    text.append('"');
    return this;
  }

  byte[] end() {
    return text.append("}\n").toString().getBytes(StandardCharsets.ISO_8859_1);
  }

  private StringBuilder key(String key) {
    return text.append(",\"").append(key).append("\":");
  }
}
