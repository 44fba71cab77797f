package dev.updraft.it.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;

/** What a process left behind. */
public record Run(int status, String out, String err, Path logFile) {

  public Events log() throws IOException {
    return Events.read(logFile);
  }

  /** Asserts an exit status of 0. */
  public Run succeeded() {
    return exited(0);
  }

  public Run exited(int expected) {
    assertEquals(expected, status, this::toString);
    return this;
  }

  /** Asserts that standard output holds each text. */
  public Run printed(String... texts) {
    return holds(out, texts);
  }

  /** Asserts that standard error holds each text. */
  public Run said(String... texts) {
    return holds(err, texts);
  }

  private Run holds(String stream, String... texts) {
    for (String text : texts) {
      assertTrue(stream.contains(text), () -> "no '" + text + "' in " + this);
    }
    return this;
  }

  @Override
  public String toString() {
    return "exit status " + status + "\n-- output\n" + out + "-- errors\n" + err;
  }
}
