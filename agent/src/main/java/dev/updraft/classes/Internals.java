package dev.updraft.classes;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The few facts about classes that the JDK tells only to itself. */
final class Internals {
  private final MethodHandles.Lookup trusted;
  private final MethodHandle shouldBeInitialized;
  private final MethodHandle findLoadedClass;

  /** Needs {@code java.lang.invoke} to be open to the agent's module. */
  Internals() {
    try {
      Field lookup = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      lookup.setAccessible(true);
      trusted = (MethodHandles.Lookup) lookup.get(null);
      Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
      shouldBeInitialized =
          trusted
              .findVirtual(
                  unsafe, "shouldBeInitialized", MethodType.methodType(boolean.class, Class.class))
              .bindTo(
                  trusted.findStatic(unsafe, "getUnsafe", MethodType.methodType(unsafe)).invoke());
      findLoadedClass =
          trusted.findVirtual(
              ClassLoader.class,
              "findLoadedClass",
              MethodType.methodType(Class.class, String.class));
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The agent has a class loader of its own, so no class of the application is in its module. */
  static void openToAgent(Instrumentation instrumentation) {
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.lang.invoke", Set.of(Internals.class.getModule())),
        Set.of(),
        Map.of());
  }

  MethodHandles.Lookup trusted() {
    return trusted;
  }

  boolean fullyInitialised(Class<?> type) {
    try {
      return !(boolean) shouldBeInitialized.invokeExact(type);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  @Nullable Class<?> loadedBy(ClassLoader loader, String binaryName) {
    try {
      return (Class<?>) findLoadedClass.invokeExact(loader, binaryName);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The owner, the name and the descriptor of each field and method in a constant pool. */
  List<List<String>> memberReferences(Class<?> type) {
    try {
      Class<?> poolType = Class.forName("jdk.internal.reflect.ConstantPool");
      Object pool =
          trusted
              .findVirtual(Class.class, "getConstantPool", MethodType.methodType(poolType))
              .invoke(type);
      int size =
          (int)
              trusted
                  .findVirtual(poolType, "getSize", MethodType.methodType(int.class))
                  .invoke(pool);
      MethodHandle memberAt =
          trusted.findVirtual(
              poolType, "getMemberRefInfoAt", MethodType.methodType(String[].class, int.class));
      List<List<String>> members = new ArrayList<>();
      for (int index = 1; index < size; index++) {
        try {
          members.add(List.of((String[]) memberAt.invoke(pool, index)));
        } catch (IllegalArgumentException anotherKindOfConstant) {
          continue;
        }
      }
      return members;
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static RuntimeException unexpected(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return cause instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(cause);
  }
}
