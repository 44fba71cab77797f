package dev.updraft.escape;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The JDK's methods that work on the arrays that they are given and keep no reference to them. Both
 * escape analyses use this list: {@link PrivateFields} for its advice, and the guards that decide
 * as the program runs. Methods on arrays of objects are left out, because they call the objects.
 */
public enum JdkArrayMethod {
  ARRAYCOPY,
  FILL,
  FILL_RANGE,
  CLONE,
  COPY_OF,
  COPY_OF_RANGE,
  SORT,
  /** A method that only reads, such as {@code Arrays.hashCode}. */
  QUERY;

  /** Null if the call is to none of them. */
  public static @Nullable JdkArrayMethod of(MethodInsnNode call) {
    if (call.owner.equals("java/lang/System")) {
      return call.name.equals("arraycopy") ? ARRAYCOPY : null;
    }
    if (call.owner.length() == 2 && call.owner.charAt(0) == '[') {
      return call.name.equals("clone") ? CLONE : null;
    }
    if (!call.owner.equals("java/util/Arrays") || call.desc.contains("[L")) {
      return null;
    }
    return switch (call.name) {
      case "fill" -> Type.getArgumentCount(call.desc) == 2 ? FILL : FILL_RANGE;
      case "copyOf" -> COPY_OF;
      case "copyOfRange" -> COPY_OF_RANGE;
      case "sort" -> SORT;
      case "toString", "hashCode", "equals", "compare", "mismatch", "binarySearch" -> QUERY;
      default -> null;
    };
  }

  /** Whether the result is a new array. */
  public boolean allocates() {
    return this == CLONE || this == COPY_OF || this == COPY_OF_RANGE;
  }
}
