package dev.updraft.weaving.hooks;

import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;

/** Facts about bytecode on which the guards and the summaries of callees must agree. */
public final class Bytecodes {
  private static final Set<String> ARRAY_SUPERTYPES =
      Set.of("java/lang/Object", "java/lang/Cloneable", "java/io/Serializable");

  private Bytecodes() {}

  public static boolean readsNumber(int opcode) {
    return opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD && opcode != Opcodes.AALOAD;
  }

  public static boolean writesNumber(int opcode) {
    return opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE && opcode != Opcodes.AASTORE;
  }

  /** Whether a jump leads to earlier code, and so may close a loop. */
  public static boolean jumpsBack(InsnList code, JumpInsnNode jump) {
    return code.indexOf(jump.label) < code.indexOf(jump);
  }

  public static boolean isArrayOfNumbers(Type type) {
    return type.getSort() == Type.ARRAY && type.getElementType().getSort() != Type.OBJECT;
  }

  /** Whether a value of a declared type may be an array of numbers, or of rows of them. */
  public static boolean mayBeArrayOfNumbers(Type type) {
    Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    return isArrayOfNumbers(type)
        || (element.getSort() == Type.OBJECT
            && ARRAY_SUPERTYPES.contains(element.getInternalName()));
  }

  /**
   * Whether a class has a final instance field of reference type. The end of its constructor then
   * publishes the objects that the field leads to.
   */
  public static boolean hasFinalField(ClassNode type) {
    for (FieldNode field : type.fields) {
      if ((field.access & (Opcodes.ACC_FINAL | Opcodes.ACC_STATIC)) == Opcodes.ACC_FINAL
          && field.desc.length() > 1) {
        return true;
      }
    }
    return false;
  }
}
