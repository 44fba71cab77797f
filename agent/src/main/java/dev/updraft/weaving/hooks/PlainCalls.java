package dev.updraft.weaving.hooks;

import dev.updraft.pipeline.PipelineShape;
import dev.updraft.weaving.hooks.ProgramCallPoint.Reach;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * The virtual calls that leave resident data alone if their receiver is of one of the JDK's plain
 * classes. Such a call neither runs the program's code nor synchronises with another thread.
 */
enum PlainCalls {
  /** It looks into a list, adds a stage to a stream or asks a species of vectors for its size. */
  ACCESSOR,

  /** It adds an element to a list. */
  ADDITION,

  /** It calls {@code hashCode} and {@code equals} on its argument. */
  LOOKUP,

  /** It draws a random number. */
  DRAW;

  private static final String IMMUTABLE = "java.util.ImmutableCollections$";
  private static final String SMALL_SET = IMMUTABLE + "Set12";

  private static final Set<String> ACCESSORS =
      Set.of(
          "size",
          "isEmpty",
          "get",
          "iterator",
          "hasNext",
          "next",
          "stream",
          "parallelStream",
          "parallel",
          "sequential",
          "length",
          "loopBound");

  private static final Set<String> LOOKUPS =
      Set.of("contains", "containsKey", "containsValue", "get");

  private static final Set<String> DRAWS =
      Set.of("nextBoolean", "nextInt", "nextLong", "nextFloat", "nextDouble", "nextGaussian");

  private static final Set<String> LISTS_AND_ITERATORS =
      Set.of(
          "java.util.ArrayList$Itr",
          "java.util.ArrayList$SubList",
          "java.util.Arrays$ArrayList",
          "java.util.Arrays$ArrayItr",
          IMMUTABLE + "List12",
          IMMUTABLE + "ListN",
          IMMUTABLE + "ListItr");

  /** Returns null if no receiver makes the call harmless. */
  static @Nullable PlainCalls of(CallResolver.Call call) {
    if (LOOKUPS.contains(call.name()) && call.descriptor().startsWith("(Ljava/lang/Object;)")) {
      return LOOKUP;
    }
    if (call.name().equals("add")) {
      return ADDITION;
    }
    if (DRAWS.contains(call.name())) {
      return DRAW;
    }
    boolean isStage = PipelineShape.STAGES.contains(call.name());
    return isStage || ACCESSORS.contains(call.name()) ? ACCESSOR : null;
  }

  /** What such a call can do with its arguments, or null if the receiver's class is not plain. */
  @Nullable Reach reachOn(Class<?> receiver) {
    if (this != DRAW && receiver.getClassLoader() != null) {
      return null;
    }
    // A switch would initialise a class, for which the stack may have no room.
    if (this == LOOKUP) {
      return hasPlainLookups(receiver) ? Reach.HARMLESS_IF_INERT : null;
    }
    boolean isPlain =
        (this == ACCESSOR && hasPlainAccessors(receiver))
            || (this == ADDITION && receiver == ArrayList.class)
            || (this == DRAW && isGenerator(receiver));
    return isPlain ? Reach.HARMLESS : null;
  }

  /**
   * Whether {@code contains} may run the program's code through the receiver's own elements. Of the
   * plain classes, only a {@code Set.of} one or two elements calls {@code equals} on one of those.
   */
  static boolean comparesWithOwnElements(@Nullable Object receiver) {
    return receiver != null
        && receiver.getClass().getName().equals(SMALL_SET)
        && !JdkCalls.isInert(((Set<?>) receiver).toArray());
  }

  static boolean isGenerator(Class<?> type) {
    return type == Random.class
        || type == SplittableRandom.class
        || type == ThreadLocalRandom.class
        || (type.getClassLoader() == null && type.getName().startsWith("jdk.internal.random."))
        || (type.getModule().getLayer() == ModuleLayer.boot()
            && "jdk.random".equals(type.getModule().getName()));
  }

  private static boolean hasPlainAccessors(Class<?> type) {
    return type == ArrayList.class
        || BaseStream.class.isAssignableFrom(type)
        || LISTS_AND_ITERATORS.contains(type.getName())
        || (type.getName().startsWith("jdk.incubator.vector.")
            && type.getName().endsWith("Species"));
  }

  private static boolean hasPlainLookups(Class<?> type) {
    return type == HashMap.class
        || type == HashSet.class
        || type.getName().equals(SMALL_SET)
        || type.getName().equals(IMMUTABLE + "SetN");
  }
}
