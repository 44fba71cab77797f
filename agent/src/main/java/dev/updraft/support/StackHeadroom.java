package dev.updraft.support;

/**
 * Tells whether a thread of the program has enough stack left for the agent's work. Code that
 * overflows the stack in a class initialiser makes that class unusable for all threads, and a
 * region that overflows it on its way out cannot return its data to the host.
 */
public final class StackHeadroom {
  /**
   * A compiled frame of {@link #descend} takes at least 80 bytes, so these come to 48 KB or more.
   */
  private static final int FRAMES = 620;

  private StackHeadroom() {}

  public static boolean isAmple() {
    try {
      return descend(FRAMES, 1, 2, 3, 4, 5, 6, 7, 8) != Long.MIN_VALUE;
    } catch (StackOverflowError e) {
      return false;
    }
  }

  /** The arguments are used after the call, so that the JIT has to keep them in the frame. */
  private static long descend(
      int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
    if (frames == 0) {
      return 0;
    }
    long below = descend(frames - 1, b + 1, c + 1, d + 1, e + 1, f + 1, g + 1, h + 1, a + 1);
    return (((below ^ a) + b ^ c) + d ^ e) + f ^ g & h;
  }
}
