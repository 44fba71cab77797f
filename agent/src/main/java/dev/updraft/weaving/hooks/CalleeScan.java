package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.MethodCode;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.hooks.JdkCalls.Effect;
import dev.updraft.weaving.hooks.LoopArrays.Invocation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Follows a loop's calls with the receivers of one entry, and names the arrays that the callees
 * touch:
 *
 * <pre>
 * for (int i = 0; i &lt; n; i++) sum += tensor.get(i);   // reads tensor.values
 * </pre>
 *
 * <p>It gives up at a callee that has a loop, stores a reference, synchronises, or touches an array
 * that has no path from the loop's variables.
 */
final class CalleeScan {
  private static final int MOST_CALLS = 32;

  /** The arrays so far, each with whether it is written. */
  final Map<ReferencePath, Boolean> written = new LinkedHashMap<>();

  /** The classes of the receivers on which the outcome rests. */
  final Map<ReferencePath, Class<?>> receivers = new LinkedHashMap<>();

  private final Class<?> loopOwner;
  private final Classes classes;
  private final CallResolver callees;
  private final MethodSummariser summariser;
  private final LiveValues locals;
  private int calls;

  CalleeScan(WovenMethod method, LiveValues locals) {
    this.loopOwner = method.owner();
    this.classes = method.environment.classes;
    this.callees = method.environment.callees;
    this.summariser = new MethodSummariser(classes, callees);
    this.locals = locals;
  }

  /** Follows a call in the code of a class, and returns false if it has given up. */
  boolean follow(Class<?> caller, Invocation invocation) {
    MethodCode code = ++calls > MOST_CALLS ? null : target(caller, invocation);
    if (code == null || !isPlain(code)) {
      return false;
    }
    OperandPaths paths = OperandPaths.of(code, invocation.operands(), classes);
    if (paths == null) {
      return false;
    }
    for (AbstractInsnNode instruction : code.method().instructions) {
      if (!scan(code, instruction, paths)) {
        return false;
      }
    }
    return true;
  }

  private @Nullable MethodCode target(Class<?> caller, Invocation invocation) {
    CallResolver.Call call = invocation.call();
    MethodCode declared = callees.declared(caller, call).orElse(null);
    if (!call.isVirtual() || (declared != null && CallResolver.cannotBeOverridden(declared))) {
      return declared;
    }
    ReferencePath path = invocation.operands().get(0);
    Object receiver = path == null ? null : path.value(locals);
    // The outcome is kept with the loop, where it must not keep another class loader alive.
    if (path == null
        || receiver == null
        || receiver.getClass().getClassLoader() != loopOwner.getClassLoader()) {
      return null;
    }
    receivers.put(path, receiver.getClass());
    return callees.selected(caller, call, receiver.getClass()).orElse(null);
  }

  /** A method that returns an array is left to its guards, since the array may be private state. */
  private boolean isPlain(MethodCode code) {
    for (AbstractInsnNode instruction : code.method().instructions) {
      if (instruction instanceof JumpInsnNode jump
          && Bytecodes.jumpsBack(code.method().instructions, jump)) {
        return false;
      }
    }
    return code.hasBody()
        && !JdkCalls.isJdk(code.owner())
        && !code.isSynchronized()
        && !code.method().name.equals("<init>")
        && !Bytecodes.mayBeArrayOfNumbers(Type.getReturnType(code.method().desc))
        && (!code.isStatic() || callees.runsNoInitialiser(code.owner()));
  }

  private boolean scan(MethodCode code, AbstractInsnNode instruction, OperandPaths paths) {
    boolean writes = Bytecodes.writesNumber(instruction.getOpcode());
    if (writes || Bytecodes.readsNumber(instruction.getOpcode())) {
      ReferencePath array = paths.operand(instruction, writes ? 2 : 1);
      if (array != null) {
        written.merge(array, writes, Boolean::logicalOr);
      }
      return array != null;
    }
    if (instruction instanceof MethodInsnNode call) {
      Effect effect = JdkCalls.effect(call, null);
      return effect == Effect.NONE
          || (effect == Effect.UNKNOWN && follow(code.owner(), invocation(call, paths)));
    }
    return instruction instanceof InvokeDynamicInsnNode dynamic
        ? JdkCalls.effect(dynamic) == Effect.NONE
        : summariser.isHarmless(code, instruction);
  }

  private static Invocation invocation(MethodInsnNode call, OperandPaths paths) {
    int count =
        Type.getArgumentCount(call.desc) + (call.getOpcode() == Opcodes.INVOKESTATIC ? 0 : 1);
    List<@Nullable ReferencePath> operands = new ArrayList<>();
    for (int belowTop = count - 1; belowTop >= 0; belowTop--) {
      operands.add(paths.operand(call, belowTop));
    }
    return new Invocation(CallResolver.Call.of(call), operands);
  }
}
