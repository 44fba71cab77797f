package dev.updraft.startup.entry;

import java.util.List;

/**
 * Loads and verifies the agent's classes on other cores, while the main thread reads the config.
 */
final class Prefetch implements Runnable {
  /** The packages to load, in the order in which they are needed. */
  private static final List<String> PACKAGES =
      List.of(
          "dev.updraft.weaving.classes",
          "dev.updraft.weaving.rewrite",
          "dev.updraft.weaving.hooks",
          "dev.updraft.asm",
          "dev.updraft.asm.tree",
          "dev.updraft.flow",
          "dev.updraft.asm.tree.analysis",
          "dev.updraft.weaving.gate",
          "dev.updraft.dispatch");

  /** The packages that the first analysis needs. They come last, and only with several threads. */
  private static final List<String> COMPILER =
      List.of(
          "dev.updraft.ir",
          "dev.updraft.execution.live",
          "dev.updraft.driver",
          "dev.updraft.lift",
          "dev.updraft.induction",
          "dev.updraft.optimise",
          "dev.updraft.plan",
          "dev.updraft.bind",
          "dev.updraft.dependence",
          "dev.updraft.section",
          "dev.updraft.schedule",
          "dev.updraft.codegen",
          "dev.updraft.execution.threads");

  /**
   * With fewer cores than this, the JIT compiler needs the spare one, and loading classes that may
   * not be used only costs time.
   */
  private static final int FEWEST_CORES = 3;

  private static final int MOST_THREADS = 4;

  private final IsolatedLoader loader;
  private final int share;
  private final int threads;

  private Prefetch(IsolatedLoader loader, int share, int threads) {
    this.loader = loader;
    this.share = share;
    this.threads = threads;
  }

  static void start(IsolatedLoader loader) {
    int threads = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors() / FEWEST_CORES);
    for (int share = 0; share < threads; share++) {
      // The thread joins the root group, because the program may count the threads of its own
      // group.
      ThreadGroup root = Thread.currentThread().getThreadGroup();
      while (root.getParent() != null) {
        root = root.getParent();
      }
      Thread thread =
          new Thread(root, new Prefetch(loader, share, threads), "updraft-prefetch", 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void run() {
    try {
      load(PACKAGES);
      if (threads > 1) {
        load(COMPILER);
      }
    } catch (ClassNotFoundException | LinkageError | OutOfMemoryError | SecurityException e) {
      // The thread that needs the class will meet the same error, and report it.
      return;
    }
  }

  private void load(List<String> packages) throws ClassNotFoundException {
    List<String> names = loader.classesIn(packages);
    for (int i = share; i < names.size(); i += threads) {
      // Reflection links a class without initialising it.
      var unused = loader.loadClass(names.get(i)).getConstructors();
    }
  }
}
