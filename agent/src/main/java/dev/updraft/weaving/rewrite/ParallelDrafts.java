package dev.updraft.weaving.rewrite;

import dev.updraft.support.Daemons;
import dev.updraft.support.Waits;
import java.util.List;

/**
 * Weaves the methods of a class on several threads, because the program is waiting for them and the
 * weaver's own code is still interpreted.
 */
final class ParallelDrafts implements Runnable {
  /** One thread is started for every this many instructions. */
  private static final int INSTRUCTIONS_PER_THREAD = 400;

  private final List<MethodDraft> drafts;
  private int taken;
  private int finished;

  private ParallelDrafts(List<MethodDraft> drafts) {
    this.drafts = drafts;
  }

  static void runAll(List<MethodDraft> drafts) {
    int instructions = 0;
    for (MethodDraft draft : drafts) {
      instructions += draft.original.instructions.size();
    }
    int threads = Math.min(drafts.size(), instructions / INSTRUCTIONS_PER_THREAD);
    ParallelDrafts drafting = new ParallelDrafts(drafts);
    try {
      // The other half of the cores is left to the JIT and to the program.
      for (int i = 1; i < Math.min(threads, Runtime.getRuntime().availableProcessors() / 2); i++) {
        Daemons.of("updraft-weaver", drafting).start();
      }
    } catch (OutOfMemoryError e) {
      // No more threads can be started, so those that run do the rest.
    }
    drafting.run();
    synchronized (drafting) {
      Waits.until(drafting, () -> drafting.finished == drafts.size(), Long.MAX_VALUE);
    }
  }

  @Override
  public void run() {
    for (int next = take(); next < drafts.size(); next = take()) {
      drafts.get(next).run();
      synchronized (this) {
        finished++;
        notifyAll();
      }
    }
  }

  private synchronized int take() {
    return taken++;
  }
}
