package dev.updraft.weaving.classes;

import org.jspecify.annotations.Nullable;

/**
 * Has a retransformation start from the bytes of the last redefinition, as it is specified to.
 *
 * <p>Once a transformer has changed a class, HotSpot keeps the bytes from before, and JDK 17 keeps
 * them beyond a redefinition. Weaving a class would thus make the next agent that retransforms it
 * undo a debugger's or another agent's redefinition.
 */
final class InitialBytes {
  /** Only transformers of the class use it, which the JVM runs for one thread at a time. */
  private static final class Redefinitions {
    @Nullable StoredBytes done;
    @Nullable StoredBytes proposed;
    int countBefore;
  }

  private final ClassValue<Redefinitions> redefinitions =
      new ClassValue<>() {
        @Override
        protected Redefinitions computeValue(Class<?> type) {
          return new Redefinitions();
        }
      };

  /** Finds out how the last redefinition ended. Must come before the class is changed again. */
  void settle(Class<?> type) {
    Redefinitions known = redefinitions.get(type);
    if (known.proposed != null && JdkInternals.redefinitions(type) != known.countBefore) {
      known.done = known.proposed;
    }
    known.proposed = null;
  }

  /** Takes the bytes that the JVM has given, and returns those to start from if they differ. */
  byte @Nullable [] of(Class<?> type, byte[] given) {
    Redefinitions known = redefinitions.get(type);
    if (isRetransformation()) {
      return known.done == null ? null : known.done.get();
    }
    known.proposed = new StoredBytes(given);
    known.countBefore = JdkInternals.redefinitions(type);
    return null;
  }

  /** The JVM's call of a transformer does not say, but the innermost caller of the JVM does. */
  private static boolean isRetransformation() {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(StackWalker.StackFrame::isNativeMethod).findFirst())
        .filter(frame -> frame.getMethodName().equals("retransformClasses0"))
        .isPresent();
  }
}
