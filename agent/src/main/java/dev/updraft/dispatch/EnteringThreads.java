package dev.updraft.dispatch;

/**
 * Finds out whether one thread alone has run a loop. Updates race, which only delays the answer.
 */
final class EnteringThreads {
  private int first;
  private boolean areSeveral;

  /** Notes the calling thread as one that runs the loop. */
  void note() {
    if (!areSeveral) {
      int thread = System.identityHashCode(Thread.currentThread());
      if (first == 0) {
        first = thread;
      } else if (thread != first) {
        areSeveral = true;
      }
    }
  }

  boolean areSeveral() {
    return areSeveral;
  }
}
