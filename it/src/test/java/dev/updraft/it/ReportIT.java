package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ReportIT extends JvmTest {

  @OnEachJdk
  void mergesTheLogsOfAFolder(Jdk jdk) throws IOException {
    write("logs/1.jsonl", upload(1));
    write("logs/2/2.jsonl", upload(2) + upload(3));

    updraft("report", "logs", "--html", "page.html", "--trace", "trace.json")
        .on(jdk)
        .run()
        .succeeded()
        .printed("24 B up", "logs/1.jsonl", "logs/2/2.jsonl");

    assertTrue(Files.readString(folder.resolve("page.html")).contains("<rect"));
    assertTrue(Files.readString(folder.resolve("trace.json")).contains("upload a2[0:1]"));
  }

  @Test
  void aMillionEventsThatAllDifferFitASmallHeap() throws IOException {
    try (Writer log = Files.newBufferedWriter(folder.resolve("run.jsonl"))) {
      for (int i = 1; i <= 1_000_000; i++) {
        log.write(upload(i));
      }
      log.write("{\"v\":1,\"t\":12");
    }

    updraft("report", "run.jsonl", "--html", "page.html", "--trace", "trace.json")
        .flags("-Xmx32m")
        .run()
        .succeeded()
        .printed("8.0 MB up", "is cut short");

    assertTrue(Files.size(folder.resolve("page.html")) < 1_000_000);
  }

  @Test
  void neverWritesOverALog() throws IOException {
    Path first = write("1.jsonl", upload(1));
    write("2.jsonl", upload(2));

    updraft("report", "--html", "1.jsonl", "2.jsonl").run().exited(1).said("would be erased");

    assertEquals(upload(1), Files.readString(first));
  }

  @Test
  void namesAMissingLog() throws IOException {
    updraft("report", "run.jsonl").run().exited(1).said("run.jsonl: no such file");
  }

  private static String upload(int n) {
    return """
    {"v":1,"t":N000,"thread":"tN","event":"upload","site":"A#f:N","array":"aN",\
    "section":"aN[0:1]","bytes":8,"nanos":500,"why":"read","id":N}
    """
        .replace("N", Integer.toString(n));
  }
}
