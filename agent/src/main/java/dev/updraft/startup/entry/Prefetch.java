package dev.updraft.startup.entry;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Loads and verifies the agent's classes on other cores, ahead of the threads that need them. The
 * build lists them in the order of that need.
 */
final class Prefetch implements Runnable {
  private static final String LIST = "startup-classes.txt";

  /**
   * With fewer cores than this, the JIT compiler needs the spare one, and loading classes that may
   * not be used only costs time.
   */
  private static final int FEWEST_CORES = 3;

  private static final int MOST_THREADS = 5;

  private final IsolatedLoader loader;
  private final int threads;
  private String @Nullable [] names;
  private int taken;

  private Prefetch(IsolatedLoader loader, int threads) {
    this.loader = loader;
    this.threads = threads;
  }

  static void start(IsolatedLoader loader) {
    int threads = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors() / FEWEST_CORES);
    Prefetch prefetch = new Prefetch(loader, threads);
    // The threads join the root group, because the program may count the threads of its own group.
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    for (int i = 0; i < threads; i++) {
      Thread thread = new Thread(root, prefetch, "updraft-prefetch", 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void run() {
    try {
      for (String name = take(); name != null; name = take()) {
        // Reflection links a class without initialising it.
        var unused = loader.loadClass(name).getConstructors();
      }
    } catch (IOException
        | ClassNotFoundException
        | LinkageError
        | OutOfMemoryError
        | SecurityException e) {
      // The thread that needs the class will meet the same error, and report it.
      return;
    }
  }

  private synchronized @Nullable String take() throws IOException {
    if (names == null) {
      try (InputStream in = Objects.requireNonNull(loader.getResourceAsStream(LIST))) {
        // The second line has the classes of the first analysis, which a single thread leaves out.
        String[] lines = new String(in.readAllBytes(), StandardCharsets.UTF_8).split("\n");
        names = (threads > 1 ? String.join(" ", lines) : lines[0]).split(" ");
      }
    }
    return taken < names.length ? names[taken++] : null;
  }
}
