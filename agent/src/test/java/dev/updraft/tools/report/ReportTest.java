package dev.updraft.tools.report;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.updraft.log.AgentLog;
import dev.updraft.log.Event;
import dev.updraft.log.Log;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

class ReportTest {
  /** Every event of the first format. Later releases must keep reading this file as it is. */
  private static final Path FIRST_FORMAT = Path.of("src/test/resources/formats/1/run.jsonl");

  @TempDir Path folder;

  @Test
  void sumsTimeAndBytesPerSiteAndArray() throws IOException {
    assertEquals(
        """
        2 launches in 5.0 ms on opencl (H100); 4.0 MB up and 1.0 MB down in 1.5 ms; \
        4.0 MB of copies saved; 90.0 ms compiling; 16 entries ran the original loop

        Sites
          site   launches  running      up    down  copying   saved  compiling  fallbacks
          A#f:3         2   5.0 ms  4.0 MB  1.0 MB   1.5 ms  4.0 MB    90.0 ms          -
          A#g:9         -        -       -       -        -       -          -         16

        Arrays
          site   array  uploads      up  downloads    down  copying  present   saved
          A#f:3  a            1  4.0 MB          -       -   1.0 ms        1  4.0 MB
          A#f:3  b            -       -          1  1.0 MB   500 us        -       -

        Entries that ran the original loop
          site   reason  entries  detail
          A#g:9  alias        16  x is y

        Loops that were not offloaded
          site    reason      detail
          A#h:20  dependence  s[i] is read as s[i-1]
        """,
        text(FIRST_FORMAT));
  }

  @Test
  void aCopyWithinALaunchCountsOnceAndAWaitCountsAsRunning() throws IOException {
    String wait =
        "{'v':1,'t':200000000,'thread':'main','event':'wait','site':'A#f:3','nanos':7000000}";
    String log =
        Files.readString(FIRST_FORMAT).replace("\"nanos\":2000000", "\"nanos\":3000000")
            + wait.replace('\'', '"');

    String text = text(Files.writeString(folder.resolve("nested"), log));

    assertTrue(text.startsWith("2 launches in 12.0 ms"), text);
  }

  @Test
  void aLogCutAnywhereInItsLastLineIsReadUpToThatLine() throws IOException {
    String whole = Files.readString(FIRST_FORMAT);
    String compile = whole.lines().findFirst().orElseThrow();
    for (int length = 1; length < compile.length(); length++) {
      Path cut = Files.writeString(folder.resolve("cut"), whole + compile.substring(0, length));
      String note = "The last line of " + cut + " is cut short, and was left out.\n";
      assertTrue(text(cut).contains(note));
      assertEquals(text(FIRST_FORMAT), text(cut).replace(note, ""));
    }
  }

  @Test
  void readsALogThatAnEditorOrAShellSavedAgain() throws IOException {
    String saved = Files.readString(FIRST_FORMAT).replace("\n", "\r\n\r\n");
    Path copy = folder.resolve("copy");
    assertEquals(text(FIRST_FORMAT), text(Files.writeString(copy, "\ufeff" + saved)));
    assertEquals(text(FIRST_FORMAT), text(Files.writeString(copy, saved, UTF_16)));
  }

  @Test
  void whatIsNotAnEventIsNamedWithItsLine() throws IOException {
    String whole = Files.readString(FIRST_FORMAT);
    assertTrue(failure(whole.replace("\"alloc\"", "\"all")).contains(":2: this is not an event"));
    assertTrue(failure(whole.replace("\"why\"", "\"how\"")).contains(":3: an event of the"));
    assertTrue(failure(whole.replace("\"v\":1", "\"v\":2")).contains(":1: this is version 2"));
    assertTrue(failure("offload").contains(":1: this is not an event"));
  }

  @Test
  void advisesResidentOnlyForAnArrayThatItNeverSawChange() throws IOException {
    String region = "the region ended; mark its caller, or list the array under resident";
    List<String> advice =
        advice(
            log -> {
              for (int i = 0; i < 400; i++) {
                log.upload("A#f:3", "weights", 1, "weights[0:9]", 72, 300_000, "read");
                log.upload("A#f:3", "fresh", 10 + i, "fresh[0:9]", 72, 10_000, "read");
                log.upload("A#f:3", "chunked", 2, "chunked[" + i + ":1]", 8, 10_000, "read");
                log.upload("A#f:3", "state", 3, "state[0:9]", 72, 100_000, "read");
                String why = i == 7 ? "at A#g:9 the host wrote it" : "read";
                log.upload("A#f:3", "input", 4, "input[0:9]", 72, 100_000, why);
                log.upload("A#f:3", "late", 5, "late[0:9]", 72, 30_000, "read");
                log.launch("A#f:3", "opencl", "H100", 9, 9, 1_000_000);
                log.download("A#f:4", "state", 3, "state[0:9]", 72, 10, region);
              }
              log.download("A#h:8", "alias", 5, "alias[0:9]", 72, 10, "a call to B#g");
            });
    assertEquals(4, advice.size(), advice::toString);
    assertTrue(advice.get(0).matches("A#f:3: weights was uploaded 400 times.*saves up to 120 ms."));
    assertTrue(advice.get(1).matches(".*state was .* came home in between: the region ended.*"));
    assertTrue(advice.get(2).matches(".*input was .* changes: at A#g:9 the host wrote it.*"));
    assertTrue(advice.get(3).matches(".*late was .* came home in between: a call to B#g.*"));
    assertEquals(
        advice.subList(0, 1), advice.stream().filter(a -> a.contains("resident")).toList());
  }

  @Test
  void adviceIsRankedByTimeAndLeavesOutTrifles() throws IOException {
    List<String> advice =
        advice(
            log -> {
              for (int i = 0; i < 3_000; i++) {
                log.launch("A#tiny:3", "opencl", "H100", 9, 9, 60_000);
              }
              for (int i = 0; i < 20; i++) {
                log.upload("A#f:9", "small", 1, "small[0:63]", 504, 5_000, "read");
                log.upload("A#f:9", "large", 2, "large[0:n]", 14_000_000, 1_000_000, "read");
                log.launch("A#f:9", "opencl", "H100", 9, 9, 1_000_000);
              }
              log.launch(new Event.Launch("A#g:5", "threads", "2", 9, 9, 90_000_000, 40_000_000));
            });
    assertEquals(3, advice.size(), advice::toString);
    assertTrue(advice.get(0).matches("A#tiny:3: 3,000 launches took 60.0 us.*saves up to 180 ms."));
    assertTrue(
        advice.get(1).matches("A#g:5: it took longer than the original.*saves up to 50.0 ms."));
    assertTrue(advice.get(2).matches("A#f:9: large was uploaded 20 times.*saves up to 19.0 ms."));
  }

  @Test
  void thePageAndTheTextOpenWithTheAnswer() throws Exception {
    String end = "{'v':1,'t':1000000000,'thread':'main','event':'end','site':'A#f:3'}\n";
    String events =
        Files.readString(FIRST_FORMAT)
                .replaceAll("(\"event\":\"launch\")", "$1,\"original\":200000000")
                .replace("\"dependence\"", "\"float-order\"")
            + end.replace('\'', '"');
    Path log = Files.writeString(folder.resolve("whole"), events);

    String page = page(log).getElementsByTagName("body").item(0).getTextContent();
    String answer =
        "The agent saved about 394 ms.*took 6.5 ms.* would have taken 400 ms.*"
            + "5.0 ms \\(1%\\) in offloaded loops.* 994 ms \\(99%\\) in other code.*";
    String next = "try next: A#h:20: .*'reassociate: true'.*up to 994 ms.*2 launches.*";
    assertTrue(page.matches("(?s)\\s*Updraft report\\s*" + answer + next), page);
    assertTrue(text(log).matches("(?s)2 launches[^\n]*\n" + answer), text(log));
  }

  @Test
  void threadsAreCreditedWithNoMoreThanTheirNumber() throws IOException {
    Event.Launch launch = new Event.Launch("A#f:3", "threads", "2 threads", 9, 9, 100, 900);
    assertEquals(100, RunFindings.read(List.of(log(log -> log.launch(launch)))).savedNanos());
  }

  @Test
  void eventsThatAreCloseTogetherKeepBarsOfTheirOwnToZoomInOn() throws Exception {
    String launch = Files.readString(FIRST_FORMAT).lines().toList().get(3);
    StringBuilder events = new StringBuilder(Files.readString(FIRST_FORMAT));
    for (int i = 0; i < 100; i++) {
      events.append(launch.replaceFirst("\"t\":\\d+", "\"t\":" + (200_000_000 + 10 * i)));
    }
    Document page = page(Files.writeString(folder.resolve("dense"), events));
    assertEquals(105, page.getElementsByTagName("rect").getLength());
  }

  @Test
  void namesStayTextInThePageTheTraceAndTheTerminal() throws Exception {
    String name = "</title><script>alert(\"&\")</script>\u001b[2J";
    Path log =
        log(
            events -> {
              events.upload(name, name, 0, name, 8, 10, name);
              events.launch(name, name, name, 1, 1, 10);
              events.refuse(name, name, name);
            });

    Document page = page(log);
    assertEquals(1, page.getElementsByTagName("script").getLength());
    assertFalse(page.getElementsByTagName("script").item(0).getTextContent().contains("alert"));
    assertEquals(
        name.replace('\u001b', ' '), page.getElementsByTagName("td").item(0).getTextContent());
    assertEquals(name, slices(log).get(0).at("/args/site").asText());
    assertFalse(text(log).contains("\u001b"));
  }

  @Test
  void thePageHasABarForEachEventThatTookTime() throws Exception {
    assertEquals(5, page(FIRST_FORMAT).getElementsByTagName("rect").getLength());
  }

  @Test
  void logsOfSeveralJvmsAreSummedAndLinedUpByTheirClocks() throws IOException {
    String later = Files.readString(FIRST_FORMAT).replace("1700000000000000", "1700000002000000");
    Path second = Files.writeString(folder.resolve("second"), later);

    assertTrue(text(FIRST_FORMAT, second).startsWith("4 launches in 10.0 ms"));
    List<String> launches =
        slices(second, FIRST_FORMAT).stream()
            .filter(slice -> slice.get("cat").asText().equals("launch"))
            .map(
                slice -> slice.get("pid") + " " + slice.get("ts").asLong() + " " + slice.get("dur"))
            .toList();
    assertEquals(
        List.of("1 2102000 2000.0", "1 2105000 3000.0", "2 102000 2000.0", "2 105000 3000.0"),
        launches);
  }

  @Test
  void sitesPastTheLimitShareOneRow() throws IOException {
    Path log =
        log(
            events -> {
              for (int i = 0; i < Groups.MOST + 77; i++) {
                events.launch("A#f:" + i, "threads", "CPU", 1, 1, 1);
              }
            });
    assertTrue(text(log).matches("(?s).*\\(all others\\) +77 .*and 9971 more.*"));
  }

  private List<String> advice(Consumer<Log> events) throws IOException {
    // The events get a second each, so that no copy seems to lie within a launch.
    Path log = log(events);
    long[] seconds = {0};
    Matcher times = Pattern.compile("\"t\":\\d+").matcher(Files.readString(log));
    Files.writeString(log, times.replaceAll(time -> "\"t\":" + ++seconds[0] + "000000000"));
    return text(log)
        .lines()
        .filter(line -> line.startsWith("  - "))
        .map(line -> line.substring(4))
        .toList();
  }

  private Path log(Consumer<Log> events) {
    Path file = folder.resolve("run.jsonl");
    AgentLog log = new AgentLog(file, false, Assertions::fail);
    events.accept(log);
    log.close();
    return file;
  }

  private static String text(Path... logs) throws IOException {
    StringWriter text = new StringWriter();
    new Report(List.of(logs), 30).writeText(new PrintWriter(text));
    return text.toString();
  }

  private String failure(String log) throws IOException {
    Path file = Files.writeString(folder.resolve("wrong"), log);
    return assertThrows(IOException.class, () -> text(file)).getMessage();
  }

  private Document page(Path log) throws Exception {
    Path file = folder.resolve("page.html");
    new Report(List.of(log), 30).writeHtml(file);
    return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
  }

  private List<JsonNode> slices(Path... logs) throws IOException {
    Path file = folder.resolve("trace.json");
    new Report(List.of(logs), 30).writeTrace(file);
    List<JsonNode> events = new ArrayList<>();
    new ObjectMapper().readTree(file.toFile()).get("traceEvents").forEach(events::add);
    return events.stream().filter(event -> event.get("ph").asText().equals("X")).toList();
  }
}
