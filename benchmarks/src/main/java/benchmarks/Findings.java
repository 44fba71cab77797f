package benchmarks;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * What the JVM of one {@link Trial} left behind.
 *
 * @param nanos from the start of the process to its end
 * @param stopped whether it was killed at the time limit
 * @param values empty if it failed or was stopped
 */
record Findings(Path folder, long nanos, boolean stopped, Properties values) {
  static final String FILE = "findings";

  static Findings read(Path folder, long nanos) throws IOException {
    Properties values = new Properties();
    try (Reader in = Files.newBufferedReader(folder.resolve(FILE))) {
      values.load(in);
    }
    return new Findings(folder, nanos, false, values);
  }

  boolean isComplete() {
    return !values.isEmpty();
  }

  String text(String key) {
    return values.getProperty(key, "");
  }

  long number(String key) {
    return Long.parseLong(values.getProperty(key, "0"));
  }

  double millis(String key) {
    return number(key) / 1e6;
  }
}
