package dev.updraft.backend;

import java.security.AccessController;
import java.security.PrivilegedAction;

/**
 * Makes the agent's threads, which start on behalf of whichever code of the program comes first.
 */
public final class Daemons {
  private Daemons() {}

  /** A thread that keeps neither the JVM running nor a class loader of the program alive. */
  @SuppressWarnings("removal")
  public static Thread of(String name, Runnable task) {
    return of(name, task, 0);
  }

  /** The same with a stack of a given size, or with 0 of the default size. */
  @SuppressWarnings("removal")
  public static Thread of(String name, Runnable task, long stackBytes) {
    // Before JDK 24 a new thread holds on to the protection domains of all frames below this one.
    Thread thread =
        AccessController.doPrivileged(
            (PrivilegedAction<Thread>) () -> new Thread(null, task, name, stackBytes, false));
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }
}
