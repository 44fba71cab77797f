package dev.updraft.residency.transfer;

import dev.updraft.support.Waits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lends out resources that are too costly to have for each thread, such as pinned memory. A new one
 * is made only when all others are in use, so a program with one thread has one.
 */
final class Leases<T> {
  private final int most;
  private final Supplier<T> maker;
  private final List<T> all;
  private final Deque<T> idle;
  private int waiting;

  /** {@code maker} runs under the monitor, so it must leave the costly work to the first use. */
  Leases(int most, Supplier<T> maker) {
    this.most = most;
    this.maker = maker;
    all = new ArrayList<>(most);
    idle = new ArrayDeque<>(most + 1);
  }

  /**
   * Runs an action on a resource that no other thread has, after waiting for one if all are lent.
   * The resource's own monitor keeps a virtual thread on its carrier meanwhile. Before JDK 24, one
   * that yielded might find every carrier blocked by threads that wait for it.
   */
  void use(Consumer<T> action) {
    T resource = take();
    try {
      synchronized (resource) {
        action.accept(resource);
      }
    } finally {
      give(resource);
    }
  }

  synchronized List<T> all() {
    return List.copyOf(all);
  }

  private synchronized T take() {
    if (idle.isEmpty() && all.size() < most) {
      T made = maker.get();
      all.add(made);
      return made;
    }
    if (idle.isEmpty()) {
      waiting++;
      try {
        Waits.until(this, () -> !idle.isEmpty(), Long.MAX_VALUE);
      } finally {
        waiting--;
      }
    }
    return idle.pop();
  }

  private synchronized void give(T resource) {
    idle.push(resource);
    if (waiting > 0) {
      notifyAll();
    }
  }
}
