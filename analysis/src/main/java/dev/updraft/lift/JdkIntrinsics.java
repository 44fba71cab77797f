package dev.updraft.lift;

import java.util.Map;

/**
 * The registry of the JDK's classes whose methods are lifted by their meaning, because their code
 * ends in raw memory, in atomic steps or in the JIT's vector instructions. A method that is a
 * single operator is in {@link dev.updraft.ir.Intrinsics} instead.
 */
final class JdkIntrinsics {
  /** Lifts the methods of some classes. */
  @FunctionalInterface
  interface Family {
    /** Pushes the result, or returns false if the method's code is to be inlined. */
    boolean lift(IntrinsicCall call);
  }

  /** The families, by the start of the name of the class that a call names. */
  private static final Map<String, Family> FAMILIES =
      Map.of(
          "java/nio/",
          BufferAccesses::lift,
          "java/lang/foreign/MemorySegment",
          SegmentCalls::lift,
          AtomicCalls.PACKAGE,
          AtomicCalls::lift,
          "sun/misc/Unsafe",
          UnsafeCalls::lift,
          "jdk/incubator/vector/",
          VectorCalls::lift);

  private JdkIntrinsics() {}

  /** Lifts a call whose arguments have been popped, or says that its code is to be inlined. */
  static boolean lift(IntrinsicCall call) {
    for (Map.Entry<String, Family> family : FAMILIES.entrySet()) {
      if (call.owner().startsWith(family.getKey()) && family.getValue().lift(call)) {
        call.builder().world.requireUnaltered(call.from(), call.owner());
        return true;
      }
    }
    return false;
  }
}
