package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Turns into a loop a static method that ends by calling itself, such as
 *
 * <pre>{@code
 * static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
 * }</pre>
 */
final class TailCalls {
  /** A deeper recursion is left to the original loop, since it may overflow the stack there. */
  private static final int DEEPEST = 500;

  private TailCalls() {}

  /** The same flow, if the method has no such call. */
  static MethodFlow removeFrom(MethodFlow flow) {
    MethodNode method = flow.method();
    if (!method.tryCatchBlocks.isEmpty()
        || flow.order().stream()
            .flatMap(block -> block.instructions().stream())
            .noneMatch(node -> isTailCall(flow, node))) {
      return flow;
    }
    MethodNode copy = new MethodNode(method.access, method.name, method.desc, null, null);
    // Copying numbers the labels anew, which must not race.
    synchronized (method) {
      method.accept(copy);
    }
    int depth = copy.maxLocals++;
    LabelNode start = new LabelNode();
    for (AbstractInsnNode node : copy.instructions.toArray()) {
      if (isTailCall(flow, node)) {
        copy.instructions.insert(node, jump(method.desc, depth, start));
        copy.instructions.remove(node);
      }
    }
    copy.instructions.insert(start);
    copy.instructions.insert(new VarInsnNode(Opcodes.ISTORE, depth));
    copy.instructions.insert(new InsnNode(Opcodes.ICONST_0));
    return MethodFlow.of(flow.owner(), copy);
  }

  private static boolean isTailCall(MethodFlow flow, AbstractInsnNode node) {
    if (!(node instanceof MethodInsnNode call)
        || call.getOpcode() != Opcodes.INVOKESTATIC
        || !call.owner.equals(flow.owner())
        || !call.name.equals(flow.method().name)
        || !call.desc.equals(flow.method().desc)) {
      return false;
    }
    AbstractInsnNode next = following(call);
    if (next instanceof JumpInsnNode jump && jump.getOpcode() == Opcodes.GOTO) {
      next = following(jump.label);
    }
    return next.getOpcode() >= Opcodes.IRETURN && next.getOpcode() <= Opcodes.RETURN;
  }

  private static AbstractInsnNode following(AbstractInsnNode node) {
    AbstractInsnNode next = node.getNext();
    return next.getOpcode() < 0 ? following(next) : next;
  }

  /** Takes the arguments from the stack into the parameters, and starts again. */
  private static InsnList jump(String descriptor, int depth, LabelNode start) {
    InsnList code = new InsnList();
    int slot = 0;
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      code.insert(new VarInsnNode(parameter.getOpcode(Opcodes.ISTORE), slot));
      slot += parameter.getSize();
    }
    code.add(new IincInsnNode(depth, 1));
    code.add(new VarInsnNode(Opcodes.ILOAD, depth));
    code.add(new IntInsnNode(Opcodes.SIPUSH, DEEPEST));
    code.add(new JumpInsnNode(Opcodes.IF_ICMPLT, start));
    code.add(new InsnNode(Opcodes.ACONST_NULL));
    code.add(new InsnNode(Opcodes.ATHROW));
    return code;
  }
}
