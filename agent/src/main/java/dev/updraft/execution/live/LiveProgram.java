package dev.updraft.execution.live;

import dev.updraft.residency.NativeMemory;
import dev.updraft.weaving.classes.Classes;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** The classes and matrices of the program, for all its loops. */
public final class LiveProgram {
  final Classes classes;
  final RowSnapshotCache rows = new RowSnapshotCache();
  final StrictDefinitions definitions = new StrictDefinitions(this);

  public LiveProgram(Classes classes) {
    this.classes = classes;
  }

  NativeMemory nativeMemory() {
    return NativeMemory.shared(classes.trustedLookup());
  }

  /** Changes when code that was analysed is redefined. */
  public long generation() {
    return classes.generation();
  }

  /** See {@link Classes#initialisersSeen}. */
  public long initialisersSeen() {
    return classes.initialisersSeen();
  }

  /** The classes whose initialisers are on this thread's stack. */
  static Set<Class<?>> classesBeingInitialised() {
    Set<Class<?>> found = new HashSet<>();
    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .forEach(
            frame -> {
              if (frame.getMethodName().equals("<clinit>")) {
                found.add(frame.getDeclaringClass());
              }
            });
    return found;
  }

  /** Whether this thread could use a class without any initialiser starting. */
  boolean isReady(Class<?> type) {
    if (classes.fullyInitialised(type)) {
      return true;
    }
    if (type.getClassLoader() == null && isPlainJdk(type)) {
      // These initialisers touch nothing that the program can see.
      try {
        classes.trustedLookup().ensureInitialized(type);
        return true;
      } catch (IllegalAccessException e) {
        return false;
      }
    }
    // The last test walks the stack, which takes microseconds.
    return needsNoInitialiser(type) || classes.initialised(type);
  }

  private boolean needsNoInitialiser(Class<?> type) {
    return classes.code(type, "<clinit>", "()V").isEmpty()
        && classes.declaration(type).isPresent()
        && (type.getSuperclass() == null || isReady(type.getSuperclass()))
        && Arrays.stream(type.getInterfaces()).allMatch(this::isReady);
  }

  private static boolean isPlainJdk(Class<?> type) {
    return Number.class.isAssignableFrom(type)
        || List.<Class<?>>of(
                Math.class,
                StrictMath.class,
                Objects.class,
                Character.class,
                Optional.class,
                OptionalInt.class,
                OptionalLong.class,
                OptionalDouble.class)
            .contains(type)
        || type.getName().equals("jdk.internal.util.Preconditions")
        || type.getNestHost().getName().equals("java.lang.FdLibm");
  }
}
