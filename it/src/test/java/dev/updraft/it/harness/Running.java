package dev.updraft.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A process that has started. One that hangs is killed, which fails its test. */
public final class Running {
  private static final int MOST_MINUTES = 4;

  private final Process process;
  private final BufferedReader out;
  private final Path errors;
  private final Path log;

  Running(ProcessBuilder builder, Path errors, Path log) throws IOException {
    this.errors = errors;
    this.log = log;
    process = builder.redirectError(errors.toFile()).start();
    out = process.inputReader(UTF_8);
    CompletableFuture.delayedExecutor(MOST_MINUTES, TimeUnit.MINUTES).execute(this::kill);
  }

  public String pid() {
    return Long.toString(process.pid());
  }

  /** Writes a line to standard input, and reads one from standard output. */
  public String ask(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
    String answer = out.readLine();
    assertNotNull(answer, "the process ended: " + err());
    return answer;
  }

  /** Waits until the log has so many launches. */
  public void awaitLaunches(int count) throws IOException, InterruptedException {
    while (!Files.exists(log)
        || Files.readString(log).split("\"event\":\"launch\"", -1).length <= count) {
      assertTrue(process.isAlive(), "the process ended: " + err());
      Thread.sleep(20);
    }
  }

  /** Standard error so far. */
  public String err() throws IOException {
    return new String(Files.readAllBytes(errors), UTF_8);
  }

  /** Closes standard input, and waits for the end. */
  public Run finish() throws IOException {
    process.getOutputStream().close();
    StringWriter rest = new StringWriter();
    out.transferTo(rest);
    int status = process.onExit().join().exitValue();
    return new Run(status, rest.toString(), err(), log);
  }

  /** Ends the process and its children at once, with no shutdown hooks. */
  public void kill() {
    if (process.isAlive()) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.toHandle().destroyForcibly();
      process.onExit().join();
    }
  }
}
