package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.classes.Lambda;
import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/** The terminal operation of a stream, which may be that of a {@link Pipeline}. */
final class PipelinePoint {
  /** No back end speeds up a shorter pipeline, unless its functions have loops of their own. */
  private static final int SHORTEST = 16;

  /** After so many calls in a row that no gate wanted, only one call in as many is inspected. */
  private static final int IDLE_CALLS = 64;

  private static final Set<String> COLLECTING = Set.of("toArray", "average", "summaryStatistics");
  private static volatile @Nullable PipelineFields fields;
  private static volatile boolean isUnknownJdk;

  private final StreamPoint point;
  private final String name;
  private final int arguments;

  // Threads race on this count, which only changes which calls are inspected.
  private int idleCalls;

  PipelinePoint(StreamPoint point, MethodInsnNode call) {
    this.point = point;
    this.name = call.name;
    this.arguments = Type.getArgumentCount(call.desc);
  }

  static boolean isTerminal(MethodInsnNode call) {
    boolean forEach = call.name.equals("forEach") || call.name.equals("forEachOrdered");
    return switch (call.owner) {
      case "java/util/stream/Stream" ->
          forEach
              || call.name.equals("count")
              || (ObjectTerminals.NAMES.contains(call.name)
                  && Type.getArgumentCount(call.desc) < 2);
      case "java/util/stream/IntStream",
          "java/util/stream/LongStream",
          "java/util/stream/DoubleStream" ->
          forEach
              || COLLECTING.contains(call.name)
              || List.of("sum", "min", "max", "count", "reduce").contains(call.name);
      default -> false;
    };
  }

  /**
   * Offers the pipeline to its gate. If that runs it, the stream is left with what its terminal
   * operation needs in order to return the result, and the loop's variables are returned.
   */
  @Nullable LiveValues run(
      RegionFrame frame, @Nullable Object stream, @Nullable Object argument, long identity) {
    WeavingEnvironment environment = frame.method.environment;
    boolean isEager = environment.offloadsAlways() || frame.seesDevice();
    // The original pipeline would not fill the arrays that verification compares.
    if (isUnknownJdk
        || environment.config.verify()
        || (!isEager && ++idleCalls > IDLE_CALLS && idleCalls % IDLE_CALLS != 0)) {
      return null;
    }
    Pipeline pipeline = inspect(environment, stream, environment.offloadsAlways() ? 1 : SHORTEST);
    if (pipeline == null) {
      return null;
    }
    boolean collectsObjects = pipeline.type() == 'L' && ObjectTerminals.NAMES.contains(name);
    Class<?> elementType =
        collectsObjects
            ? ObjectTerminals.elementType(environment.classes, arguments > 0, argument)
            : Object.class;
    PipelineShape.Result result =
        collectsObjects
            ? PipelineShape.Result.COLLECT
            : resultOf(environment, pipeline, argument, identity);
    if (elementType == null || result == null) {
      return null;
    }
    Object function = result == PipelineShape.Result.COLLECT ? null : argument;
    PipelineShape shape =
        new PipelineShape(
            pipeline.source.input(), List.copyOf(pipeline.stages), result, pipeline.type());
    LiveValues[] values = {null};
    StreamLoop loop =
        new StreamLoop(
            shape,
            functionsOf(pipeline, shape, function),
            pipeline.size(),
            pipeline.isParallel() && !name.equals("forEachOrdered"),
            () ->
                values[0] =
                    PipelineResults.start(pipeline, shape, elementType, function, identity));
    StreamPoint.Outcome outcome =
        loop.functions().isEmpty() ? StreamPoint.Outcome.UNWANTED : point.run(frame, loop);
    idleCalls = outcome == StreamPoint.Outcome.UNWANTED ? idleCalls : 0;
    if (outcome != StreamPoint.Outcome.RAN) {
      return null;
    }
    for (int slot : new int[] {PipelineShape.VALUES, PipelineShape.KEPT}) {
      Object array = values[0].reference(slot);
      frame.region.scope().readAll(array, point.site);
      // The rows in an array of objects live on in the result.
      if (!(array instanceof Object[])) {
        frame.region.scope().allocations().dead(array);
      }
    }
    if (collectsObjects) {
      frame.beforeUnguardedCode(point.site, "the JDK collects the objects of a stream");
    }
    frame.region.refresh();
    pipeline.replaceBy(PipelineResults.elements(pipeline, shape, values[0]));
    return values[0];
  }

  private static @Nullable Pipeline inspect(
      WeavingEnvironment environment, @Nullable Object stream, int shortest) {
    try {
      PipelineFields known = fields;
      if (known == null) {
        known = new PipelineFields(environment.classes.trustedLookup());
        fields = known;
      }
      return Pipeline.of(stream, shortest, known);
    } catch (ReflectiveOperationException e) {
      isUnknownJdk = true;
      return null;
    }
  }

  private static List<StreamLoop.Callback> functionsOf(
      Pipeline pipeline, PipelineShape shape, @Nullable Object last) {
    List<StreamLoop.Callback> all = new ArrayList<>();
    for (int i = 0; i < pipeline.stages.size(); i++) {
      Object function = pipeline.functions.get(i);
      if (function != null) {
        all.add(
            new StreamLoop.Callback(function, CallResolver.Call.of(pipeline.stages.get(i).call())));
      }
    }
    if (last != null) {
      all.add(new StreamLoop.Callback(last, CallResolver.Call.of(shape.lastCall())));
    }
    return all;
  }

  /** Null if no loop gives the JDK's result. */
  private PipelineShape.@Nullable Result resultOf(
      WeavingEnvironment environment, Pipeline pipeline, @Nullable Object function, long identity) {
    boolean ofDoubles = pipeline.type() == 'D';
    if (COLLECTING.contains(name) || (ofDoubles && name.equals("sum"))) {
      return pipeline.splitsLikeRange() ? PipelineShape.Result.COLLECT : null;
    }
    return switch (name) {
      case "sum" -> PipelineShape.Result.SUM;
      case "min" -> PipelineShape.Result.MIN;
      case "max" -> PipelineShape.Result.MAX;
      // Without a filter the JDK knows the count, and runs no stage at all.
      case "count" ->
          pipeline.stages.stream().anyMatch(PipelineShape.Stage::filters)
              ? PipelineShape.Result.COUNT
              : null;
      case "reduce" ->
          function == null ? null : reduction(environment, pipeline, function, identity);
      default -> function == null ? null : PipelineShape.Result.FOR_EACH;
    };
  }

  /**
   * A parallel stream groups its elements in its own way, which most operators would show. The JDK
   * can apply one of its own to the stored elements, since no stage can tell when it does.
   */
  private PipelineShape.@Nullable Result reduction(
      WeavingEnvironment environment, Pipeline pipeline, Object operator, long identity) {
    Lambda lambda = environment.classes.lambda(operator.getClass()).orElse(null);
    String method =
        lambda != null
                && List.of(Integer.class, Long.class, Double.class, Math.class)
                    .contains(lambda.owner())
            ? lambda.name()
            : "";
    boolean isExtreme = method.equals("min") || method.equals("max");
    boolean isPlain = isExtreme || method.equals("sum");
    boolean allowsAnyGrouping = isExtreme || (isPlain && identity == 0 && pipeline.type() != 'D');
    if (arguments == 2 && (allowsAnyGrouping || !pipeline.isParallel())) {
      return PipelineShape.Result.REDUCE;
    }
    // Each part starts from the identity, and only doubles are handed back in the source's parts.
    boolean keepsResult = arguments == 1 || pipeline.type() == 'D';
    return isPlain && keepsResult && pipeline.splitsLikeRange()
        ? PipelineShape.Result.COLLECT
        : null;
  }
}
