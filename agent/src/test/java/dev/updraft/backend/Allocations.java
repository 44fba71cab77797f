package dev.updraft.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Counts what the current thread takes of the heap. */
public final class Allocations {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Allocations() {}

  /** Runs an action once, and fails if it allocates. */
  public static void assertNone(Runnable action) {
    THREADS.getCurrentThreadAllocatedBytes();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    action.run();
    long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
    assertEquals(0, bytes, "bytes allocated");
  }
}
