package dev.updraft.weaving.hooks;

import dev.updraft.escape.JdkArrayMethod;
import dev.updraft.weaving.classes.Classes;
import java.io.PrintStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** What is known of calls into the JDK, whose classes are never woven. */
public final class JdkCalls {
  /** What a call can do to the program's arrays. */
  public enum Effect {
    /** It has no effect on them. */
    NONE,
    /**
     * It has no effect on them, but reads the clock, so the kernels that were queued before it must
     * have run.
     */
    READS_CLOCK,
    /** It has no effect on them if its arguments are strings and numbers. */
    NONE_IF_INERT,
    /**
     * As {@link #NONE_IF_INERT}, if it also needs no locale data or time zone that the program
     * provides.
     */
    FORMATS,
    /** As {@link #FORMATS}, if its receiver also is a standard stream. */
    PRINTS,
    /**
     * As {@link #NONE_IF_INERT}, if its receiver also is one of the JDK's own random generators.
     */
    DRAWS,
    /** It has no effect on them if its receiver is a thread-local variable that has its value. */
    LOOKS_UP,
    /** It searches its receiver, which may call {@code equals} on the elements that it holds. */
    SEARCHES,

    /** It keeps its arguments in a new object and runs nothing. */
    CAPTURES,
    /** It reads one number from its receiver, which is a buffer or a segment. */
    READS_RECEIVER,
    /** It reads the arrays that it is given, and no others. */
    READS_ARGUMENTS,
    /** It reads and writes the arrays that it is given, and no others. */
    WRITES_ARGUMENTS,
    UNKNOWN
  }

  private static final Set<String> VALUE_CLASSES =
      Set.of(
          "java/lang/Math",
          "java/lang/StrictMath",
          "java/lang/String",
          "java/lang/StringBuilder",
          "java/lang/Boolean",
          "java/lang/Byte",
          "java/lang/Character",
          "java/lang/Short",
          "java/lang/Integer",
          "java/lang/Long",
          "java/lang/Float",
          "java/lang/Double");
  private static final Set<String> HARMLESS =
      Set.of(
          "java/lang/Object.<init>",
          "java/lang/Record.<init>",
          "java/lang/Object.getClass",
          "java/lang/Thread.currentThread",
          "java/util/Random.<init>",
          "java/util/concurrent/ThreadLocalRandom.current",
          "java/util/Objects.checkIndex",
          "java/util/Objects.checkFromToIndex",
          "java/util/Objects.checkFromIndexSize",
          "java/util/stream/IntStream.range",
          "java/util/stream/IntStream.rangeClosed",
          "java/util/stream/LongStream.range",
          "java/util/stream/LongStream.rangeClosed",
          "java/lang/foreign/MemorySegment.byteSize",
          "java/lang/foreign/MemorySegment.address",
          "java/lang/foreign/MemorySegment.asSlice",
          "java/lang/foreign/MemorySegment.asReadOnly",
          "java/lang/foreign/MemorySegment.ofBuffer");

  private static final Set<String> NEW_EMPTY_COLLECTIONS =
      Set.of(
          "java/util/ArrayList.<init>()V",
          "java/util/ArrayList.<init>(I)V",
          "java/util/HashMap.<init>()V",
          "java/util/HashSet.<init>()V");

  /** The final methods of buffers that read a bound, and no element. */
  private static final Set<String> BUFFER_BOUNDS =
      Set.of("limit()I", "capacity()I", "position()I", "remaining()I");

  private static final Set<String> CLOCKS =
      Set.of(
          "java/lang/System.nanoTime()J",
          "java/lang/System.currentTimeMillis()J",
          "java/time/Instant.now()Ljava/time/Instant;");

  /**
   * Methods of the value classes that synchronise, or that reach code of the program: a subclass of
   * {@code Properties}, a provider of charsets, or a lookup.
   */
  private static final Set<String> MAY_RUN_OTHER_CODE =
      Set.of(
          "wait",
          "notify",
          "notifyAll",
          "getInteger",
          "getLong",
          "getBoolean",
          "getBytes",
          "resolveConstantDesc");

  private static final Set<String> LOCALISED =
      Set.of("format", "formatted", "toUpperCase", "toLowerCase");

  private static final Set<String> PRINTING =
      Set.of("print", "println", "printf", "format", "flush");
  private static final Set<Class<?>> INERT =
      Set.of(
          String.class,
          StringBuilder.class,
          Locale.class,
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  private JdkCalls() {}

  /**
   * Whether no other agent has changed a class whose methods are taken to be harmless, as a mock
   * does.
   */
  static boolean areUnaltered(Classes classes) {
    List<Class<?>> assumed = new ArrayList<>(INERT);
    Collections.addAll(
        assumed,
        Math.class,
        StrictMath.class,
        System.class,
        Objects.class,
        Arrays.class,
        ArrayList.class,
        HashMap.class,
        HashSet.class,
        Instant.class,
        PrintStream.class,
        Random.class,
        SplittableRandom.class,
        ThreadLocal.class,
        ThreadLocalRandom.class);
    for (Class<?> type : assumed) {
      if (classes.isAltered(type)) {
        return false;
      }
    }
    return true;
  }

  public static boolean isJdk(String internalName) {
    return internalName.startsWith("java/") || internalName.startsWith("[");
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** The effect of a call in the code of a class with this superclass. */
  public static Effect effect(MethodInsnNode call, @Nullable String superName) {
    String member = call.owner + "." + call.name;
    // In a subclass, the JDK's constructors call methods that it may override, such as setSeed and
    // fillInStackTrace.
    if (call.name.equals("<init>")
        && call.owner.equals(superName)
        && !call.owner.equals("java/lang/Object")
        && !call.owner.equals("java/lang/Record")) {
      return Effect.UNKNOWN;
    }
    if (HARMLESS.contains(member)
        || NEW_EMPTY_COLLECTIONS.contains(member + call.desc)
        || (call.owner.startsWith("java/nio/")
            && call.owner.endsWith("Buffer")
            && BUFFER_BOUNDS.contains(call.name + call.desc))) {
      return Effect.NONE;
    }
    if (readsOneNumber(call)) {
      return Effect.READS_RECEIVER;
    }
    if (CLOCKS.contains(member + call.desc)) {
      return Effect.READS_CLOCK;
    }
    if (call.owner.equals("java/lang/String") && LOCALISED.contains(call.name)) {
      return Effect.FORMATS;
    }
    if (VALUE_CLASSES.contains(call.owner) || isThrowableConstructor(call)) {
      return MAY_RUN_OTHER_CODE.contains(call.name) ? Effect.UNKNOWN : byArguments(call.desc);
    }
    if (call.owner.equals("java/io/PrintStream") && PRINTING.contains(call.name)) {
      return Effect.PRINTS;
    }
    if (call.owner.endsWith("Random") && call.name.startsWith("next") && isJdk(call.owner)) {
      return Effect.DRAWS;
    }
    if (member.equals("java/util/List.of")) {
      return byArguments(call.desc);
    }
    if (member.equals("java/lang/ThreadLocal.get")) {
      return Effect.LOOKS_UP;
    }
    if ((member.equals("java/util/Objects.requireNonNull") && !call.desc.contains("Supplier"))
        || member.equals("java/util/Arrays.stream")) {
      return Effect.CAPTURES;
    }
    JdkArrayMethod onArrays = JdkArrayMethod.of(call);
    if (onArrays == JdkArrayMethod.QUERY) {
      return Effect.READS_ARGUMENTS;
    }
    return onArrays == JdkArrayMethod.SORT ? Effect.WRITES_ARGUMENTS : Effect.UNKNOWN;
  }

  /** Whether a call needs a guard for {@link Effect#SEARCHES}, besides that for its target. */
  public static boolean mayBeSearchOfSet(MethodInsnNode call) {
    return call.name.equals("contains")
        && call.desc.equals("(Ljava/lang/Object;)Z")
        && call.owner.startsWith("java/util/");
  }

  public static boolean makesLambda(InvokeDynamicInsnNode call) {
    return effect(call) == Effect.CAPTURES;
  }

  public static Effect effect(InvokeDynamicInsnNode call) {
    return switch (call.bsm.getOwner()) {
      case "java/lang/invoke/LambdaMetafactory" -> Effect.CAPTURES;
      case "java/lang/invoke/StringConcatFactory" -> byArguments(call.desc);
      default -> Effect.UNKNOWN;
    };
  }

  /** Whether the JDK can turn a value into text without running the program's code. */
  static boolean isInert(@Nullable Object value) {
    if (value instanceof Object[] all) {
      for (Object each : all) {
        if (each != null && !INERT.contains(each.getClass())) {
          return false;
        }
      }
      return true;
    }
    return value == null || INERT.contains(value.getClass());
  }

  private static boolean isThrowableConstructor(MethodInsnNode call) {
    return call.name.equals("<init>")
        && call.owner.startsWith("java/lang/")
        && (call.owner.endsWith("Exception") || call.owner.endsWith("Error"));
  }

  private static Effect byArguments(String descriptor) {
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      if (argument.getSort() >= Type.ARRAY && !VALUE_CLASSES.contains(argument.getInternalName())) {
        return Effect.NONE_IF_INERT;
      }
    }
    return Effect.NONE;
  }

  /** A buffer of characters is none, since it may show the program's own {@code CharSequence}. */
  static boolean isBufferOfNumbers(String owner) {
    return owner.startsWith("java/nio/")
        && owner.endsWith("Buffer")
        && !owner.endsWith("CharBuffer");
  }

  private static boolean readsOneNumber(MethodInsnNode call) {
    boolean holdsData =
        call.owner.equals("java/lang/foreign/MemorySegment") || isBufferOfNumbers(call.owner);
    int result = Type.getReturnType(call.desc).getSort();
    return holdsData
        && call.name.startsWith("get")
        && result >= Type.BOOLEAN
        && result <= Type.DOUBLE;
  }
}
