package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The private state of the JDK's streams. A JDK that has other fields makes the methods throw. */
final class PipelineFields {
  private static final String RANGE = "java.util.stream.Streams$RangeIntSpliterator";
  private static final String LONG_RANGE = "java.util.stream.Streams$RangeLongSpliterator";
  private static final String LIST = "java.util.ArrayList$ArrayListSpliterator";
  private static final String ANY_LIST = "java.util.AbstractList$RandomAccessSpliterator";
  private static final String IMMUTABLE_LIST = "java.util.ImmutableCollections$ListN";
  private static final Map<String, PipelineShape.Input> ARRAYS =
      Map.of(
          "java.util.Spliterators$IntArraySpliterator", PipelineShape.Input.INTS,
          "java.util.Spliterators$LongArraySpliterator", PipelineShape.Input.LONGS,
          "java.util.Spliterators$DoubleArraySpliterator", PipelineShape.Input.DOUBLES,
          "java.util.Spliterators$ArraySpliterator", PipelineShape.Input.OBJECTS);

  private final MethodHandles.Lookup trusted;
  private final Class<?> pipeline;
  private final VarHandle head;
  private final VarHandle spliterator;
  private final VarHandle used;
  private final VarHandle previous;
  private final VarHandle depth;

  // The keys are classes of the JDK, which are never unloaded.
  private final Map<Class<?>, Map<String, VarHandle>> handles = new ConcurrentHashMap<>();
  private final Map<Class<?>, String> makers = new ConcurrentHashMap<>();

  PipelineFields(MethodHandles.Lookup trusted) throws ReflectiveOperationException {
    this.trusted = trusted;
    pipeline = Class.forName("java.util.stream.AbstractPipeline");
    head = trusted.findVarHandle(pipeline, "sourceStage", pipeline);
    spliterator = trusted.findVarHandle(pipeline, "sourceSpliterator", Spliterator.class);
    used = trusted.findVarHandle(pipeline, "linkedOrConsumed", boolean.class);
    previous = trusted.findVarHandle(pipeline, "previousStage", pipeline);
    depth = trusted.findVarHandle(pipeline, "depth", int.class);
  }

  /** Whether it is one of the JDK's streams, and a terminal operation may still run on it. */
  boolean isUnused(Object stream) {
    return pipeline.isInstance(stream) && !(boolean) used.get(stream);
  }

  @Nullable Object previous(Object stage) {
    return previous.get(stage);
  }

  /** The name of the method that has made a stage, such as {@code filter}. */
  String madeBy(Object stage) {
    return makers.computeIfAbsent(
        stage.getClass(),
        type -> type.getEnclosingMethod() == null ? "" : type.getEnclosingMethod().getName());
  }

  @Nullable Object function(Object stage) throws ReflectiveOperationException {
    Map<String, VarHandle> own = handlesOf(stage);
    VarHandle function = own.getOrDefault("val$mapper", own.get("val$predicate"));
    return function == null ? null : function.get(stage);
  }

  /** Whether the JDK has given a stage a function of its own, as {@code boxed} does. */
  boolean isOwnFunction(Object stage, Object function) {
    return function.getClass().getClassLoader() == null
        && function.getClass().getNestHost() == stage.getClass().getNestHost();
  }

  /** Null unless the stream is over a range, an array or a list of at least so many elements. */
  Pipeline.@Nullable Source source(Object stream, long shortest)
      throws ReflectiveOperationException {
    Object from = spliterator.get(head.get(stream));
    if (from == null || from.getClass().getClassLoader() != null) {
      return null;
    }
    String name = from.getClass().getName();
    PipelineShape.Input array = ARRAYS.get(name);
    boolean isRange = name.equals(RANGE) || name.equals(LONG_RANGE);
    Object immutable = name.equals(ANY_LIST) ? read(from, "list") : null;
    boolean isImmutable =
        immutable != null && immutable.getClass().getName().equals(IMMUTABLE_LIST);
    if (array == null && !isRange && !isImmutable && !name.equals(LIST)) {
      return null;
    }
    // The spliterator of a list is bound here, as it would be by the terminal operation.
    long size = ((Spliterator<?>) from).getExactSizeIfKnown();
    if (size < shortest) {
      return null;
    }
    long start = ((Number) read(from, isRange ? "from" : "index")).longValue();
    int first = (int) start;
    if (first != start || size > Integer.MAX_VALUE || first + size > Integer.MAX_VALUE) {
      return null;
    }
    int end = (int) (first + size);
    if (array != null) {
      return new Pipeline.Source(array, read(from, "array"), first, end);
    } else if (immutable != null) {
      return new Pipeline.Source(
          PipelineShape.Input.OBJECTS, read(immutable, "elements"), first, end);
    } else if (isRange) {
      PipelineShape.Input range =
          name.equals(RANGE) ? PipelineShape.Input.RANGE : PipelineShape.Input.LONG_RANGE;
      return new Pipeline.Source(range, null, first, end);
    }
    Object list = read(from, "this$0");
    return list.getClass() == ArrayList.class
        ? new Pipeline.Source(PipelineShape.Input.LIST, list, first, end)
        : null;
  }

  /** A stage of depth 0 passes on the source's elements as they are. */
  void shortCut(Object stream, Spliterator<?> elements) {
    spliterator.set(head.get(stream), elements);
    depth.set(stream, 0);
  }

  private Object read(Object holder, String field) throws ReflectiveOperationException {
    VarHandle handle = handlesOf(holder).get(field);
    if (handle == null) {
      throw new NoSuchFieldException(field);
    }
    return handle.get(holder);
  }

  private Map<String, VarHandle> handlesOf(Object holder) throws ReflectiveOperationException {
    Map<String, VarHandle> own = handles.get(holder.getClass());
    if (own == null) {
      own = new HashMap<>();
      for (Field field : holder.getClass().getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          own.put(
              field.getName(),
              trusted.findVarHandle(holder.getClass(), field.getName(), field.getType()));
        }
      }
      handles.put(holder.getClass(), own);
    }
    return own;
  }
}
