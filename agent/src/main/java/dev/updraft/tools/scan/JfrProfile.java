package dev.updraft.tools.scan;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** Where a JFR recording found the program's threads, by stack. */
public final class JfrProfile {
  /**
   * The flags under which samples land on the right line. Without them HotSpot knows where a thread
   * is only at a safepoint, and under SerialGC and ParallelGC a counted loop has none.
   */
  public static final List<String> ACCURATE_FLAGS =
      List.of(
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:+DebugNonSafepoints",
          "-XX:+UseCountedLoopSafepoints",
          "-XX:LoopStripMiningIter=1000");

  /** The line number that stands for code without line numbers. */
  public static final int NO_LINE = 0;

  /** A method on a stack, with the line that it had reached. */
  public record StackFrame(ScannedMethod method, int line, boolean isPublic) {}

  private final Map<List<StackFrame>, Long> stacks = new HashMap<>();
  private final Map<ScannedMethod, Map<Integer, Long>> samplesByLine = new HashMap<>();
  private final Map<String, String> properties = new HashMap<>();
  private boolean accurate = true;
  private long total;

  /** Reads a recording. Throws if it holds no samples. */
  public JfrProfile(Path recording) throws IOException {
    this(List.of(recording));
    if (total == 0) {
      throw new IOException(
          recording
              + " holds no execution samples; record while the program is busy, with"
              + " -XX:StartFlightRecording=settings=profile,filename=app.jfr");
    }
  }

  /** Reads the recordings of several JVMs as one, which may be empty. */
  public JfrProfile(List<Path> recordings) throws IOException {
    for (Path recording : recordings) {
      if (!Files.exists(recording)) {
        throw new NoSuchFileException(recording.toString());
      }
      try (RecordingFile file = new RecordingFile(recording)) {
        while (file.hasMoreEvents()) {
          add(file.readEvent());
        }
      } catch (IOException | RuntimeException | InternalError e) {
        throw new IOException(recording + " is not a finished JFR recording: " + e.getMessage(), e);
      }
    }
  }

  public long total() {
    return total;
  }

  /** How often each stack was sampled. A stack starts with its innermost frame. */
  public Map<List<StackFrame>, Long> stacks() {
    return Collections.unmodifiableMap(stacks);
  }

  /** A system property as the JVM started with it, or an empty text. */
  public String property(String key) {
    return properties.getOrDefault(key, "");
  }

  /** False if the recording shows that the JVM's counted loops had no safepoints. */
  public boolean isAccurate() {
    return accurate;
  }

  Set<ScannedMethod> methods() {
    return samplesByLine.keySet();
  }

  /** The samples at these lines of a method, or in what they call. */
  long samplesAt(ScannedMethod method, Set<Integer> lines) {
    Map<Integer, Long> samples = samplesByLine.getOrDefault(method, Map.of());
    return lines.stream().mapToLong(line -> samples.getOrDefault(line, 0L)).sum();
  }

  long samplesWhere(Predicate<List<StackFrame>> test) {
    return stacks.entrySet().stream()
        .filter(stack -> test.test(stack.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  private void add(RecordedEvent event) {
    switch (event.getEventType().getName()) {
      case "jdk.ExecutionSample" -> {
        if (event.getStackTrace() != null && !isOfAgent(event.getThread("sampledThread"))) {
          add(event.getStackTrace().getFrames());
        }
      }
      case "jdk.InitialSystemProperty" -> {
        String value = event.getString("value");
        if (event.getString("key").endsWith(".path") && value != null) {
          properties.merge(event.getString("key"), value, (a, b) -> a + File.pathSeparator + b);
        }
      }
      case "jdk.BooleanFlag" ->
          accurate &=
              !event.getString("name").equals("UseCountedLoopSafepoints")
                  || event.getBoolean("value");
      default -> {}
    }
  }

  /** The agent's own threads run beside the program, and so hold none of its time. */
  private static boolean isOfAgent(@Nullable RecordedThread thread) {
    return thread != null && String.valueOf(thread.getJavaName()).startsWith("updraft-");
  }

  private void add(List<RecordedFrame> frames) {
    total++;
    Set<ScannedMethod> counted = new HashSet<>();
    List<StackFrame> stack = new ArrayList<>();
    for (RecordedFrame frame : frames) {
      RecordedMethod running = frame.getMethod();
      String owner = running.getType().getName().replace('.', '/');
      ScannedMethod method = new ScannedMethod(owner, running.getName(), running.getDescriptor());
      boolean top = counted.isEmpty();
      int line = Math.max(NO_LINE, frame.getLineNumber());
      if (!running.isHidden()) {
        stack.add(new StackFrame(method, line, Modifier.isPublic(running.getModifiers())));
      }
      // Without lines there is no telling whether a call was made from within a loop.
      if (counted.add(method) && (top || line != NO_LINE)) {
        samplesByLine.computeIfAbsent(method, key -> new HashMap<>()).merge(line, 1L, Long::sum);
      }
    }
    stacks.merge(stack, 1L, Long::sum);
  }
}
