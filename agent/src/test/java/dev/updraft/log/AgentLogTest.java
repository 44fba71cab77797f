package dev.updraft.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.condition.OS.LINUX;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

class AgentLogTest {
  private final List<String> console = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void theFileExistsAtOnceAndHoldsEachEventWithoutAnExit() throws IOException {
    Files.writeString(file(), "an earlier run\n");
    Log log = new AgentLog(file(), false, console::add);
    assertEquals(0, Files.size(file()));

    log.upload("A#f:3", "a", 0, "a[0:n]", 4096, 77, "read at line 4");

    JsonNode event = events().get(0);
    assertEquals(1, event.get("v").asInt());
    assertEquals("upload", event.get("event").asText());
    assertEquals(Thread.currentThread().getName(), event.get("thread").asText());
    assertEquals(4096, event.get("bytes").asLong());
    assertEquals(List.of(), console);
  }

  @Test
  void anyNameStaysOneString() throws IOException {
    String name = "\"},{\\ \n\r\u0000\u0085\u2028 gr\u00f6\u00dfe \ud83d\ude00";
    new AgentLog(file(), false, console::add).refuse(name, "call", name);
    assertEquals(1, events().size());
    assertEquals(name, events().get(0).get("site").asText());
    assertEquals("a?[2Jb\n", Console.printable("a\u001b[2Jb\r\n"));
  }

  @Test
  void foldedFallbacksAddUpAcrossThreadsAndPastTheExit() throws IOException {
    AgentLog log = new AgentLog(file(), false, console::add);
    IntStream.range(0, 100_000).parallel().forEach(i -> log.fallback("A#f:3", "small", "n = " + i));
    log.exit();
    log.fallback("A#f:3", "small", "in a shutdown hook");

    assertTrue(events().size() < 30, events().size() + " lines");
    assertEquals(100_001, events().stream().mapToLong(each -> each.get("count").asLong()).sum());
  }

  @Test
  void anInterruptedThreadStillLogs() throws IOException {
    Log log = new AgentLog(file(), false, console::add);
    Thread.currentThread().interrupt();
    log.compile("A#f:3", 5, true);
    assertTrue(Thread.interrupted());
    assertTrue(events().get(0).get("cached").asBoolean());
  }

  @Test
  void aMissingFolderIsOneWarning() {
    assertOneWarning(folder.resolve("missing/run.jsonl"));
  }

  @Test
  @EnabledOnOs(LINUX)
  void aFullDiskIsOneWarning() {
    assertOneWarning(Path.of("/dev/full"));
  }

  @Test
  void warningsDoNotRepeatAndDoNotGrowWithoutEnd() {
    Log log = new AgentLog(null, false, console::add);
    IntStream.range(0, 10_000).forEach(i -> log.warn("number " + i / 2));
    log.info("not asked for");
    assertEquals("updraft: warning: number 1", console.get(1));
    assertEquals(201, console.size());
    assertFalse(console.contains("not asked for"));
  }

  @Test
  void theSummarySumsTheRun() {
    AgentLog log = new AgentLog(null, true, console::add);
    log.upload("A#f:3", "a", 0, "a[0:n]", 4_000_000, 1_000_000, "read");
    log.launch("A#f:3", "opencl", "card", 10, 10, 2_500_000);
    log.present("A#f:3", "a", "a[0:n]", 4_000_000);
    log.download("A#f:3", "b", 0, "b[0:1]", 4, 500_000, "read");
    log.fallback("A#g:9", "small", "it is short");
    log.fallback("A#g:9", "small", "it is short");
    log.exit();
    assertEquals(
        List.of(
            "A#g\n  9: an entry was not offloaded: it is short",
            "updraft: 1 launch in 2.5 ms on opencl (card); 4.0 MB up and 4 B down in 1.5 ms; 4.0 MB"
                + " of copies saved; 2 entries ran the original loop"),
        console);
  }

  @Test
  void launchesAndTransfersAreFlightRecorderEvents() throws IOException {
    Log log = new AgentLog(null, false, console::add);
    Path dump = folder.resolve("run.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      assertTrue(log.recording());
      log.upload("A#f:3", "a", 0, "a[0:n]", 4096, 77, "read");
      log.launch("A#f:3", "opencl", "card", 10, 10, 2_500);
      recording.dump(dump);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(dump);
    assertEquals("dev.updraft.Transfer", events.get(0).getEventType().getName());
    assertEquals(4096, events.get(0).getLong("bytes"));
    assertEquals(Duration.ofNanos(2_500), events.get(1).getDuration("nanos"));
  }

  private void assertOneWarning(Path path) {
    AgentLog log = new AgentLog(path, false, console::add);
    log.compile("A#f:3", 5, false);
    log.compile("A#g:9", 5, false);
    log.close();
    assertEquals(1, console.size(), console.toString());
    assertTrue(console.get(0).startsWith("updraft: warning: cannot write the log " + path));
  }

  private Path file() {
    return folder.resolve("run.jsonl");
  }

  private List<JsonNode> events() throws IOException {
    List<JsonNode> events = new ArrayList<>();
    for (String line : Files.readAllLines(file())) {
      events.add(new ObjectMapper().readTree(line));
    }
    return events;
  }
}
