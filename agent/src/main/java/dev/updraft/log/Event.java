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
   */
  record Launch(
      String site, String backend, String device, long iterations, long points, long nanos)
      implements Event {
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

  /** The original loop ran for {@code count} entries. */
  record Fallback(String site, String reason, String detail, long count) implements Event {
    @Override
    public String name() {
      return "fallback";
    }
  }
}
