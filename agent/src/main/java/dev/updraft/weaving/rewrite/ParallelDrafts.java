package dev.updraft.weaving.rewrite;

import dev.updraft.support.Daemons;
import dev.updraft.support.Waits;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Weaves the methods of a class on several threads, because the program is waiting for them and the
 * weaver's own code is still interpreted. The thread that loads the class meanwhile writes those
 * that are finished.
 */
final class ParallelDrafts implements Runnable {
  /** One thread is at work for every this many instructions. */
  private static final int INSTRUCTIONS_PER_THREAD = 400;

  private final List<MethodDraft> drafts;
  private final Set<MethodDraft> finished = new HashSet<>();
  private int taken;

  private ParallelDrafts(List<MethodDraft> drafts) {
    this.drafts = drafts;
  }

  /** Starts on the drafts, which are in the order in which they will be awaited. */
  static ParallelDrafts start(List<MethodDraft> drafts) {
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
    return drafting;
  }

  /** Returns once a draft has been run. Until then this thread helps with the drafts. */
  void await(MethodDraft draft) {
    boolean helps = true;
    while (helps && !isFinished(draft)) {
      helps = runNext();
    }
    synchronized (this) {
      Waits.until(this, () -> isFinished(draft), Long.MAX_VALUE);
    }
  }

  @Override
  public void run() {
    boolean helps = true;
    while (helps) {
      helps = runNext();
    }
  }

  /** Returns false if every draft had been taken. */
  private boolean runNext() {
    MethodDraft draft;
    synchronized (this) {
      if (taken == drafts.size()) {
        return false;
      }
      draft = drafts.get(taken++);
    }
    draft.run();
    synchronized (this) {
      finished.add(draft);
      notifyAll();
    }
    return true;
  }

  private synchronized boolean isFinished(MethodDraft draft) {
    return finished.contains(draft);
  }
}
