package dev.updraft.backend;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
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
  private final List<Runnable> dependants = new ArrayList<>();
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

  /** Its value is always true. */
  public static MonitorFuture<Boolean> runAsync(Runnable task, Executor executor) {
    return supplyAsync(
        () -> {
          task.run();
          return true;
        },
        executor);
  }

  /** Has no effect on a future that is done. */
  public void complete(T result) {
    end(result, null);
  }

  /** Has no effect on a future that is done. */
  public void completeExceptionally(Throwable cause) {
    end(null, cause);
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
      throw wrapped(failure);
    }
    return Objects.requireNonNull(value);
  }

  public T getNow(T ifNotDone) {
    return done ? join() : ifNotDone;
  }

  /** Waits for at most so many nanoseconds, and says whether the future is done. */
  public boolean await(long nanos) {
    if (!done) {
      synchronized (this) {
        Waits.until(this, this::isDone, nanos);
      }
    }
    return done;
  }

  public <U> MonitorFuture<U> thenApply(Function<? super T, ? extends U> function) {
    return thenApplyAsync(function, Runnable::run);
  }

  public <U> MonitorFuture<U> thenApplyAsync(
      Function<? super T, ? extends U> function, Executor executor) {
    MonitorFuture<U> next = new MonitorFuture<>();
    whenDone(
        () -> {
          try {
            executor.execute(() -> next.completeWith(() -> function.apply(join())));
          } catch (RuntimeException | Error noThread) {
            next.completeExceptionally(noThread);
          }
        });
    return next;
  }

  /** The function is given a {@link CompletionException} with the cause. */
  public MonitorFuture<T> exceptionally(Function<Throwable, ? extends T> function) {
    MonitorFuture<T> next = new MonitorFuture<>();
    whenDone(
        () -> next.completeWith(() -> failure == null ? join() : function.apply(wrapped(failure))));
    return next;
  }

  private void completeWith(Supplier<? extends T> task) {
    try {
      complete(task.get());
    } catch (Throwable e) {
      completeExceptionally(e);
    }
  }

  private void whenDone(Runnable dependant) {
    synchronized (this) {
      if (!done) {
        dependants.add(dependant);
        return;
      }
    }
    dependant.run();
  }

  /** Allocates nothing, so that a waiting thread is released even when the heap is full. */
  private void end(@Nullable T result, @Nullable Throwable cause) {
    synchronized (this) {
      if (done) {
        return;
      }
      value = result;
      failure = cause;
      done = true;
      notifyAll();
    }
    for (int i = 0; i < dependants.size(); i++) {
      dependants.get(i).run();
    }
    dependants.clear();
  }

  private static CompletionException wrapped(Throwable cause) {
    return cause instanceof CompletionException same ? same : new CompletionException(cause);
  }
}
