package dev.updraft.tools.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.log.AgentLog;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotationTest {
  private static final int LIMIT = 2048;

  private final List<String> console = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void twoFilesWithinTheLimitHoldTheLatestEventsWithoutAGap() throws IOException {
    launch(1000);

    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(List.of(log(), older()), files.sorted().toList());
    }
    assertTrue(Files.size(log()) <= LIMIT && Files.size(older()) <= LIMIT);
    assertTrue(Files.size(older()) > LIMIT - 200);
    List<Long> kept = new ArrayList<>();
    try (LogParts parts = new LogParts(log())) {
      for (LogEntry entry = parts.next(); entry != null; entry = parts.next()) {
        kept.add(Long.parseLong(entry.event().site().substring("A#f:".length())));
      }
    }
    assertEquals(lines(log()) + lines(older()), kept.size());
    assertEquals(LongStream.range(1000 - kept.size(), 1000).boxed().toList(), kept);
    assertTrue(text(log()).contains("were discarded by rotation"));
    assertEquals(List.of(), console);
  }

  @Test
  void aReportCountsTheOlderPartOnceHoweverItIsNamed() throws IOException {
    launch(20);

    assertTrue(Files.exists(older()));
    assertTrue(text(log()).startsWith("20 launches"), text(log()));
    assertFalse(text(log()).contains("rotation"));
    assertEquals(text(log()), text(older(), log()));
  }

  @Test
  void theOlderPartOfAnEarlierRunIsNotRead() throws IOException {
    launch(20);
    byte[] earlier = Files.readAllBytes(older());
    launch(2);
    assertTrue(text(log()).startsWith("2 launches"));

    launch(20);
    Files.write(older(), earlier);
    assertTrue(text(log()).startsWith(lines(log()) + " launches"));
  }

  @Test
  void aRotationThatFailsIsOneWarning() throws IOException {
    Files.createDirectories(older().resolve("in the way"));

    launch(100);

    assertEquals(1, console.size(), console.toString());
    assertTrue(console.get(0).contains("cannot write the log"));
    assertTrue(Files.size(log()) <= LIMIT);
  }

  private void launch(int count) {
    AgentLog log = new AgentLog(log(), LIMIT, false, console::add);
    for (int i = 0; i < count; i++) {
      log.launch("A#f:" + i, "threads", "2 cores", 10, 10, 1);
    }
    log.close();
  }

  private static String text(Path... logs) throws IOException {
    StringWriter text = new StringWriter();
    new Report(List.of(logs), 5).writeText(new PrintWriter(text));
    return text.toString();
  }

  private static int lines(Path file) throws IOException {
    return Files.readAllLines(file).size();
  }

  private Path log() {
    return folder.resolve("run.jsonl");
  }

  private Path older() {
    return folder.resolve("run.jsonl.1");
  }
}
