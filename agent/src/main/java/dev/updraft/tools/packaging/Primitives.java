package dev.updraft.tools.packaging;

import java.lang.invoke.MethodType;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** The conversions between primitive types and their boxes that a method reference may need. */
final class Primitives {
  private static final Type[] ALL = Type.getArgumentTypes("(ZBCSIJFD)V");

  private Primitives() {}

  static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  static Type box(Type primitive) {
    MethodType method = MethodType.fromMethodDescriptorString("()" + primitive, null);
    return Type.getType(method.wrap().returnType());
  }

  /** Converts the value on top of the stack, by the rules of {@code LambdaMetafactory}. */
  static void convert(GeneratorAdapter code, Type from, Type to) {
    if (from.equals(to)) {
      return;
    }
    if (to.getSort() == Type.VOID) {
      if (from.getSize() == 2) {
        code.pop2();
      } else {
        code.pop();
      }
    } else if (isPrimitive(from) && isPrimitive(to)) {
      code.cast(from, to);
    } else if (isPrimitive(from)) {
      code.valueOf(from);
    } else if (isPrimitive(to)) {
      Type unboxed = unboxed(from, to);
      code.unbox(unboxed);
      code.cast(unboxed, to);
    } else {
      code.checkCast(to);
    }
  }

  private static Type unboxed(Type reference, Type otherwise) {
    for (Type primitive : ALL) {
      if (box(primitive).equals(reference)) {
        return primitive;
      }
    }
    return otherwise;
  }
}
