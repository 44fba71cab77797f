package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Tells for one call of {@code ThreadLocal.get} whether it runs none of the program's code, as it
 * does when it has to make the first value. Numeric libraries keep their random generators there.
 */
final class ThreadLocals {
  private static volatile @Nullable Lookups lookups;

  /** The last variable whose class was found not to override {@code get}. */
  private WeakReference<@Nullable Object> plain = new WeakReference<>(null);

  private record Lookups(MethodHandle map, MethodHandle entry) {}

  boolean onlyLooksUp(Object variable, WeavingEnvironment environment) {
    if (!plain.refersTo(variable)) {
      if (!environment.mayWork() || overridesGet(variable.getClass(), environment.classes)) {
        return false;
      }
      plain = new WeakReference<>(variable);
    }
    try {
      Lookups known = lookups(environment.classes.trustedLookup());
      Object map = (Object) known.map.invokeExact(variable, (Object) Thread.currentThread());
      return map != null && (Object) known.entry.invokeExact(map, variable) != null;
    } catch (Throwable e) {
      // The caller then downloads everything, which is right whatever the call does.
      return false;
    }
  }

  private static boolean overridesGet(Class<?> type, Classes classes) {
    for (Class<?> at = type; !JdkCalls.isJdk(at); at = at.getSuperclass()) {
      if (classes.declaration(at).isEmpty()
          || classes.code(at, "get", "()Ljava/lang/Object;").isPresent()) {
        return true;
      }
    }
    return false;
  }

  private static Lookups lookups(MethodHandles.Lookup trusted) throws ReflectiveOperationException {
    Lookups known = lookups;
    if (known == null) {
      Class<?> map = Class.forName("java.lang.ThreadLocal$ThreadLocalMap");
      Class<?> entry = Class.forName(map.getName() + "$Entry");
      MethodType erased = MethodType.genericMethodType(2);
      known =
          new Lookups(
              trusted
                  .findVirtual(
                      ThreadLocal.class, "getMap", MethodType.methodType(map, Thread.class))
                  .asType(erased),
              trusted
                  .findVirtual(map, "getEntry", MethodType.methodType(entry, ThreadLocal.class))
                  .asType(erased));
      lookups = known;
    }
    return known;
  }
}
