package dev.updraft.weaving.hooks;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.hooks.InvariantOperands.Expression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The arrays that a loop reads and writes, where they can all be named before it starts. */
final class LoopArrays {
  private static final LoopArrays UNKNOWN = new LoopArrays(null, null);

  private final @Nullable List<Access> accesses;
  private final @Nullable List<Invocation> calls;

  private record Access(ReferencePath array, boolean writes) {}

  /** A call with the paths of its receiver, if it has one, and of its arguments. */
  record Invocation(CallResolver.Call call, List<@Nullable ReferencePath> operands) {}

  /** Takes an array, or null, and whether the loop writes it. */
  interface Consumer {
    void accept(@Nullable Object array, boolean writes);
  }

  private LoopArrays(@Nullable List<Access> accesses, @Nullable List<Invocation> calls) {
    this.accesses = accesses;
    this.calls = calls;
  }

  /** The arrays of the loop's own instructions. */
  static LoopArrays of(WovenMethod method, int loopIndex) {
    MethodFlow flow = method.flow();
    NaturalLoop loop = flow.loops().get(loopIndex);
    InvariantOperands operands =
        new InvariantOperands(flow, loop, LoopBoundary.of(flow, loop).orElseThrow());
    Map<ReferencePath, Boolean> written = new LinkedHashMap<>();
    List<Invocation> calls = new ArrayList<>();
    boolean storesReference = false;
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        boolean writes = Bytecodes.writesNumber(instruction.getOpcode());
        if (writes || Bytecodes.readsNumber(instruction.getOpcode())) {
          ReferencePath path = path(operands, instruction, writes ? 2 : 1, method);
          if (path == null) {
            return UNKNOWN;
          }
          written.merge(path, writes, Boolean::logicalOr);
        } else if (instruction instanceof MethodInsnNode call
            && JdkCalls.effect(call, null) == JdkCalls.Effect.UNKNOWN) {
          calls.add(invocation(operands, call, method));
        }
        storesReference |= storesReference(instruction);
      }
    }
    return new LoopArrays(accesses(written), storesReference ? null : calls);
  }

  static LoopArrays unknown() {
    return UNKNOWN;
  }

  /** False if the loop touches an array that may differ from one iteration to the next. */
  boolean areKnown() {
    return accesses != null;
  }

  /**
   * The loop's calls of code that {@link JdkCalls} does not know. It is null if the arrays are not
   * known, or if the loop may change the paths that its callees follow.
   */
  @Nullable List<Invocation> calls() {
    return calls;
  }

  /** These arrays and further ones, each of which maps to whether it is written. */
  LoopArrays with(Map<ReferencePath, Boolean> further) {
    Map<ReferencePath, Boolean> written = new LinkedHashMap<>(further);
    for (Access access : Objects.requireNonNull(accesses)) {
      written.merge(access.array, access.writes, Boolean::logicalOr);
    }
    return new LoopArrays(accesses(written), List.of());
  }

  void forEach(LiveValues locals, Consumer consumer) {
    for (Access access : Objects.requireNonNull(accesses)) {
      consumer.accept(access.array.value(locals), access.writes);
    }
  }

  private static List<Access> accesses(Map<ReferencePath, Boolean> written) {
    List<Access> accesses = new ArrayList<>();
    written.forEach((path, writes) -> accesses.add(new Access(path, writes)));
    return accesses;
  }

  private static Invocation invocation(
      InvariantOperands operands, MethodInsnNode call, WovenMethod method) {
    Type[] types = Type.getArgumentTypes(call.desc);
    List<@Nullable ReferencePath> paths = new ArrayList<>();
    if (call.getOpcode() != Opcodes.INVOKESTATIC) {
      paths.add(path(operands, call, types.length, method));
    }
    for (int i = 0; i < types.length; i++) {
      boolean isReference = types[i].getSort() >= Type.ARRAY;
      paths.add(isReference ? path(operands, call, types.length - 1 - i, method) : null);
    }
    return new Invocation(CallResolver.Call.of(call), paths);
  }

  private static @Nullable ReferencePath path(
      InvariantOperands operands, AbstractInsnNode user, int belowTop, WovenMethod method) {
    Expression value = operands.of(user, belowTop);
    return value == null || operands.varies(value)
        ? null
        : ReferencePath.of(value, method.owner(), method.environment.classes);
  }

  private static boolean storesReference(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode == Opcodes.AASTORE
        || ((opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC)
            && ((FieldInsnNode) instruction).desc.length() > 1);
  }
}
