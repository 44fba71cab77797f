package dev.updraft.dispatch;

import dev.updraft.weaving.gate.LoopOutline;

/** How the entries of one loop share the cores with the program's own threads. */
record CoreShare(
    Dispatcher dispatch, LoopOutline loop, EnteringThreads callers, WorkerTurns turns) {
  /** The threads that an entry may use. A parallel stream has all the cores already. */
  int threads(long now) {
    return loop.isParallel() ? 1 : dispatch.busyThreads.share(dispatch.workers.count(), now);
  }

  /** Whether the program's own threads use all the cores while it runs. */
  boolean hasNoIdleCore() {
    return dispatch.clock.isReal() && threads(dispatch.clock.now()) < 2;
  }

  /** About how many of the program's threads run it at one time. They would share one device. */
  int concurrentEntries() {
    return loop.isParallel()
            || !callers.areSeveral()
            || turns.areTaken()
            || !dispatch.clock.isReal()
        ? 1
        : dispatch.busyThreads.count(dispatch.clock.now());
  }
}
