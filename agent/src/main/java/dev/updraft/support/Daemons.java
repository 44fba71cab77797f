package dev.updraft.support;

import dev.updraft.log.Console;
import java.security.AccessController;
import java.security.PrivilegedAction;

/**
 * Makes the agent's threads. Any thread of the program may happen to start one, so they must
 * inherit nothing from the thread that starts them.
 */
@SuppressWarnings("removal")
public final class Daemons {
  /**
   * This group is not inside any of the program's groups, so none of those counts or interrupts its
   * threads.
   */
  private static final ThreadGroup GROUP = new Group();

  private Daemons() {}

  /** A thread that keeps neither the JVM running nor a class loader of the program alive. */
  public static Thread of(String name, Runnable task) {
    return of(name, task, 0);
  }

  /** The same with a stack of a given size, or with 0 of the default size. */
  public static Thread of(String name, Runnable task, long stackBytes) {
    // Before JDK 24 a new thread holds on to the protection domains of all frames below this one.
    return AccessController.doPrivileged(
        (PrivilegedAction<Thread>) () -> create(name, task, stackBytes));
  }

  private static Thread create(String name, Runnable task, long stackBytes) {
    Thread thread = new Thread(GROUP, task, name, stackBytes, false);
    thread.setDaemon(true);
    thread.setPriority(Thread.NORM_PRIORITY);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }

  /** Threads that a library starts from one of the agent's threads join this group too. */
  private static final class Group extends ThreadGroup {
    Group() {
      super(root(), "updraft");
    }

    /** The inherited method would call the program's default handler, which may well exit. */
    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
      Console.say("warning: the agent's thread " + thread.getName() + " ended with " + failure);
    }

    private static ThreadGroup root() {
      ThreadGroup group = Thread.currentThread().getThreadGroup();
      while (group.getParent() != null) {
        group = group.getParent();
      }
      return group;
    }
  }
}
