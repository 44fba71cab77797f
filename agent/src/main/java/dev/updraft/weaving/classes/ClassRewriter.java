package dev.updraft.weaving.classes;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The agent's own transformer. It runs after those of all other Java agents. */
public interface ClassRewriter {
  /**
   * Returns the class file that the JVM is to get, or null to keep the given one. If it throws, a
   * retransformation by {@link Classes#retransform} changes nothing, and in all other cases the JVM
   * gets the given class file.
   *
   * @param type the class that is being redefined, or null for a class that is loading
   * @param stored supplies the same bytes in a form that can be kept, which is the same object for
   *     as long as the class keeps this definition
   */
  byte @Nullable [] rewrite(
      ClassLoader loader,
      String internalName,
      @Nullable Class<?> type,
      byte[] bytes,
      Supplier<StoredBytes> stored);
}
