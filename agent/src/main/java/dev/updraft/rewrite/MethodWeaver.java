package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Kind;
import dev.updraft.region.Instructions;
import dev.updraft.region.Role;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Weaves one method, in place: its entry, its guards, its loops and its ways out. */
final class MethodWeaver {
  /** The most operands that woven code adds to the stack, apart from a repeated expression. */
  private static final int EXTRA_STACK = 12;

  private final Body body;
  private final Role role;
  private final Loops loops;
  private final NamedVariables variables;

  MethodWeaver(Body body, Role role) throws CannotWeave {
    this.body = body;
    this.role = role;
    this.loops = new Loops(body);
    this.variables = new NamedVariables(body, role);
  }

  /** The sites of the loops that get no gate. */
  List<String> loopsWithoutGate() {
    List<String> sites = new ArrayList<>();
    for (NaturalLoop loop : body.flow.loops()) {
      if (!loops.hasGate(loop)) {
        sites.add(body.point(loop).site());
      }
    }
    return sites;
  }

  void weave(int id, Depth depth, boolean verifies, MarkedCalls marked) {
    MethodNode method = body.method;
    PlainVersion plain = depth == Depth.ALL_COPIES ? new PlainVersion(body) : null;
    method.maxStack += EXTRA_STACK;
    method.maxLocals = body.contextSlot + 3;
    for (AbstractInsnNode node : body.original) {
      if (node instanceof FrameNode frame) {
        body.frames.extend(frame);
      }
    }
    loops.prepare(depth, verifies);
    Guards guards = new Guards(body, marked);
    for (Block block : body.flow.order()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        int opcode = instruction.getOpcode();
        if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
          leave(instruction);
        } else if (depth != Depth.GATES_ONLY) {
          guards.guard(instruction);
        }
      }
    }
    variables.watchStores();
    InsnList copies = loops.finish();
    LabelNode covered = enter(id, depth, plain);
    method.instructions.add(copies);
    catchAll(covered);
    if (plain != null) {
      loops.addAlarms(plain, id);
      plain.append();
    }
  }

  /** Returns the label from which a handler may cover the code. */
  private LabelNode enter(int id, Depth depth, @Nullable PlainVersion plain) {
    Type object = Snippet.typeOf(Kind.REF);
    Snippet code = body.snippet();
    // With the branch in this method's own profile, the JIT drops the version that never runs.
    LabelNode alone = plain == null ? new LabelNode() : plain.start;
    code.op(Opcodes.ACONST_NULL).store(object, body.contextSlot);
    code.number(id).call("expects").jump(Opcodes.IFEQ, alone);
    code.number(id).call("enter").store(object, body.contextSlot);
    if (plain == null) {
      code.target(alone, body.frames.atEntry()).op(Opcodes.NOP);
    } else {
      code.context().jump(Opcodes.IFNULL, alone);
    }
    variables.passParameters(code);
    LabelNode covered = new LabelNode();
    Snippet begin = body.superCall == null ? code : body.snippet();
    variables.passReceiver(begin.add(covered));
    if (depth == Depth.GATES_ONLY || !role.data().isEmpty()) {
      begin.context().call("begin");
    }
    if (body.superCall != null) {
      body.after(body.superCall, begin);
    }
    body.method.instructions.insert(code.code);
    return covered;
  }

  private void leave(AbstractInsnNode exit) {
    Snippet code = body.snippet();
    if (exit.getOpcode() == Opcodes.ARETURN) {
      variables.passResult(code);
      if (Instructions.mayBeArrayOfNumbers(Type.getReturnType(body.method.desc))) {
        code.op(Opcodes.DUP).call("result", body.pointAt(exit));
      }
    }
    body.before(exit, code.call("leave", body.pointAt(exit)));
  }

  private void catchAll(LabelNode from) {
    LabelNode handler = new LabelNode();
    Snippet code = body.snippet().target(handler, body.frames.inHandler());
    body.method.instructions.add(code.context().call("abandon").op(Opcodes.ATHROW).code);
    body.method.tryCatchBlocks.add(new TryCatchBlockNode(from, handler, handler, null));
  }
}
