package dev.updraft.tools.packaging;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Replaces the {@code equals} and {@code hashCode} that javac gives a record with plain code for
 * the same results. The JVM would build a tree of method handles for each at its first call.
 */
final class RecordMethods {
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Type OBJECT = Type.getType(Object.class);

  /** The bootstrap method's first two arguments are the class and the components' names. */
  private static final int FIRST_COMPONENT = 2;

  private RecordMethods() {}

  static void expand(ClassNode type) {
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof InvokeDynamicInsnNode call
            && call.bsm.getOwner().equals("java/lang/runtime/ObjectMethods")
            && !call.name.equals("toString")) {
          List<Handle> fields =
              Arrays.stream(call.bsmArgs).skip(FIRST_COMPONENT).map(Handle.class::cast).toList();
          method.instructions.clear();
          method.localVariables = null;
          var code = new GeneratorAdapter(method, method.access, method.name, method.desc);
          if (call.name.equals("equals")) {
            writeEquals(code, Type.getObjectType(type.name), fields);
          } else {
            writeHashCode(code, Type.getObjectType(type.name), fields);
          }
        }
      }
    }
  }

  private static void writeEquals(GeneratorAdapter code, Type owner, List<Handle> fields) {
    Label different = new Label();
    code.loadArg(0);
    code.instanceOf(owner);
    code.ifZCmp(GeneratorAdapter.EQ, different);
    for (Handle field : fields) {
      Type type = Type.getType(field.getDesc());
      code.loadThis();
      code.getField(owner, field.getName(), type);
      code.loadArg(0);
      code.checkCast(owner);
      code.getField(owner, field.getName(), type);
      if (Primitives.isPrimitive(type)) {
        code.invokeStatic(Primitives.box(type), intMethod("compare", type, type));
        code.ifZCmp(GeneratorAdapter.NE, different);
      } else {
        code.invokeStatic(OBJECTS, Method.getMethod("boolean equals(Object, Object)"));
        code.ifZCmp(GeneratorAdapter.EQ, different);
      }
    }
    code.push(true);
    code.returnValue();
    code.mark(different);
    // The adapter passes on only expanded frames, and the class's other frames are compressed.
    code.getDelegate().visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    code.push(false);
    code.returnValue();
  }

  private static void writeHashCode(GeneratorAdapter code, Type owner, List<Handle> fields) {
    code.push(0);
    for (Handle field : fields) {
      Type type = Type.getType(field.getDesc());
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      code.getField(owner, field.getName(), type);
      if (Primitives.isPrimitive(type)) {
        code.invokeStatic(Primitives.box(type), intMethod("hashCode", type));
      } else {
        code.invokeStatic(OBJECTS, intMethod("hashCode", OBJECT));
      }
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  private static Method intMethod(String name, Type... parameters) {
    return new Method(name, Type.INT_TYPE, parameters);
  }
}
