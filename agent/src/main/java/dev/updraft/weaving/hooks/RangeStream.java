package dev.updraft.weaving.hooks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Spliterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stream that is just {@code IntStream.range} or {@code rangeClosed}. The JDK's API cannot tell
 * that without using the stream up, so this reads its fields.
 */
final class RangeStream {
  private static final Class<?> HEAD = IntStream.range(0, 1).getClass();
  private static final Class<?> RANGE = IntStream.range(0, 1).spliterator().getClass();

  private static @Nullable Fields fields;

  private final Fields handles;
  private final IntStream stream;
  private final Object range;

  private record Fields(
      VarHandle source, VarHandle used, VarHandle from, VarHandle upTo, VarHandle last) {}

  private RangeStream(Fields handles, IntStream stream, Object range) {
    this.handles = handles;
    this.stream = stream;
    this.range = range;
  }

  /**
   * Returns null for any other stream, for one that has been consumed, and on a JDK whose streams
   * have other fields.
   */
  static @Nullable RangeStream of(@Nullable Object stream, MethodHandles.Lookup trusted) {
    if (stream == null || stream.getClass() != HEAD) {
      return null;
    }
    Fields handles = fields;
    if (handles == null) {
      try {
        handles = find(trusted);
        fields = handles;
      } catch (ReflectiveOperationException e) {
        return null;
      }
    }
    Object range = handles.source.get(stream);
    if (range == null || range.getClass() != RANGE || (boolean) handles.used.get(stream)) {
      return null;
    }
    RangeStream found = new RangeStream(handles, (IntStream) stream, range);
    boolean endsAtLargestInt = found.to() < (int) handles.upTo.get(range);
    return endsAtLargestInt ? null : found;
  }

  int from() {
    return (int) handles.from.get(range);
  }

  /** The exclusive end of the range. */
  int to() {
    return (int) handles.upTo.get(range) + (int) handles.last.get(range);
  }

  boolean isParallel() {
    return stream.isParallel();
  }

  /** Drops the indices before {@code index}. */
  void skipTo(int index) {
    handles.from.set(range, index);
  }

  /** Makes it empty. */
  void drain() {
    handles.from.set(range, (int) handles.upTo.get(range));
    handles.last.set(range, 0);
  }

  private static Fields find(MethodHandles.Lookup trusted) throws ReflectiveOperationException {
    Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline");
    return new Fields(
        trusted.findVarHandle(pipeline, "sourceSpliterator", Spliterator.class),
        trusted.findVarHandle(pipeline, "linkedOrConsumed", boolean.class),
        trusted.findVarHandle(RANGE, "from", int.class),
        trusted.findVarHandle(RANGE, "upTo", int.class),
        trusted.findVarHandle(RANGE, "last", int.class));
  }
}
