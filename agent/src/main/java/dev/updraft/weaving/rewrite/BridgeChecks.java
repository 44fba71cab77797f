package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.LoopHooks;
import dev.updraft.weaving.hooks.Thresholds;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes the code in the {@link Bridge} that reads {@link Thresholds}, and that the JIT inlines.
 */
final class BridgeChecks {
  static final String ENTER_LOOP = "(JLjava/lang/Object;III)Ljava/lang/Object;";
  static final String SPAN = "(JJ)J";
  static final String IS_ON = "(I)Z";
  static final String IS_PLAIN = "(Ljava/lang/Object;I)Z";
  private static final int SLOT_PARAMETER = 5;

  private BridgeChecks() {}

  /**
   * Writes {@code span(left, right)}: their distance, cut to 62 bits so that it is below any
   * special span.
   */
  static void span(ClassWriter writer) {
    MethodVisitor code = Bridge.inlined(writer, "span", SPAN);
    Bridge.loadArguments(code, SPAN, 0);
    code.visitInsn(Opcodes.LSUB);
    code.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Math", "abs", "(J)J", false);
    code.visitLdcInsn(Long.MAX_VALUE >> 1);
    code.visitInsn(Opcodes.LAND);
    Bridge.finish(code, SPAN);
  }

  /**
   * Writes {@code enterLoop(span, outer, method, loop, slot)}, which calls {@link LoopHooks#open}
   * if the entry is worth it.
   */
  static void enterLoop(ClassWriter writer) {
    MethodVisitor code = Bridge.inlined(writer, "enterLoop", ENTER_LOOP);
    Label idle = new Label();
    Label yes = new Label();
    Label no = new Label();
    jumpUnlessGuarding(code, idle);
    code.visitVarInsn(Opcodes.ALOAD, 2);
    code.visitJumpInsn(Opcodes.IFNULL, idle);
    code.visitVarInsn(Opcodes.ALOAD, 2);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, Bridge.FRONT, "isBusy", "(Ljava/lang/Object;)Z", false);
    code.visitJumpInsn(Opcodes.IFNE, yes);
    code.visitLabel(idle);
    jumpIfOff(code, SLOT_PARAMETER, no);
    code.visitVarInsn(Opcodes.LLOAD, 0);
    pushPageAndIndex(code, SLOT_PARAMETER, Bridge.THRESHOLDS, Bridge.TABLE, "[J");
    Label indexed = new Label();
    code.visitVarInsn(Opcodes.ALOAD, 2);
    code.visitJumpInsn(Opcodes.IFNULL, indexed);
    code.visitLdcInsn(Thresholds.WITH_CONTEXT);
    code.visitInsn(Opcodes.IADD);
    code.visitLabel(indexed);
    code.visitInsn(Opcodes.LALOAD);
    code.visitInsn(Opcodes.LCMP);
    code.visitJumpInsn(Opcodes.IFGE, yes);
    code.visitLabel(no);
    code.visitInsn(Opcodes.ACONST_NULL);
    code.visitInsn(Opcodes.ARETURN);
    code.visitLabel(yes);
    String open = Bridge.descriptorOf("open");
    Bridge.loadArguments(code, open, 0);
    code.visitMethodInsn(Opcodes.INVOKESTATIC, Bridge.FRONT, "open", open, false);
    Bridge.finish(code, ENTER_LOOP);
  }

  /** Writes {@code isOn(slot)}, which reads a loop's switch. */
  static void isOn(ClassWriter writer) {
    MethodVisitor code = Bridge.inlined(writer, "isOn", IS_ON);
    Label off = new Label();
    jumpIfOff(code, 0, off);
    code.visitInsn(Opcodes.ICONST_1);
    code.visitInsn(Opcodes.IRETURN);
    code.visitLabel(off);
    code.visitInsn(Opcodes.ICONST_0);
    Bridge.finish(code, IS_ON);
  }

  /**
   * Writes {@code isPlain(context, slot)}: whether the context is null and the loop's switch is
   * off.
   */
  static void isPlain(ClassWriter writer) {
    MethodVisitor code = Bridge.inlined(writer, "isPlain", IS_PLAIN);
    Label no = new Label();
    Label yes = new Label();
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitJumpInsn(Opcodes.IFNONNULL, no);
    jumpIfOff(code, 1, yes);
    code.visitLabel(no);
    code.visitInsn(Opcodes.ICONST_0);
    code.visitInsn(Opcodes.IRETURN);
    code.visitLabel(yes);
    code.visitInsn(Opcodes.ICONST_1);
    Bridge.finish(code, IS_PLAIN);
  }

  private static void jumpIfOff(MethodVisitor code, int slotLocal, Label target) {
    pushPageAndIndex(code, slotLocal, Bridge.LOOP_SWITCHES, "[" + Bridge.TABLE, Bridge.TABLE);
    code.visitInsn(Opcodes.AALOAD);
    jumpIfSiteIsOff(code, target);
  }

  /** Pushes the page of a table that holds the slot in a local, and the slot's place in it. */
  private static void pushPageAndIndex(
      MethodVisitor code, int slotLocal, String table, String type, String pageType) {
    code.visitFieldInsn(Opcodes.GETSTATIC, Bridge.FRONT, table, type);
    code.visitVarInsn(Opcodes.ILOAD, slotLocal);
    code.visitIntInsn(Opcodes.BIPUSH, Thresholds.PAGE_BITS);
    code.visitInsn(Opcodes.IUSHR);
    code.visitInsn(Opcodes.AALOAD);
    code.visitTypeInsn(Opcodes.CHECKCAST, pageType);
    code.visitVarInsn(Opcodes.ILOAD, slotLocal);
    code.visitLdcInsn((1 << Thresholds.PAGE_BITS) - 1);
    code.visitInsn(Opcodes.IAND);
  }

  /** Reads the switch of {@link Thresholds#enableGuards}, which lies in the first page. */
  static void jumpUnlessGuarding(MethodVisitor code, Label target) {
    pushFromFirstPage(code, Thresholds.GUARDS);
    jumpIfSiteIsOff(code, target);
  }

  /** Pops a call site from the stack, and jumps if that switch is off. */
  private static void jumpIfSiteIsOff(MethodVisitor code, Label target) {
    String site = "java/lang/invoke/MutableCallSite";
    code.visitTypeInsn(Opcodes.CHECKCAST, site);
    code.visitMethodInsn(
        Opcodes.INVOKEVIRTUAL, site, "getTarget", "()Ljava/lang/invoke/MethodHandle;", false);
    pushFromFirstPage(code, 0);
    code.visitJumpInsn(Opcodes.IF_ACMPEQ, target);
  }

  private static void pushFromFirstPage(MethodVisitor code, int slot) {
    code.visitFieldInsn(Opcodes.GETSTATIC, Bridge.FRONT, Bridge.LOOP_SWITCHES, "[" + Bridge.TABLE);
    code.visitInsn(Opcodes.ICONST_0);
    code.visitInsn(Opcodes.AALOAD);
    code.visitIntInsn(Opcodes.BIPUSH, slot);
    code.visitInsn(Opcodes.AALOAD);
  }
}
