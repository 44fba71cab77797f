package dev.updraft.log;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;

/**
 * Writes to the process's standard error. It avoids {@code System.err}, which the application may
 * have replaced with its own code.
 */
public final class Console {
  private static final PrintStream ERRORS =
      new PrintStream(new FileOutputStream(FileDescriptor.err));

  private Console() {}

  /** Opens the stream now, because a security manager that is installed later may forbid that. */
  public static void open() {
    ERRORS.flush();
  }

  /** Prints one message under the agent's name. */
  public static void say(String message) {
    print("updraft: " + message);
  }

  /** Prints whole lines in one write, so that threads do not mix them. */
  public static void print(String text) {
    ERRORS.print(printable(text.stripTrailing()) + System.lineSeparator());
    ERRORS.flush();
  }

  /**
   * Replaces control characters, because names come from class files and configs and must not send
   * commands to a terminal.
   */
  public static String printable(String text) {
    char[] characters = text.replace("\r\n", "\n").toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (Character.isISOControl(characters[i]) && characters[i] != '\n' && characters[i] != '\t') {
        characters[i] = '?';
      }
    }
    return new String(characters);
  }
}
