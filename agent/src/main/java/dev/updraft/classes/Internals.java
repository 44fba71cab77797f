package dev.updraft.classes;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The few facts about classes that the JDK tells only to itself. Needs {@code java.lang.invoke} to
 * be open to the agent's module. Each handle takes its receiver as an {@code Object}.
 */
final class Internals {
  private static final MethodHandles.Lookup TRUSTED;
  private static final Object UNSAFE;
  private static final Class<?> POOL;
  private static final MethodHandle SHOULD_BE_INITIALIZED;
  private static final MethodHandle FIND_LOADED_CLASS;
  private static final MethodHandle GET_POOL;
  private static final MethodHandle POOL_SIZE;
  private static final MethodHandle REDEFINED_COUNT;

  static {
    try {
      Field lookup = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      lookup.setAccessible(true);
      TRUSTED = (MethodHandles.Lookup) lookup.get(null);
      Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
      UNSAFE = TRUSTED.findStatic(unsafe, "getUnsafe", MethodType.methodType(unsafe)).invoke();
      POOL = Class.forName("jdk.internal.reflect.ConstantPool");
      SHOULD_BE_INITIALIZED = method(unsafe, "shouldBeInitialized", boolean.class, Class.class);
      FIND_LOADED_CLASS = method(ClassLoader.class, "findLoadedClass", Class.class, String.class);
      GET_POOL = method(Class.class, "getConstantPool", POOL);
      POOL_SIZE = method(POOL, "getSize", int.class);
      REDEFINED_COUNT = TRUSTED.findGetter(Class.class, "classRedefinedCount", int.class);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  private Internals() {}

  static MethodHandles.Lookup trusted() {
    return TRUSTED;
  }

  static Object unsafe() {
    return UNSAFE;
  }

  static boolean fullyInitialised(Class<?> type) {
    try {
      return !(boolean) SHOULD_BE_INITIALIZED.invokeExact(UNSAFE, type);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static @Nullable Class<?> loadedBy(ClassLoader loader, String binaryName) {
    try {
      return (Class<?>) FIND_LOADED_CLASS.invokeExact((Object) loader, binaryName);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /**
   * A number that grows by one whenever a class has been redefined, and starts at 0 or below.
   * HotSpot also counts a redefinition in all subclasses, so the superclass's count is taken off.
   */
  static int redefinitions(Class<?> type) {
    Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
    try {
      while (true) {
        int inherited = parent == null ? 0 : (int) REDEFINED_COUNT.invokeExact(parent);
        int all = (int) REDEFINED_COUNT.invokeExact(type);
        if (parent == null || inherited == (int) REDEFINED_COUNT.invokeExact(parent)) {
          return all - inherited;
        }
      }
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The {@code constant_pool_count} of the class as it runs. */
  static int constantCount(Class<?> type) {
    try {
      return (int) POOL_SIZE.invokeExact((Object) GET_POOL.invoke(type));
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The owner, the name and the descriptor of each field and method in a constant pool. */
  static List<List<String>> memberReferences(Class<?> type) {
    try {
      Object pool = GET_POOL.invoke(type);
      int size = (int) POOL_SIZE.invokeExact(pool);
      MethodHandle memberAt = method(POOL, "getMemberRefInfoAt", String[].class, int.class);
      List<List<String>> members = new ArrayList<>();
      for (int index = 1; index < size; index++) {
        try {
          members.add(List.of((String[]) memberAt.invokeExact(pool, index)));
        } catch (IllegalArgumentException anotherKindOfConstant) {
          continue;
        }
      }
      return members;
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The entries of the {@code MethodParameters} attribute, or null if there is none. */
  static Parameter @Nullable [] parameters(Executable executable) {
    try {
      MethodHandle raw = method(Executable.class, "getParameters0", Parameter[].class);
      return (Parameter[]) raw.invokeExact((Object) executable);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The name as the class file has it, or null. */
  static @Nullable String nameOf(Parameter parameter) {
    try {
      MethodHandle raw = method(Parameter.class, "getRealName", String.class);
      return (String) raw.invokeExact((Object) parameter);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static MethodHandle method(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
    try {
      MethodHandle exact =
          TRUSTED.findVirtual(owner, name, MethodType.methodType(result, parameters));
      return exact.asType(exact.type().changeParameterType(0, Object.class));
    } catch (ReflectiveOperationException e) {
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
