package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A stream over a range, an array or an {@code ArrayList}, all of whose stages map or filter. The
 * JDK's API cannot tell that without using the stream up, so this reads its fields.
 */
final class Pipeline {
  /** From this length on, the JDK does not split a range in halves, as it does an array. */
  private static final int LONGEST_HALVED = 1 << 24;

  /** Where the elements come from: {@code data} is null for a range. */
  record Source(PipelineShape.Input input, @Nullable Object data, int from, int to) {}

  final Source source;
  final List<PipelineShape.Stage> stages;

  /** The function of each stage; null for one that only widens or boxes. */
  final List<@Nullable Object> functions;

  private final PipelineFields fields;
  private final BaseStream<?, ?> stream;

  private Pipeline(PipelineFields fields, BaseStream<?, ?> stream, Source source) {
    this.fields = fields;
    this.stream = stream;
    this.source = source;
    this.stages = new ArrayList<>();
    this.functions = new ArrayList<>();
  }

  /** Null for any other stream, for one that has been consumed, and for one that is too short. */
  static @Nullable Pipeline of(@Nullable Object stream, long shortest, PipelineFields fields)
      throws ReflectiveOperationException {
    if (!(stream instanceof BaseStream<?, ?> last) || !fields.isUnused(stream)) {
      return null;
    }
    Source source = fields.source(stream, shortest);
    if (source == null) {
      return null;
    }
    Pipeline pipeline = new Pipeline(fields, last, source);
    Object stage = stream;
    for (Object before = fields.previous(stage); before != null; before = fields.previous(stage)) {
      String name = fields.madeBy(stage);
      Object function = fields.function(stage);
      if (!PipelineShape.STAGES.contains(name) || (function == null) != name.startsWith("as")) {
        return null;
      }
      if (name.equals("mapToObj") && function != null && fields.isOwnFunction(stage, function)) {
        function = null;
      }
      pipeline.stages.add(
          0,
          new PipelineShape.Stage(
              name.equals("filter"), function != null, typeOf(before), typeOf(stage)));
      pipeline.functions.add(0, function);
      stage = before;
    }
    return pipeline;
  }

  /** The descriptor of a stream's elements, with {@code L} for objects. */
  static char typeOf(Object stream) {
    if (stream instanceof IntStream) {
      return 'I';
    }
    return stream instanceof LongStream ? 'J' : stream instanceof DoubleStream ? 'D' : 'L';
  }

  char type() {
    return typeOf(stream);
  }

  int size() {
    return source.to() - source.from();
  }

  boolean isParallel() {
    return stream.isParallel();
  }

  /** Whether a range of as many indices is split among threads just as the source is. */
  boolean splitsLikeRange() {
    return source.data() == null || size() < LONGEST_HALVED || !isParallel();
  }

  /** Makes the stream yield these elements, without running any of its stages. */
  void replaceBy(Spliterator<?> elements) {
    fields.shortCut(stream, elements);
  }
}
