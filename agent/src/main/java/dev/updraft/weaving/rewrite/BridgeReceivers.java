package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.ReadOnlyViews;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes the code in the {@link Bridge} that keeps the receiver of a call from escaping. The JIT
 * knows the class of an object that it could remove, and so drops the path that passes one on.
 */
final class BridgeReceivers {
  private static final String CLASS = "Ljava/lang/Class;";
  private static final String VIEW = "view";

  private BridgeReceivers() {}

  /** Declares a constant for each class of {@link ReadOnlyViews}, which no code may name. */
  static void declareViews(ClassWriter writer) {
    MethodVisitor code = writer.visitMethod(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
    for (int i = 0; i < ReadOnlyViews.CLASSES.size(); i++) {
      int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;
      writer.visitField(access, VIEW + i, CLASS, null, null);
      code.visitLdcInsn(ReadOnlyViews.CLASSES.get(i));
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          "java/lang/Class",
          "forName",
          "(Ljava/lang/String;)" + CLASS,
          false);
      code.visitFieldInsn(Opcodes.PUTSTATIC, Bridge.FRONT, VIEW + i, CLASS);
    }
    Bridge.finish(code, "()V");
  }

  /**
   * In {@code callProgram}, calls the hook with the receiver's class, or with a view itself, and
   * returns. The code goes on only for null.
   */
  static void replaceByClass(MethodVisitor code, String descriptor) {
    Label absent = new Label();
    Label asItIs = new Label();
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitJumpInsn(Opcodes.IFNULL, absent);
    for (int i = 0; i < ReadOnlyViews.CLASSES.size(); i++) {
      pushClass(code);
      code.visitFieldInsn(Opcodes.GETSTATIC, Bridge.FRONT, VIEW + i, CLASS);
      code.visitJumpInsn(Opcodes.IF_ACMPEQ, asItIs);
    }
    pushClass(code);
    call(code, descriptor);
    code.visitLabel(asItIs);
    code.visitVarInsn(Opcodes.ALOAD, 0);
    call(code, descriptor);
    code.visitLabel(absent);
    code.visitInsn(Opcodes.ACONST_NULL);
    code.visitVarInsn(Opcodes.ASTORE, 0);
  }

  private static void pushClass(MethodVisitor code) {
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitMethodInsn(
        Opcodes.INVOKEVIRTUAL, "java/lang/Object", "getClass", "()" + CLASS, false);
  }

  private static void call(MethodVisitor code, String descriptor) {
    code.visitVarInsn(Opcodes.ALOAD, 1);
    code.visitVarInsn(Opcodes.ILOAD, 2);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, Bridge.FRONT, "callProgramInContext", descriptor, false);
    code.visitInsn(Opcodes.RETURN);
  }
}
