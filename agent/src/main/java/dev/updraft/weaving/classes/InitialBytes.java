package dev.updraft.weaving.classes;

import org.jspecify.annotations.Nullable;

/**
 * Makes a retransformation start from the bytes of the last redefinition, as the specification
 * requires.
 *
 * <p>Once a transformer has changed a class, HotSpot keeps the bytes from before, and JDK 17 keeps
 * them even after a redefinition. Without this class, weaving would therefore make the next agent
 * that retransforms the class undo a debugger's or another agent's redefinition.
 */
final class InitialBytes {
  /**
   * The state of one class. It needs no lock, because only transformers of the class use it, and
   * the JVM runs those for one thread at a time.
   */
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

  /**
   * Finds out whether the JVM accepted the last redefinition. It must be called before the class is
   * changed again.
   */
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

  /**
   * Tells a retransformation from a redefinition. A transformer's arguments do not, but the
   * innermost native frame on the stack does.
   */
  private static boolean isRetransformation() {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(StackWalker.StackFrame::isNativeMethod).findFirst())
        .filter(frame -> frame.getMethodName().equals("retransformClasses0"))
        .isPresent();
  }
}
