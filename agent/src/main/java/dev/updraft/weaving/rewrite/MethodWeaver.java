package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.Role;
import java.util.BitSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Weaves one method: its entry, its guards, its loops and its ways out. */
final class MethodWeaver {
  /** The most operands that woven code adds to the stack. */
  private static final int EXTRA_STACK = 12;

  private final MethodBody body;
  private final Role role;
  private final WeavingLevel level;
  private final GatedLoops loops;
  private final NamedVariables variables;

  /**
   * With {@code skipsTinyLoops}, a loop of a few iterations gets no gate. Nor do the loops whose
   * indices are {@code omitted}.
   */
  MethodWeaver(
      MethodBody body, Role role, WeavingLevel level, boolean skipsTinyLoops, BitSet omitted) {
    this.body = body;
    this.role = role;
    this.level = level;
    this.loops = new GatedLoops(body, level, skipsTinyLoops, omitted);
    this.variables = new NamedVariables(body, role);
    body.useLoops(loops);
  }

  GatedLoops loops() {
    return loops;
  }

  /**
   * Weaves the method. Its code names it by {@code id}, and its loops' thresholds start at the slot
   * {@code firstThreshold}.
   */
  void weave(int id, int firstThreshold, boolean verifies, MarkedCalls marked) {
    MethodNode method = body.method;
    for (AbstractInsnNode node : body.original) {
      if (node instanceof FrameNode frame) {
        body.frames.extend(frame);
      }
    }
    AccessGuards guards = new AccessGuards(body, marked, level);
    for (Block block : body.flow.order()) {
      if (level.followsCalls()) {
        guards.guard(block);
      }
      int opcode = block.last().getOpcode();
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        leave(block.last());
      }
    }
    variables.watchStores();
    LabelNode covered = new LabelNode();
    Snippet entry = enter(id, covered);
    new BlockLayout(body, loops).write(id, firstThreshold, verifies);
    method.instructions.insert(entry.code);
    catchAll(covered);
    body.frames.compress(method.instructions);
    method.maxStack += EXTRA_STACK;
    // An interpreted frame holds every local, so unused locals would reduce the depth that a
    // recursive method can reach.
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof VarInsnNode local) {
        boolean wide = local.getOpcode() == Opcodes.LSTORE || local.getOpcode() == Opcodes.DSTORE;
        method.maxLocals = Math.max(method.maxLocals, local.var + (wide ? 2 : 1));
      }
    }
  }

  /**
   * Returns the method's first instructions. From {@code covered} on, a handler may cover the code.
   */
  private Snippet enter(int id, LabelNode covered) {
    Snippet code = body.snippet(0);
    for (int nesting = 0; nesting <= loops.deepest(); nesting++) {
      code.op(Opcodes.ACONST_NULL).store(Snippet.OBJECT, body.contextSlot + nesting);
    }
    // This branch is in the method itself and so has its own profile. Where it is never taken, the
    // JIT drops the guards.
    LabelNode noRegion = new LabelNode();
    code.number(id).call("expects").jump(Opcodes.IFEQ, noRegion);
    code.number(id).call("enter").store(Snippet.OBJECT, body.contextSlot);
    code.target(noRegion, body.frames.atEntry()).op(Opcodes.NOP);
    variables.passParameters(code);
    Snippet begin = body.superCall == null ? code : body.snippet(0);
    variables.passReceiver(begin.add(covered));
    if (!level.guardsData() || !role.data().isEmpty()) {
      begin.context().call("begin");
    }
    if (body.superCall != null) {
      body.after(body.superCall, begin);
    }
    return code;
  }

  private void leave(AbstractInsnNode exit) {
    Snippet code = body.snippet(0);
    if (exit.getOpcode() == Opcodes.ARETURN) {
      variables.passResult(code);
      if (Bytecodes.mayBeArrayOfNumbers(Type.getReturnType(body.method.desc))) {
        code.op(Opcodes.DUP).call("result", body.pointAt(exit));
      }
    }
    body.before(exit, code.call("leave", body.pointAt(exit)));
  }

  private void catchAll(LabelNode from) {
    LabelNode handler = new LabelNode();
    Snippet code = body.snippet(0).target(handler, body.frames.inHandler());
    body.method.instructions.add(code.context().call("abandon").op(Opcodes.ATHROW).code);
    body.method.tryCatchBlocks.add(new TryCatchBlockNode(from, handler, handler, null));
  }
}
