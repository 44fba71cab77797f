package dev.updraft.weaving.hooks;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.hooks.InvariantOperands.Expression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The arrays that a loop reads and writes, where they can all be named before it starts. */
final class LoopArrays {
  private static final LoopArrays UNKNOWN = new LoopArrays(null);

  private final @Nullable List<Access> accesses;

  /** An access to one array, which is named by its path from a local or a static field. */
  private record Access(Path array, boolean writes) {}

  /** A reference that is the same in every iteration. */
  private sealed interface Path {}

  private record Local(int slot) implements Path {}

  /** The holder is null for a static field. */
  private record Member(@Nullable Path holder, FieldReader field) implements Path {}

  /**
   * A row whose index is the local in {@code slot} plus {@code offset}, or just {@code offset} if
   * the slot is -1.
   */
  private record Row(Path rows, int slot, int offset) implements Path {}

  /** Takes an array, or null, and whether the loop writes it. */
  interface Consumer {
    void accept(@Nullable Object array, boolean writes);
  }

  private LoopArrays(@Nullable List<Access> accesses) {
    this.accesses = accesses;
  }

  static LoopArrays of(WovenMethod method, int loopIndex) {
    MethodFlow flow = method.flow();
    NaturalLoop loop = flow.loops().get(loopIndex);
    InvariantOperands operands =
        new InvariantOperands(flow, loop, LoopBoundary.of(flow, loop).orElseThrow());
    Map<Path, Boolean> written = new LinkedHashMap<>();
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        boolean writes = Bytecodes.writesNumber(instruction.getOpcode());
        if (writes || Bytecodes.readsNumber(instruction.getOpcode())) {
          Expression array = operands.of(instruction, writes ? 2 : 1);
          Path path = array == null || operands.varies(array) ? null : path(array, method);
          if (path == null) {
            return UNKNOWN;
          }
          written.merge(path, writes, Boolean::logicalOr);
        }
      }
    }
    List<Access> accesses = new ArrayList<>();
    written.forEach((path, writes) -> accesses.add(new Access(path, writes)));
    return new LoopArrays(accesses);
  }

  static LoopArrays unknown() {
    return UNKNOWN;
  }

  /** False if the loop touches an array that may differ from one iteration to the next. */
  boolean areKnown() {
    return accesses != null;
  }

  void forEach(LiveValues locals, Consumer consumer) {
    for (Access access : Objects.requireNonNull(accesses)) {
      consumer.accept(value(access.array, locals), access.writes);
    }
  }

  private static @Nullable Path path(Expression expression, WovenMethod method) {
    AbstractInsnNode instruction = expression.instruction();
    if (instruction instanceof VarInsnNode load) {
      return new Local(load.var);
    }
    Path base = expression.operands().isEmpty() ? null : path(expression.operands().get(0), method);
    if (base == null && instruction.getOpcode() != Opcodes.GETSTATIC) {
      return null;
    }
    if (instruction instanceof FieldInsnNode read) {
      Classes classes = method.environment.classes;
      FieldReader field =
          classes
              .find(method.owner(), read.owner)
              .flatMap(owner -> classes.field(owner, read.name, read.desc))
              .orElse(null);
      boolean readable = field != null && (base != null || classes.fullyInitialised(field.owner()));
      return field != null && readable ? new Member(base, field) : null;
    }
    return base == null ? null : row(base, expression.operands().get(1));
  }

  private static @Nullable Path row(Path rows, Expression index) {
    int opcode = index.instruction().getOpcode();
    if (index.instruction() instanceof VarInsnNode load) {
      return new Row(rows, load.var, 0);
    }
    if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5) {
      return new Row(rows, -1, opcode - Opcodes.ICONST_0);
    }
    if ((opcode == Opcodes.IADD || opcode == Opcodes.ISUB)
        && row(rows, index.operands().get(0)) instanceof Row left
        && row(rows, index.operands().get(1)) instanceof Row right
        && right.slot < 0) {
      return new Row(
          rows, left.slot, left.offset + (opcode == Opcodes.IADD ? right.offset : -right.offset));
    }
    return null;
  }

  /** Evaluates a path. Returns null where the loop's own code would throw. */
  private static @Nullable Object value(Path path, LiveValues locals) {
    if (path instanceof Member member) {
      Object holder = member.holder == null ? null : value(member.holder, locals);
      return member.holder != null && holder == null ? null : member.field.reference(holder);
    }
    if (path instanceof Row row) {
      int index = (row.slot < 0 ? 0 : (int) locals.bits(row.slot)) + row.offset;
      return value(row.rows, locals) instanceof Object[] rows && index >= 0 && index < rows.length
          ? rows[index]
          : null;
    }
    return locals.reference(((Local) path).slot);
  }
}
