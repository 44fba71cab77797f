package dev.updraft.weaving.classes;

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
 * Access to the few facts about classes that no public API of the JDK gives. It needs {@code
 * java.lang.invoke} to be open to the agent's module.
 */
final class JdkInternals {
  private static final MethodHandles.Lookup TRUSTED;
  private static final MethodHandle FIND_LOADED_CLASS;

  static {
    try {
      Field lookup = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      lookup.setAccessible(true);
      TRUSTED = (MethodHandles.Lookup) lookup.get(null);
      FIND_LOADED_CLASS = method(ClassLoader.class, "findLoadedClass", Class.class, String.class);
    } catch (ReflectiveOperationException e) {
      throw unexpected(e);
    }
  }

  // Each handle costs a millisecond or two to make, so these are made when first needed. They are
  // not in holder classes, because a StackOverflowError in an initialiser would make such a class
  // unusable for good.
  private static volatile @Nullable MethodHandle shouldBeInitialized;
  private static volatile @Nullable MethodHandle redefinedCount;
  private static volatile @Nullable Pools pools;

  /** The calls of {@code jdk.internal.reflect.ConstantPool}. */
  private record Pools(Class<?> type, MethodHandle ofClass, MethodHandle size) {}

  private JdkInternals() {}

  static MethodHandles.Lookup trusted() {
    return TRUSTED;
  }

  /** The JDK's own {@code Unsafe}. */
  static Object unsafe() {
    try {
      Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
      return TRUSTED.findStatic(type, "getUnsafe", MethodType.methodType(type)).invoke();
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static boolean fullyInitialised(Class<?> type) {
    MethodHandle test = shouldBeInitialized;
    if (test == null) {
      Object unsafe = unsafe();
      test =
          method(unsafe.getClass(), "shouldBeInitialized", boolean.class, Class.class)
              .bindTo(unsafe);
      shouldBeInitialized = test;
    }
    try {
      return !(boolean) test.invokeExact(type);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** Turns the getter of a static field into one that neither starts nor awaits an initialiser. */
  static MethodHandle withoutInitialising(MethodHandle getter) {
    try {
      Class<?> natives = Class.forName("java.lang.invoke.MethodHandleNatives");
      Class<?> name = Class.forName("java.lang.invoke.MemberName");
      Object field = method(MethodHandle.class, "internalMemberName", name).invoke(getter);
      Object base =
          TRUSTED
              .findStatic(natives, "staticFieldBase", MethodType.methodType(Object.class, name))
              .invoke(field);
      Object offset =
          TRUSTED
              .findStatic(natives, "staticFieldOffset", MethodType.methodType(long.class, name))
              .invoke(field);
      Class<?> type = getter.type().erase().returnType();
      String word = type.isPrimitive() ? type.getName() : "reference";
      String read = "get" + Character.toUpperCase(word.charAt(0)) + word.substring(1) + "Volatile";
      Object unsafe = unsafe();
      return MethodHandles.insertArguments(
          method(unsafe.getClass(), read, type, Object.class, long.class), 0, unsafe, base, offset);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static @Nullable Class<?> loadedBy(ClassLoader loader, String binaryName) {
    try {
      return (Class<?>) FIND_LOADED_CLASS.invokeExact(loader, binaryName);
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
      MethodHandle count = redefinedCount;
      if (count == null) {
        count = TRUSTED.findGetter(Class.class, "classRedefinedCount", int.class);
        redefinedCount = count;
      }
      while (true) {
        int inherited = parent == null ? 0 : (int) count.invokeExact(parent);
        int all = (int) count.invokeExact(type);
        if (parent == null || inherited == (int) count.invokeExact(parent)) {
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
      return (int) pools().size().invoke(pools().ofClass().invoke(type));
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The owner, the name and the descriptor of each field and method in a constant pool. */
  static List<List<String>> memberReferences(Class<?> type) {
    try {
      Object pool = pools().ofClass().invoke(type);
      int size = (int) pools().size().invoke(pool);
      MethodHandle memberAt =
          method(pools().type(), "getMemberRefInfoAt", String[].class, int.class);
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

  /** The entries of the {@code MethodParameters} attribute, or null if there is none. */
  static Parameter @Nullable [] parameters(Executable executable) {
    try {
      MethodHandle raw = method(Executable.class, "getParameters0", Parameter[].class);
      return (Parameter[]) raw.invokeExact(executable);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /** The name as the class file has it, or null. */
  static @Nullable String nameOf(Parameter parameter) {
    try {
      MethodHandle raw = method(Parameter.class, "getRealName", String.class);
      return (String) raw.invokeExact(parameter);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  static MethodHandle method(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
    try {
      return TRUSTED.findVirtual(owner, name, MethodType.methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw unexpected(e);
    }
  }

  private static Pools pools() throws ClassNotFoundException {
    Pools known = pools;
    if (known == null) {
      Class<?> type = Class.forName("jdk.internal.reflect.ConstantPool");
      known =
          new Pools(
              type,
              method(Class.class, "getConstantPool", type),
              method(type, "getSize", int.class));
      pools = known;
    }
    return known;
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
