package dev.updraft.tools.scan;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Where a JFR recording found the program's threads, by method and line. */
public final class JfrProfile {
  /** The line number that stands for code without line numbers. */
  private static final int NO_LINE = 0;

  private final Map<ScannedMethod, Map<Integer, Long>> samplesByLine = new HashMap<>();
  private final Map<ScannedMethod, Long> ownSamples = new HashMap<>();
  private long total;

  public JfrProfile(Path recording) throws IOException {
    if (!Files.exists(recording)) {
      throw new NoSuchFileException(recording.toString());
    }
    try (RecordingFile file = new RecordingFile(recording)) {
      while (file.hasMoreEvents()) {
        RecordedEvent event = file.readEvent();
        if (event.getEventType().getName().equals("jdk.ExecutionSample")
            && event.getStackTrace() != null) {
          add(event.getStackTrace());
        }
      }
    } catch (IOException | RuntimeException | InternalError e) {
      throw new IOException(recording + " is not a finished JFR recording: " + e.getMessage(), e);
    }
    if (total == 0) {
      throw new IOException(
          recording
              + " holds no execution samples; record while the program is busy, with"
              + " -XX:StartFlightRecording=settings=profile,filename=app.jfr");
    }
  }

  long total() {
    return total;
  }

  Set<ScannedMethod> methods() {
    return samplesByLine.keySet();
  }

  /** The samples at these lines of a method, or in what they call. */
  long samplesAt(ScannedMethod method, Set<Integer> lines) {
    Map<Integer, Long> samples = samplesByLine.getOrDefault(method, Map.of());
    return lines.stream().mapToLong(line -> samples.getOrDefault(line, 0L)).sum();
  }

  /** The samples in a method itself. */
  long samplesIn(ScannedMethod method) {
    return ownSamples.getOrDefault(method, 0L);
  }

  private void add(RecordedStackTrace stack) {
    total++;
    Set<ScannedMethod> counted = new HashSet<>();
    for (RecordedFrame frame : stack.getFrames()) {
      RecordedMethod running = frame.getMethod();
      String owner = running.getType().getName().replace('.', '/');
      ScannedMethod method = new ScannedMethod(owner, running.getName(), running.getDescriptor());
      boolean top = counted.isEmpty();
      if (top) {
        ownSamples.merge(method, 1L, Long::sum);
      }
      int line = Math.max(NO_LINE, frame.getLineNumber());
      // Without lines there is no telling whether a call was made from within a loop.
      if (counted.add(method) && (top || line != NO_LINE)) {
        samplesByLine.computeIfAbsent(method, key -> new HashMap<>()).merge(line, 1L, Long::sum);
      }
    }
  }
}
