package dev.updraft.weaving.hooks;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The parameters of a JDK method that copies between an array and a buffer or a segment. Each is
 * given by its position among the arguments, or is {@link #ABSENT}.
 *
 * @param fillsArray whether the array is the target
 * @param segment absent if the method is a buffer's, and so copies from or to its receiver
 * @param index the buffer's first element; absent if that is its position, and for a segment
 * @param from the array's first element; absent, like {@code count}, if all of it is copied
 */
public record BufferCopy(
    boolean fillsArray, int segment, int index, int array, int from, int count) {
  public static final int ABSENT = -1;

  private static final String SEGMENT = "java/lang/foreign/MemorySegment";
  private static final String IN_SEGMENT = "L" + SEGMENT + ";Ljava/lang/foreign/ValueLayout;J";
  private static final String IN_ARRAY = "Ljava/lang/Object;I";

  /** Returns null if the call is no such copy. */
  public static @Nullable BufferCopy of(MethodInsnNode call) {
    if (call.owner.equals(SEGMENT) && call.name.equals("copy")) {
      if (call.desc.equals("(" + IN_SEGMENT + IN_ARRAY + "I)V")) {
        return new BufferCopy(true, 0, ABSENT, 3, 4, 5);
      }
      return call.desc.equals("(" + IN_ARRAY + IN_SEGMENT + "I)V")
          ? new BufferCopy(false, 2, ABSENT, 0, 1, 5)
          : null;
    }
    boolean gets = call.name.equals("get");
    if (!(gets || call.name.equals("put")) || !JdkCalls.isBufferOfNumbers(call.owner)) {
      return null;
    }
    Type[] types = Type.getArgumentTypes(call.desc);
    for (int array = 0; array < types.length; array++) {
      if (types[array].getSort() == Type.ARRAY) {
        int index = array == 0 ? ABSENT : 0;
        return array == types.length - 1
            ? new BufferCopy(gets, ABSENT, index, array, ABSENT, ABSENT)
            : new BufferCopy(gets, ABSENT, index, array, array + 1, array + 2);
      }
    }
    return null;
  }

  boolean takesIndex() {
    return index != ABSENT;
  }

  boolean takesRange() {
    return count != ABSENT;
  }
}
