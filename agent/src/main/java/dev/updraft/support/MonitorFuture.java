package dev.updraft.support;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that another thread computes. The methods do what those of the same names in {@code
 * CompletableFuture} do, but the value is never null.
 *
 * <p>The agent cannot use that class. Its initialiser creates the common pool before the program
 * has had the chance to configure it, and its waits consume the caller's permit: see {@link Waits}.
 */
public final class MonitorFuture<T> {
  private @Nullable T value;
  private @Nullable Throwable failure;
  private volatile boolean done;

  public static <T> MonitorFuture<T> completedFuture(T value) {
    MonitorFuture<T> future = new MonitorFuture<>();
    future.complete(value);
    return future;
  }

  public static <T> MonitorFuture<T> supplyAsync(Supplier<T> task, Executor executor) {
    MonitorFuture<T> future = new MonitorFuture<>();
    executor.execute(() -> future.completeWith(task));
    return future;
  }

  /** Has no effect on a future that is done. */
  public void complete(T result) {
    end(result, null);
  }

  public boolean isDone() {
    return done;
  }

  /**
   * Waits for the value. An interrupt does not end the wait, and is set again afterwards.
   *
   * @throws CompletionException with the cause, if the computation failed
   */
  public T join() {
    await(Long.MAX_VALUE);
    if (failure != null) {
      throw new CompletionException(failure);
    }
    return Objects.requireNonNull(value);
  }

  /** Waits for at most {@code nanos}, and returns whether the future is done. */
  public boolean await(long nanos) {
    if (!done) {
      synchronized (this) {
        Waits.until(this, this::isDone, nanos);
      }
    }
    return done;
  }

  private void completeWith(Supplier<? extends T> task) {
    try {
      complete(task.get());
    } catch (Throwable e) {
      end(null, e);
    }
  }

  /** Allocates nothing, so that a waiting thread is released even when the heap is full. */
  private synchronized void end(@Nullable T result, @Nullable Throwable cause) {
    if (!done) {
      value = result;
      failure = cause;
      done = true;
      notifyAll();
    }
  }
}
