package dev.updraft.weaving.gate;

import java.util.function.Supplier;

/**
 * What a gate knows of its loop before any analysis.
 *
 * @param name the loop's name in the log
 * @param checksum the checksum of the loop's class file, which tells one version of the class from
 *     another
 * @param site parses the method again, which takes too long to be done on a thread of the program
 */
public record LoopOutline(
    String name, int checksum, LoopWeight weight, Form form, Supplier<LoopSite> site) {
  /** How the program has written the loop. */
  public enum Form {
    BYTECODE,
    /** A call of the JDK, such as {@code IntStream.forEach}. */
    STREAM,
    /** Such a call that runs the iterations on several threads. */
    PARALLEL_STREAM,
    /** A stream with stages. */
    PIPELINE,
    PARALLEL_PIPELINE
  }

  /** Whether the original can go on after a launch has run its first iterations. */
  public boolean canResume() {
    return form != Form.PIPELINE && form != Form.PARALLEL_PIPELINE;
  }

  public boolean isParallel() {
    return form == Form.PARALLEL_STREAM || form == Form.PARALLEL_PIPELINE;
  }
}
