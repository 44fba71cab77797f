package dev.updraft.dispatch;

import dev.updraft.backend.Waits;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The result of work on another thread. Waiting for it leaves a thread's permit and the common pool
 * alone.
 */
final class Task<T> {
  private volatile @Nullable T result;

  static <T> Task<T> completed(T result) {
    Task<T> task = new Task<>();
    task.complete(result);
    return task;
  }

  synchronized void complete(T value) {
    result = value;
    notifyAll();
  }

  boolean isDone() {
    return result != null;
  }

  /** Waits for at most so many nanoseconds, and says whether it is done. */
  boolean await(long nanos) {
    if (!isDone()) {
      synchronized (this) {
        Waits.until(this, this::isDone, nanos);
      }
    }
    return isDone();
  }

  T join() {
    await(Long.MAX_VALUE);
    return Objects.requireNonNull(result);
  }
}
