package dev.updraft.weaving.rewrite;

import dev.updraft.ir.Kind;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A few instructions that are being written for a woven method. */
final class Snippet {
  static final Type OBJECT = Type.getType(Object.class);

  final InsnList code = new InsnList();

  private final int contextSlot;

  Snippet(int contextSlot) {
    this.contextSlot = contextSlot;
  }

  static Type typeOf(Kind kind) {
    return switch (kind) {
      case BOOL, INT -> Type.INT_TYPE;
      case LONG -> Type.LONG_TYPE;
      case FLOAT -> Type.FLOAT_TYPE;
      case DOUBLE -> Type.DOUBLE_TYPE;
      case REF -> OBJECT;
    };
  }

  Snippet add(AbstractInsnNode instruction) {
    code.add(instruction);
    return this;
  }

  Snippet op(int opcode) {
    return add(new InsnNode(opcode));
  }

  Snippet jump(int opcode, LabelNode target) {
    return add(new JumpInsnNode(opcode, target));
  }

  /** A jump target. An instruction must follow, since one offset has one frame at most. */
  Snippet target(LabelNode label, @Nullable FrameNode frame) {
    add(label);
    return frame == null ? this : add(frame);
  }

  Snippet load(Type type, int slot) {
    return add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot));
  }

  Snippet store(Type type, int slot) {
    return add(new VarInsnNode(type.getOpcode(Opcodes.ISTORE), slot));
  }

  Snippet number(int value) {
    if (value >= -1 && value <= 5) {
      return op(Opcodes.ICONST_0 + value);
    }
    if (value == (short) value) {
      return add(new IntInsnNode(value == (byte) value ? Opcodes.BIPUSH : Opcodes.SIPUSH, value));
    }
    return add(new LdcInsnNode(value));
  }

  Snippet call(String hook) {
    return add(Bridge.call(hook));
  }

  Snippet context() {
    return add(new VarInsnNode(Opcodes.ALOAD, contextSlot));
  }

  /** Calls a hook whose last two parameters are the context and a point. */
  Snippet call(String hook, int point) {
    return context().number(point).call(hook);
  }

  /** Turns the number on the stack into its bits. */
  Snippet toBits(Type type) {
    return switch (type.getSort()) {
      case Type.LONG -> this;
      case Type.DOUBLE -> convert("java/lang/Double", "doubleToRawLongBits", "(D)J");
      case Type.FLOAT -> convert("java/lang/Float", "floatToRawIntBits", "(F)I").op(Opcodes.I2L);
      default -> op(Opcodes.I2L);
    };
  }

  Snippet fromBits(Type type) {
    return switch (type.getSort()) {
      case Type.LONG -> this;
      case Type.DOUBLE -> convert("java/lang/Double", "longBitsToDouble", "(J)D");
      case Type.FLOAT -> op(Opcodes.L2I).convert("java/lang/Float", "intBitsToFloat", "(I)F");
      default -> op(Opcodes.L2I);
    };
  }

  Snippet convert(String owner, String name, String descriptor) {
    return add(new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor, false));
  }
}
