package dev.updraft.support;

import java.lang.ref.SoftReference;

/**
 * Tells, without allocating, whether the heap has room for the objects that a launch or a download
 * of sections makes. It cannot simply try, because an {@code OutOfMemoryError} may end the JVM.
 *
 * <p>The JVM's count of free memory treats garbage as live data. So once half the heap is in use, a
 * reserve is kept behind a soft reference. The JVM frees it before any allocation fails. It thus
 * costs the program nothing, and while it is there an allocation of that size can succeed.
 */
public class HeapHeadroom {
  private static final long USUAL_RESERVE = 4 << 20;
  private static final long LARGEST_RESERVE = 64 << 20;

  private final Runtime runtime = Runtime.getRuntime();
  private final long heapBytes = runtime.maxMemory();

  /** G1 allocates only in an empty region, and a region is up to 1/1024 of the heap. */
  private final long reserveBytes =
      Math.max(
          Math.min(USUAL_RESERVE, heapBytes / 16), Math.min(LARGEST_RESERVE, heapBytes / 1024));

  /**
   * The JVM counts a survivor space as free, though nothing can be allocated in it, so this margin
   * covers one.
   */
  private final long leastFree = heapBytes / (mayBeParallelCollector() ? 8 : 32) + 2 * reserveBytes;

  private volatile SoftReference<byte[]> reserve = new SoftReference<>(null);

  public boolean hasRoom() {
    if (reserve.get() != null) {
      return true;
    }
    long free = heapBytes - runtime.totalMemory() + runtime.freeMemory();
    if (free < leastFree) {
      return false;
    }
    if (free < heapBytes / 2) {
      reserve = new SoftReference<>(new byte[(int) reserveBytes]);
    }
    return true;
  }

  /**
   * The parallel collector needs a larger margin: it lets a survivor space grow to a ninth of the
   * heap, and the serial one only to a thirtieth.
   */
  private static boolean mayBeParallelCollector() {
    return JvmOptions.mayBeOn("UseParallelGC");
  }
}
