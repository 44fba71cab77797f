package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class LibraryRewriterTest {
  /** Does to the JDK what JNA, JOCL and TornadoVM do. */
  public static final class Library implements Supplier<String> {
    @Override
    public String get() {
      Logger logger = Logger.getLogger("rewritten.library");
      logger.log(Level.SEVERE, "loading {0}", 1L);
      System.setProperty("rewritten.loaded", "true");
      return logger.isLoggable(Level.SEVERE)
          + " "
          + Boolean.getBoolean("rewritten.loaded")
          + " "
          + System.getProperty("user.dir", "hidden")
          + " "
          + System.getProperty("os.name")
          + " "
          + new Thread((Runnable) null).getName();
    }
  }

  @Test
  void aLibraryNeitherLogsNorSharesPropertiesNorCountsThreads()
      throws IOException, ReflectiveOperationException {
    byte[] bytes;
    try (InputStream in = Library.class.getResourceAsStream("LibraryRewriterTest$Library.class")) {
      bytes = LibraryRewriter.rewrite(in.readAllBytes(), true);
    }
    Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();

    Object answer = ((Supplier<?>) type.getConstructor().newInstance()).get();

    assertEquals("false true hidden " + System.getProperty("os.name") + " updraft-library", answer);
    assertNull(System.getProperty("rewritten.loaded"));
    assertNull(LogManager.getLogManager().getLogger("rewritten.library"));
  }
}
