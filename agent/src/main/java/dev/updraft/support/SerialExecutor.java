package dev.updraft.support;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in order on one thread. The JDK's executors may park the thread that submits a task,
 * which must not happen to a thread of the program: see {@link Waits}.
 */
public final class SerialExecutor implements Executor {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean closed;

  public SerialExecutor(String name) {
    Daemons.of(name, this::serve).start();
  }

  @Override
  public synchronized void execute(Runnable task) {
    tasks.add(task);
    notifyAll();
  }

  /** Lets the thread end once it has run all tasks. */
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private void serve() {
    for (Runnable task = next(); task != null; task = next()) {
      task.run();
    }
  }

  private synchronized @Nullable Runnable next() {
    Waits.until(this, () -> closed || !tasks.isEmpty(), Long.MAX_VALUE);
    return tasks.poll();
  }
}
