package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.weaving.hooks.BarrierPoint;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.JdkCalls;
import dev.updraft.weaving.hooks.LoopPoint;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Puts a guard on each instruction that could see a stale element or pass an array on.
 *
 * <p>A guard has no branch, and leaves an array or a receiver where it is on the stack, because the
 * message of a NullPointerException tells where that operand came from.
 */
final class AccessGuards {
  private final MethodBody body;
  private final CallGuards calls;
  private final boolean guardsData;

  /** Without {@code guardsData}, only the calls that may lead to a loop get a guard. */
  AccessGuards(MethodBody body, MarkedCalls marked, boolean guardsData) {
    this.body = body;
    this.calls = new CallGuards(body, marked, guardsData);
    this.guardsData = guardsData;
  }

  void guard(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call) {
      calls.guard(call);
    } else if (instruction instanceof InvokeDynamicInsnNode dynamic) {
      Type made = Type.getReturnType(dynamic.desc);
      // Making a lambda initialises its interface if that has default methods.
      if (guardsData && JdkCalls.makesLambda(dynamic) && !JdkCalls.isJdk(made.getInternalName())) {
        barrier(
            dynamic,
            new BarrierPoint(body.site(dynamic), Opcodes.NEW, made.getInternalName(), "", ""));
      }
      calls.guard(dynamic);
    } else if (guardsData) {
      guardData(instruction);
    }
  }

  private void guardData(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (Bytecodes.readsNumber(opcode)) {
      body.before(
          instruction,
          body.snippet(instruction).op(Opcodes.DUP2).call("read", body.pointAt(instruction)));
    } else if (Bytecodes.writesNumber(opcode)) {
      write(instruction);
    } else if (instruction instanceof FieldInsnNode access) {
      field(access);
    } else if (opcode == Opcodes.AASTORE) {
      storeElement(instruction);
    } else if ((opcode == Opcodes.NEWARRAY && SmallArrays.length(instruction) < 0)
        || makesMatrix(instruction)) {
      body.after(
          instruction, body.snippet(instruction).op(Opcodes.DUP).context().call("allocated"));
    } else if (opcode == Opcodes.NEW) {
      String type = ((TypeInsnNode) instruction).desc;
      if (!JdkCalls.isJdk(type) && !type.equals(body.owner.name)) {
        barrier(instruction, new BarrierPoint(body.site(instruction), opcode, type, "", ""));
      }
    } else if (opcode == Opcodes.MONITORENTER
        || opcode == Opcodes.MONITOREXIT
        || (instruction instanceof LdcInsnNode load && load.cst instanceof ConstantDynamic)) {
      barrier(instruction, new BarrierPoint(body.site(instruction), opcode, "", "", ""));
    }
  }

  private void write(AbstractInsnNode store) {
    Type value =
        switch (store.getOpcode()) {
          case Opcodes.LASTORE -> Type.LONG_TYPE;
          case Opcodes.FASTORE -> Type.FLOAT_TYPE;
          case Opcodes.DASTORE -> Type.DOUBLE_TYPE;
          default -> Type.INT_TYPE;
        };
    int spill = body.spillSlot();
    body.before(
        store,
        body.snippet(store)
            .store(value, spill)
            .op(Opcodes.DUP2)
            .call("write", body.pointAt(store))
            .load(value, spill));
  }

  private void field(FieldInsnNode access) {
    int opcode = access.getOpcode();
    BarrierPoint point =
        new BarrierPoint(body.site(access), opcode, access.owner, access.name, access.desc);
    if ((opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)
        && Bytecodes.mayBeArrayOfNumbers(Type.getType(access.desc))) {
      guardEscape(access, body.snippet(access).op(Opcodes.DUP).call("storeField", body.add(point)));
    }
    FieldNode own = body.ownField(access);
    if (own == null
        ? !access.owner.equals("java/lang/System")
        : (own.access & Opcodes.ACC_VOLATILE) != 0) {
      barrier(access, point);
    }
  }

  private void storeElement(AbstractInsnNode store) {
    Type object = Type.getType(Object.class);
    int spill = body.spillSlot();
    Snippet guard = body.snippet(store).store(object, spill).op(Opcodes.DUP2).load(object, spill);
    guardEscape(store, guard.call("storeElement", body.pointAt(store)).load(object, spill));
  }

  private void guardEscape(AbstractInsnNode instruction, Snippet guard) {
    body.before(instruction, guard);
    LoopPoint loop = body.enclosingLoop(instruction);
    if (loop != null) {
      loop.markMayEscape();
    }
  }

  private void barrier(AbstractInsnNode instruction, BarrierPoint point) {
    Block block = body.flow.blockOf(instruction);
    boolean retried =
        instruction.getOpcode() == Opcodes.MONITOREXIT && block.handlers().contains(block);
    body.before(
        instruction,
        body.snippet(instruction).call(retried ? "unwind" : "barrier", body.add(point)));
    LoopPoint loop = body.enclosingLoop(instruction);
    if (loop != null) {
      loop.add(point);
    }
  }

  private static boolean makesMatrix(AbstractInsnNode instruction) {
    return instruction instanceof MultiANewArrayInsnNode make
        && make.dims == 2
        && make.desc.length() == "[[D".length();
  }
}
