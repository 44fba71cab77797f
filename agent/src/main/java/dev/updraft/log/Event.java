package dev.updraft.log;

/** One line of the log, without its time and its thread. */
public sealed interface Event {

  /** The loop or the instruction that caused it, as in {@code com.acme.Heat#step:19}. */
  String site();

  /** The value of the field {@code event}. */
  String name();

  /** How long it took. */
  default long nanos() {
    return 0;
  }

  /**
   * One entry of an offloaded loop ran to its end.
   *
   * @param points the most iterations that it was free to run at once
   * @param original the nanoseconds that the original loop was expected to take, or 0 if it had not
   *     been timed
   */
  record Launch(
      String site,
      String backend,
      String device,
      long iterations,
      long points,
      long nanos,
      long original)
      implements Event {
    /** The same launch with other times. */
    public Launch timed(long otherNanos, long otherOriginal) {
      return new Launch(site, backend, device, iterations, points, otherNanos, otherOriginal);
    }

    @Override
    public String name() {
      return "launch";
    }
  }

  /**
   * Elements were copied between the host and a device.
   *
   * @param arrayId a number that identifies the array, or 0 if it is not known
   */
  record Transfer(
      String site,
      boolean up,
      String array,
      long arrayId,
      String section,
      long bytes,
      long nanos,
      String why)
      implements Event {
    /** How the reason for an upload ends if the agent has seen the host store to the array. */
    public static final String WRITTEN = "the host wrote it";

    /** How it ends if code that stores to the array, or to some array, has run without guards. */
    public static final String MAY_WRITE =
        "the host may write it, in code whose single accesses are not seen";

    /** Whether it is an upload of an array that the host has written, or may well have. */
    public boolean isOfWrittenArray() {
      return up && (why.endsWith(WRITTEN) || why.endsWith(MAY_WRITE));
    }

    @Override
    public String name() {
      return up ? "upload" : "download";
    }
  }

  /** The host waited for kernels that earlier launches had only queued. */
  record Wait(String site, long nanos) implements Event {
    @Override
    public String name() {
      return "wait";
    }
  }

  /** A copy was not needed. */
  record Present(String site, String array, String section, long bytes) implements Event {
    @Override
    public String name() {
      return "present";
    }
  }

  /** Device memory was taken for an array, or given back. */
  record Memory(String site, boolean taken, String array, long bytes) implements Event {
    @Override
    public String name() {
      return taken ? "alloc" : "free";
    }
  }

  /** A kernel was built, or read from the cache. */
  record Compile(String site, long nanos, boolean cached) implements Event {
    @Override
    public String name() {
      return "compile";
    }
  }

  /** Analysis rejected a loop. */
  record Refuse(String site, String reason, String detail) implements Event {
    @Override
    public String name() {
      return "refuse";
    }
  }

  /**
   * A key that the config lacks would let a loop or a method do more.
   *
   * @param key as a line of the config, such as {@code math: spec}
   */
  record Hint(String site, String key, String detail) implements Event {
    @Override
    public String name() {
      return "hint";
    }
  }

  /**
   * An offloaded entry was compared with the original loop.
   *
   * @param error the largest difference, as a share of the largest value in the same array
   * @param finding what was wrong, or empty
   */
  record Verify(String site, double error, String finding) implements Event {
    @Override
    public String name() {
      return "verify";
    }
  }

  /** The JVM is exiting or the agent is detaching. The site is that of the event before. */
  record End(String site) implements Event {
    @Override
    public String name() {
      return "end";
    }
  }

  /** The original loop ran for {@code count} entries. */
  record Fallback(String site, String reason, String detail, long count) implements Event {
    @Override
    public String name() {
      return "fallback";
    }
  }
}
