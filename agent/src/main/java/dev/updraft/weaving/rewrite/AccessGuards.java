package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.weaving.hooks.BarrierPoint;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.JdkCalls;
import dev.updraft.weaving.hooks.LoopPoint;
import java.util.HashMap;
import java.util.Map;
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
  private final WeavingLevel level;
  private final boolean guardsData;
  private final Stretches stretches;

  /** By the class that they name, the guards on reads of instance fields in the current stretch. */
  private final Map<String, BarrierPoint> fieldBarriers = new HashMap<>();

  /** At a level that guards no data, only the calls that may lead to a loop get a guard. */
  AccessGuards(MethodBody body, MarkedCalls marked, WeavingLevel level) {
    this.body = body;
    this.level = level;
    this.guardsData = level.guardsData();
    this.calls = new CallGuards(body, marked, guardsData);
    this.stretches = new Stretches(body.method);
  }

  void guard(Block block) {
    // A loop that is written only as it was has one guard at its header. That guard finds the
    // arrays itself, but must be told of all else that the loop does.
    boolean keepsGuards = body.hasGuardedVersion(block);
    if (keepsGuards && level == WeavingLevel.COARSE_GUARDS) {
      stretches.share(block);
    }
    fieldBarriers.clear();
    for (AbstractInsnNode instruction : block.instructions()) {
      int opcode = instruction.getOpcode();
      if (!Bytecodes.readsNumber(opcode) && !Bytecodes.writesNumber(opcode)) {
        guard(instruction);
      } else if (guardsData && keepsGuards) {
        element(instruction);
      }
      if (Stretches.ends(instruction)) {
        fieldBarriers.clear();
      }
    }
  }

  private void guard(AbstractInsnNode instruction) {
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
    if (instruction instanceof FieldInsnNode access) {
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

  private void element(AbstractInsnNode access) {
    boolean writes = Bytecodes.writesNumber(access.getOpcode());
    String hook =
        switch (stretches.guardOf(access)) {
          case ELEMENT -> writes ? "write" : "read";
          case ARRAY_FOR_READS -> "readArray";
          case ARRAY_FOR_WRITES -> "writeArray";
          case NONE -> null;
        };
    if (hook != null && writes) {
      write(access, hook);
    } else if (hook != null) {
      body.before(access, body.snippet(access).op(Opcodes.DUP2).call(hook, body.pointAt(access)));
    }
  }

  private void write(AbstractInsnNode store, String hook) {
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
            .call(hook, body.pointAt(store))
            .load(value, spill));
  }

  private void field(FieldInsnNode access) {
    int opcode = access.getOpcode();
    if ((opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)
        && Bytecodes.mayBeArrayOfNumbers(Type.getType(access.desc))) {
      int point = body.add(pointOf(access));
      guardEscape(access, body.snippet(access).op(Opcodes.DUP).call("storeField", point));
    }
    FieldNode own = body.ownField(access);
    if (own == null
        ? access.owner.equals("java/lang/System")
        : (own.access & Opcodes.ACC_VOLATILE) == 0) {
      return;
    }
    // Only reads share a guard. A volatile store publishes all that came just before it, so its
    // guard cannot run any earlier.
    boolean shares = opcode == Opcodes.GETFIELD;
    BarrierPoint earlier = shares ? fieldBarriers.get(access.owner) : null;
    if (earlier != null) {
      earlier.alsoCover(access.name, access.desc);
      return;
    }
    BarrierPoint point = pointOf(access);
    barrier(access, point);
    if (shares) {
      fieldBarriers.put(access.owner, point);
    }
  }

  private BarrierPoint pointOf(FieldInsnNode access) {
    return new BarrierPoint(
        body.site(access), access.getOpcode(), access.owner, access.name, access.desc);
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
