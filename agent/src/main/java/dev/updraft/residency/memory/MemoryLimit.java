package dev.updraft.residency.memory;

/** The device memory that the agent may hold. It can change while a program runs. */
@FunctionalInterface
public interface MemoryLimit {
  long bytes();

  /** Says that the agent no longer holds any. */
  default void close() {}
}
