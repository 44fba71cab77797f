package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.Classes.DeclaredField;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.hooks.CallResolver.Call;
import dev.updraft.weaving.hooks.JdkCalls.Effect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Makes one {@link MethodSummary}, by reading a method and its callees, the nearest first. */
final class MethodSummariser {
  private static final int MOST_METHODS = 48;

  private final Classes classes;
  private final CallResolver callees;
  private final Set<MethodNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<MethodCode> open = new ArrayDeque<>();
  private final List<MethodName> streamHosts = new ArrayList<>();
  private boolean harmless = true;
  private boolean transparent = true;
  private boolean mayReachLoop;

  MethodSummariser(Classes classes, CallResolver callees) {
    this.classes = classes;
    this.callees = callees;
  }

  MethodSummary summarise(MethodCode start) {
    visit(start);
    // Reading a class is expensive, so the search stops at the first loop: a method that reaches
    // one is woven whatever else it does.
    while (!open.isEmpty() && !mayReachLoop) {
      scan(open.remove());
    }
    return new MethodSummary(
        harmless && !mayReachLoop, transparent, mayReachLoop, List.copyOf(streamHosts));
  }

  private void visit(MethodCode code) {
    if (seen.size() == MOST_METHODS) {
      mayReachLoop = true;
    } else if (seen.add(code.method())) {
      open.add(code);
    }
  }

  private void scan(MethodCode code) {
    MethodNode method = code.method();
    if (code.isSynchronized()
        || (method.name.equals("<init>")
            && (hasFinalField(code.owner()) || callees.hasFinalizer(code.owner())))) {
      harmless = false;
    }
    // The loops come first, since a method with one needs no look at the classes of its fields.
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof JumpInsnNode jump
          && Bytecodes.jumpsBack(method.instructions, jump)) {
        harmless = false;
        mayReachLoop |= callees.mayPay(method, jump);
      }
    }
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        call(code, call);
      } else if (instruction instanceof InvokeDynamicInsnNode dynamic) {
        dynamic(code, dynamic);
      } else if (harmless) {
        harmless = isHarmless(code, instruction);
      }
    }
  }

  /** Whether an instruction that is no call needs no guard. */
  boolean isHarmless(MethodCode code, AbstractInsnNode instruction) {
    if (instruction instanceof FieldInsnNode access) {
      return isHarmless(code, access);
    }
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.NEW) {
      return classes
          .find(code.owner(), ((TypeInsnNode) instruction).desc)
          .filter(callees::runsNoInitialiser)
          .isPresent();
    }
    return !Bytecodes.readsNumber(opcode)
        && !Bytecodes.writesNumber(opcode)
        && opcode != Opcodes.AASTORE
        && opcode != Opcodes.MONITORENTER
        && !(instruction instanceof LdcInsnNode load && load.cst instanceof ConstantDynamic);
  }

  private boolean isHarmless(MethodCode code, FieldInsnNode access) {
    int opcode = access.getOpcode();
    // A loop that runs without guards relies on its arrays' fields staying as they are.
    if (access.desc.length() > 1 && (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)) {
      return false;
    }
    DeclaredField field =
        classes
            .find(code.owner(), access.owner)
            .flatMap(owner -> classes.declaredField(owner, access.name, access.desc))
            .orElse(null);
    return field != null
        && (field.field().access & Opcodes.ACC_VOLATILE) == 0
        && (opcode >= Opcodes.GETFIELD || callees.runsNoInitialiser(field.owner()));
  }

  private void call(MethodCode code, MethodInsnNode instruction) {
    if (StreamPoint.isStreamLoop(instruction)) {
      mayReachLoop = true;
      streamHosts.add(MethodName.of(code));
    } else if (TaskPoint.handsOverWork(instruction)) {
      mayReachLoop = true;
    } else if (JdkCalls.isJdk(instruction.owner)) {
      String superName =
          classes.declaration(code.owner()).map(type -> type.superName).orElse(instruction.owner);
      Effect effect = JdkCalls.effect(instruction, superName);
      harmless &= effect == Effect.NONE;
      transparent &=
          effect != Effect.UNKNOWN
              || BulkAccess.kindOf(instruction) != null
              || BufferCopy.of(instruction) != null
              || endsInThrow(instruction);
    } else if (endsInThrow(instruction)) {
      harmless = false;
    } else {
      programCall(code, Call.of(instruction));
    }
  }

  private void programCall(MethodCode code, Call call) {
    MethodCode callee = callees.declared(code.owner(), call).orElse(null);
    if (callee == null || JdkCalls.isJdk(callee.owner())) {
      harmless = false;
      transparent = false;
      return;
    }
    harmless =
        harmless
            && callee.hasBody()
            && (!call.isVirtual() || CallResolver.cannotBeOverridden(callee))
            && (!callee.isStatic() || callees.runsNoInitialiser(callee.owner()));
    if (callee.hasBody()) {
      visit(callee);
    } else if ((callee.method().access & Opcodes.ACC_NATIVE) != 0) {
      transparent = false;
    } else {
      mayReachLoop |= !isGetter(call.descriptor());
    }
  }

  private void dynamic(MethodCode code, InvokeDynamicInsnNode dynamic) {
    Effect effect = JdkCalls.effect(dynamic);
    harmless &= effect == Effect.NONE;
    transparent &= effect != Effect.UNKNOWN;
    if (JdkCalls.makesLambda(dynamic) && dynamic.bsmArgs[1] instanceof Handle body) {
      classes.code(code.owner(), body.getName(), body.getDesc()).ifPresent(this::visit);
    }
  }

  private boolean hasFinalField(Class<?> type) {
    return classes.declaration(type).map(Bytecodes::hasFinalField).orElse(true);
  }

  private static boolean isGetter(String descriptor) {
    return descriptor.startsWith("()") && Type.getReturnType(descriptor) != Type.VOID_TYPE;
  }

  private static boolean endsInThrow(AbstractInsnNode instruction) {
    AbstractInsnNode at = instruction;
    while (at != null && at.getOpcode() != Opcodes.ATHROW) {
      if ((at.getOpcode() >= Opcodes.IFEQ && at.getOpcode() <= Opcodes.RETURN)
          || at instanceof JumpInsnNode) {
        return false;
      }
      at = at.getNext();
    }
    return true;
  }
}
