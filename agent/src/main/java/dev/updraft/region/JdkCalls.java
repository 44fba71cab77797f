package dev.updraft.region;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.util.Locale;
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
    /** Nothing. */
    NONE,
    /** Nothing, if its arguments are strings and numbers. */
    NONE_IF_INERT,
    /** The same, if its receiver also is a standard stream. */
    PRINTS,
    /** The same, if its receiver also is one of the JDK's own generators. */
    DRAWS,
    /** It keeps its arguments in a new object and runs nothing. */
    CAPTURES,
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
          "java/lang/System.nanoTime",
          "java/lang/System.currentTimeMillis",
          "java/time/Instant.now()",
          "java/util/Random.<init>",
          "java/util/concurrent/ThreadLocalRandom.current",
          "java/util/Objects.checkIndex",
          "java/util/Objects.checkFromToIndex",
          "java/util/Objects.checkFromIndexSize",
          "java/util/stream/IntStream.range",
          "java/util/stream/IntStream.rangeClosed");
  private static final Set<String> PRINTING =
      Set.of("print", "println", "printf", "format", "flush");
  private static final Set<String> READERS =
      Set.of("toString", "hashCode", "equals", "compare", "mismatch", "binarySearch");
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

  public static boolean isJdk(String internalName) {
    return internalName.startsWith("java/") || internalName.startsWith("[");
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  public static Effect effect(MethodInsnNode call) {
    String member = call.owner + "." + call.name;
    if (HARMLESS.contains(member)
        || HARMLESS.contains(member + call.desc.substring(0, call.desc.indexOf(')') + 1))) {
      return Effect.NONE;
    }
    if (VALUE_CLASSES.contains(call.owner) || isThrowableConstructor(call)) {
      return byArguments(call.desc);
    }
    if (call.owner.equals("java/io/PrintStream") && PRINTING.contains(call.name)) {
      return Effect.PRINTS;
    }
    if ((call.owner.endsWith("Random") && call.name.startsWith("next") && isJdk(call.owner))
        || member.equals("java/util/stream/IntStream.parallel")
        || member.equals("java/util/stream/IntStream.sequential")) {
      return Effect.DRAWS;
    }
    if (member.equals("java/util/Objects.requireNonNull") && !call.desc.contains("Supplier")) {
      return Effect.CAPTURES;
    }
    if (call.owner.equals("java/util/Arrays") && !call.desc.contains("[L")) {
      if (READERS.contains(call.name)) {
        return Effect.READS_ARGUMENTS;
      }
      return call.name.equals("sort") ? Effect.WRITES_ARGUMENTS : Effect.UNKNOWN;
    }
    return Effect.UNKNOWN;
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

  static boolean isOwnGenerator(@Nullable Object receiver) {
    return receiver != null
        && (receiver.getClass() == Random.class
            || receiver.getClass() == SplittableRandom.class
            || receiver.getClass() == ThreadLocalRandom.class
            || receiver.getClass().getName().equals("java.util.stream.IntPipeline$Head"));
  }

  /** Whether only the JDK's code lies between a stream and standard output or standard error. */
  static boolean isStandardStream(@Nullable Object receiver, MethodHandles.Lookup trusted) {
    Object stream = receiver instanceof PrintStream ? receiver : null;
    try {
      while (stream instanceof FilterOutputStream filter && isJdk(filter.getClass())) {
        stream =
            trusted.findVarHandle(FilterOutputStream.class, "out", OutputStream.class).get(filter);
      }
      return stream instanceof FileOutputStream file
          && isJdk(file.getClass())
          && (file.getFD() == FileDescriptor.out || file.getFD() == FileDescriptor.err);
    } catch (ReflectiveOperationException | IOException e) {
      return false;
    }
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
}
