package benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the agent's log says of where loops ran, and of the device memory that they took. */
final class AgentLog {
  private static final Pattern EVENT = field("event");
  private static final Pattern BACKEND = field("backend");
  private static final Pattern DEVICE = field("device");
  private static final Pattern REASON = field("reason");
  private static final Pattern BYTES = field("bytes");

  private final Set<String> backends = new TreeSet<>();
  private final Set<String> devices = new TreeSet<>();
  private final Set<String> reasons = new TreeSet<>();
  private long bytes;
  private long peakBytes;

  AgentLog(Path file) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      lines.forEach(this::add);
    }
  }

  Set<String> backends() {
    return backends;
  }

  Set<String> devices() {
    return devices;
  }

  /** The codes of refusals and fallbacks. */
  Set<String> reasons() {
    return reasons;
  }

  long peakBytes() {
    return peakBytes;
  }

  private void add(String line) {
    switch (value(EVENT, line)) {
      case "launch" -> {
        backends.add(value(BACKEND, line));
        devices.add(value(DEVICE, line));
      }
      case "refuse", "fallback" -> reasons.add(value(REASON, line));
      case "alloc" -> bytes += Long.parseLong(value(BYTES, line));
      case "free" -> bytes -= Long.parseLong(value(BYTES, line));
      default -> {}
    }
    peakBytes = Math.max(peakBytes, bytes);
  }

  private static Pattern field(String name) {
    return Pattern.compile("\"" + name + "\":(?:\"([^\"]*)\"|(\\d+))");
  }

  private static String value(Pattern field, String line) {
    Matcher found = field.matcher(line);
    if (!found.find()) {
      return "";
    }
    return found.group(1) != null ? found.group(1) : found.group(2);
  }
}
