package dev.updraft.residency;

import org.jspecify.annotations.Nullable;

/** One activation of a region, on one thread: what its guards call. */
public final class Scope implements AutoCloseable {
  Scope() {}

  public boolean isIdle() {
    return true;
  }

  public void read(@Nullable Object array, int index, String site) {}

  public void write(@Nullable Object array, int index, String site) {}

  public void readRange(@Nullable Object array, long from, long to, String site) {}

  public void writeRange(@Nullable Object array, long from, long to, String site) {}

  public void readAll(@Nullable Object array, String site) {}

  public void writeAll(@Nullable Object array, String site) {}

  public void sync(String site, String why) {}

  public void born(Object array, boolean confined) {}

  public void escaped(@Nullable Object array) {}

  public void dead(@Nullable Object array) {}

  public boolean arraycopy(
      @Nullable Object from,
      int fromStart,
      @Nullable Object to,
      int toStart,
      int length,
      String site) {
    return false;
  }

  public boolean fill(@Nullable Object array, int from, int to, long bits, String site) {
    return false;
  }

  public @Nullable Object copyOfRange(@Nullable Object array, int from, int to, String site) {
    return null;
  }

  public void keep(@Nullable Object array, Promise promise, String name, String site) {}

  public void enterData(@Nullable Object array, String name, String site) {}

  public void exitData(@Nullable Object array, boolean finalizes, String site) {}

  public void updateHost(@Nullable Object array, String site) {}

  public void updateDevice(@Nullable Object array, String site) {}

  public void close(String site) {}

  @Override
  public void close() {}
}
