package dev.updraft.weaving.classes;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the program's class initialisers as the agent learns that they have finished. Each use of
 * a class happens after its initialiser, whichever thread ran that (JLS 12.4.2), and a use keeps
 * its guard until the agent has asked about the class. So if a region finds the count unchanged, no
 * initialiser can have made stores that the region has missed.
 */
final class Initialisers {
  private final Classes classes;
  private final AtomicLong count = new AtomicLong();

  /** Makes each class count once. A class's value is published only after the count has grown. */
  private final ClassValue<Boolean> counted =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return countOnce(type);
        }
      };

  Initialisers(Classes classes) {
    this.classes = classes;
  }

  long count() {
    return count.get();
  }

  void noteFinished(Class<?> type) {
    counted.get(type);
  }

  private boolean countOnce(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    if (loader == null || loader == ClassLoader.getPlatformClassLoader() || type.isArray()) {
      return false;
    }
    List<Class<?>> supertypes = new ArrayList<>(List.of(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      supertypes.add(type.getSuperclass());
    }
    supertypes.forEach(classes::fullyInitialised);
    if (classes.declaration(type).isEmpty() || classes.code(type, "<clinit>", "()V").isPresent()) {
      count.incrementAndGet();
    }
    return true;
  }
}
