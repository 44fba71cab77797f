package dev.updraft.startup.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A command's request to the agent in another JVM, or the answer. The attach mechanism carries only
 * a short text one way, so that text names a private file, where the answer replaces the request.
 */
public record AttachMessage(Kind kind, List<String> lines) {
  private static final String SEPARATOR = "\0";

  /** Three requests and two answers. */
  public enum Kind {
    /**
     * A request to attach, whose lines are the command's working directory and the agent's options.
     */
    ATTACH,
    STATUS,
    DETACH,
    DONE,
    FAILED
  }

  public static AttachMessage read(Path file) throws IOException {
    List<String> parts = List.of(Files.readString(file).split(SEPARATOR));
    try {
      return new AttachMessage(Kind.valueOf(parts.get(0)), parts.subList(1, parts.size()));
    } catch (IllegalArgumentException e) {
      throw new IOException(file + " holds no message of this version of the agent", e);
    }
  }

  /** Writes into a file that exists, and so keeps its permissions. */
  public void write(Path file) throws IOException {
    String text = kind + SEPARATOR + String.join(SEPARATOR, lines);
    Files.write(file, text.getBytes(UTF_8), WRITE, TRUNCATE_EXISTING);
  }
}
