package dev.updraft.tools.report;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.updraft.log.AgentLog;
import dev.updraft.log.Log;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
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
  void advisesResidentOnlyForTheSameArrayThatIsNeverDownloaded() throws IOException {
    String text =
        text(
            log(
                log -> {
                  for (int i = 0; i < 400; i++) {
                    log.upload("A#f:3", "weights", 1, "weights[0:9]", 72, 10, "read");
                    log.upload("A#f:3", "fresh", 10 + i, "fresh[0:9]", 72, 10, "read");
                    log.upload("A#f:3", "chunked", 2, "chunked[" + i + ":1]", 8, 10, "read");
                    log.upload("A#f:3", "state", 3, "state[0:9]", 72, 10, "read");
                    log.launch("A#f:3", "opencl", "H100", 9, 9, 1_000_000);
                    log.download("A#f:4", "state", 3, "state[0:9]", 72, 10, "a call to B#g");
                  }
                }));

    List<String> advice = text.lines().filter(line -> line.startsWith("  - ")).toList();
    assertEquals(2, advice.size(), text);
    assertEquals(
        "  - A#f:3: weights was uploaded 400 times from the same array (28.8 kB in 4.0 us): if it"
            + " never changes, declare it resident",
        advice.get(0));
    assertTrue(advice.get(1).matches(".*state was .* came home in between: a call to B#g"));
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
    assertEquals(0, page.getElementsByTagName("script").getLength());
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
