package dev.updraft.entry;

import java.util.List;

/** Loads and verifies the weaver's classes on another core, while the first reads the config. */
final class Prefetch implements Runnable {
  /** In the order in which they are needed. */
  private static final List<String> PACKAGES =
      List.of(
          "dev.updraft.classes",
          "dev.updraft.rewrite",
          "dev.updraft.region",
          "org.objectweb.asm",
          "org.objectweb.asm.tree",
          "dev.updraft.flow",
          "org.objectweb.asm.tree.analysis");

  /** With fewer, the JIT compiler needs the other core, and loading unused classes only costs. */
  private static final int FEWEST_CORES = 3;

  private final IsolatedLoader loader;

  private Prefetch(IsolatedLoader loader) {
    this.loader = loader;
  }

  static void start(IsolatedLoader loader) {
    if (Runtime.getRuntime().availableProcessors() >= FEWEST_CORES) {
      // The program counts the threads of its own group, which lies below the root.
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread thread = new Thread(root, new Prefetch(loader), "updraft-prefetch", 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void run() {
    try {
      for (String name : loader.classesIn(PACKAGES)) {
        // Reflection links a class without initialising it.
        var unused = loader.loadClass(name).getConstructors();
      }
    } catch (ClassNotFoundException | LinkageError | OutOfMemoryError | SecurityException e) {
      // The thread that needs the class will meet the same error, and report it.
      return;
    }
  }
}
