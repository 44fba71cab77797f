package dev.updraft.weaving.hooks;

import dev.updraft.ir.Arithmetic;
import dev.updraft.pipeline.PipelineShape;
import dev.updraft.support.HeapBudget;
import dev.updraft.weaving.gate.LiveValues;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The variables of a pipeline's loop, before and after it. The JDK's own terminal operation then
 * runs on what the loop has left: the one total, or all elements where their order and grouping
 * matter, as they do to its compensated sum of doubles.
 */
final class PipelineResults {
  private PipelineResults() {}

  /**
   * {@code identity} is in raw bits. Null if the heap has no room for the elements, or if one that
   * may be selected is not of the class that all collected {@code objects} must have.
   */
  static @Nullable LiveValues start(
      Pipeline pipeline,
      PipelineShape shape,
      Class<?> objects,
      @Nullable Object function,
      long identity) {
    LiveValues values = new LiveValues(shape.slots());
    values.setBits(PipelineShape.INDEX, pipeline.source.from());
    values.setBits(PipelineShape.FIRST, pipeline.source.from());
    values.setBits(PipelineShape.END, pipeline.source.to());
    values.setReference(PipelineShape.DATA, pipeline.source.data());
    values.setBits(PipelineShape.TOTAL, neutral(shape, identity));
    for (int i = 0; i < pipeline.functions.size(); i++) {
      values.setReference(PipelineShape.FUNCTIONS + i, pipeline.functions.get(i));
    }
    values.setReference(shape.slots() - 1, function);
    if (shape.result() == PipelineShape.Result.COLLECT) {
      int size = pipeline.size();
      if (!HeapBudget.heapHasRoomFor(2L * size * Long.BYTES)) {
        return null;
      }
      Object elements =
          switch (shape.type()) {
            case 'I' -> new int[size];
            case 'J' -> new long[size];
            case 'D' -> new double[size];
            default ->
                shape.onlySelectsObjects()
                    ? candidates(pipeline.source, objects)
                    : Array.newInstance(objects, size);
          };
      if (elements == null) {
        return null;
      }
      values.setReference(PipelineShape.VALUES, elements);
      values.setReference(PipelineShape.KEPT, shape.filters() ? new byte[size] : null);
    }
    return values;
  }

  /** The elements on which the terminal operation gives the pipeline's result. */
  static Spliterator<?> elements(Pipeline pipeline, PipelineShape shape, LiveValues values) {
    int count = (int) values.bits(PipelineShape.COUNT);
    long total = values.bits(PipelineShape.TOTAL);
    return switch (shape.result()) {
      case SUM -> copies(shape.type(), total, 1);
      case MIN, MAX -> copies(shape.type(), total, Math.min(count, 1));
      case COUNT -> copies(shape.type(), 0, count);
      case REDUCE, FOR_EACH -> copies(shape.type(), 0, 0);
      case COLLECT -> collected(pipeline, values);
      case FIRST_MATCH, FIRST_MISMATCH, COMPENSATED_SUM ->
          throw new IllegalArgumentException(shape + " occurs only within a loop");
    };
  }

  private static Object @Nullable [] candidates(Pipeline.Source source, Class<?> type) {
    Object data = Objects.requireNonNull(source.data());
    Object[] all = data instanceof List<?> list ? list.toArray() : (Object[]) data;
    Object[] part = Arrays.copyOfRange(all, source.from(), source.to());
    return Arrays.stream(part).allMatch(one -> one == null || type.isInstance(one)) ? part : null;
  }

  private static long neutral(PipelineShape shape, long identity) {
    PipelineShape.Result result = shape.result();
    return result == PipelineShape.Result.MIN || result == PipelineShape.Result.MAX
        ? PipelineShape.neutral(result, shape.type())
        : identity;
  }

  private static Spliterator<?> copies(char type, long bits, int count) {
    IntStream indices = IntStream.range(0, count);
    return switch (type) {
      case 'I' -> indices.map(i -> (int) bits).spliterator();
      case 'J' -> indices.mapToLong(i -> bits).spliterator();
      case 'D' -> indices.mapToDouble(i -> Arithmetic.asDouble(bits)).spliterator();
      default -> indices.mapToObj(i -> "").spliterator();
    };
  }

  private static Spliterator<?> collected(Pipeline pipeline, LiveValues values) {
    Object elements = values.reference(PipelineShape.VALUES);
    byte[] kept = (byte[]) values.reference(PipelineShape.KEPT);
    if (elements instanceof double[] doubles && pipeline.isParallel()) {
      return new KeptDoubles(IntStream.range(0, doubles.length).spliterator(), doubles, kept);
    }
    int size = pipeline.size();
    if (kept != null) {
      size = 0;
      for (int i = 0; i < kept.length; i++) {
        if (kept[i] != 0) {
          System.arraycopy(elements, i, elements, size++, 1);
        }
      }
    }
    if (elements instanceof int[] ints) {
      return Arrays.spliterator(ints, 0, size);
    }
    if (elements instanceof Object[] objects) {
      return Arrays.spliterator(objects, 0, size);
    }
    return elements instanceof long[] longs
        ? Arrays.spliterator(longs, 0, size)
        : Arrays.spliterator((double[]) elements, 0, size);
  }

  /** Splits where the pipeline's source would have, so that a parallel sum is grouped alike. */
  private record KeptDoubles(Spliterator.OfInt indices, double[] values, byte @Nullable [] kept)
      implements Spliterator.OfDouble {
    @Override
    public Spliterator.@Nullable OfDouble trySplit() {
      Spliterator.OfInt first = indices.trySplit();
      return first == null ? null : new KeptDoubles(first, values, kept);
    }

    @Override
    public boolean tryAdvance(DoubleConsumer action) {
      return indices.tryAdvance(passingTo(action));
    }

    @Override
    public void forEachRemaining(DoubleConsumer action) {
      indices.forEachRemaining(passingTo(action));
    }

    @Override
    public long estimateSize() {
      return indices.estimateSize();
    }

    @Override
    public int characteristics() {
      return kept == null ? ORDERED | SIZED | SUBSIZED : ORDERED;
    }

    private IntConsumer passingTo(DoubleConsumer action) {
      return index -> {
        if (kept == null || kept[index] != 0) {
          action.accept(values[index]);
        }
      };
    }
  }
}
