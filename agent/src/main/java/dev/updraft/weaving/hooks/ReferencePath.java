package dev.updraft.weaving.hooks;

import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.hooks.InvariantOperands.Expression;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A reference that is the same in every iteration of a loop, named by its path from a local or a
 * static field.
 */
sealed interface ReferencePath {
  /** Returns null where the loop's own code would throw. */
  @Nullable Object value(LiveValues locals);

  record Local(int slot) implements ReferencePath {
    @Override
    public @Nullable Object value(LiveValues locals) {
      return locals.reference(slot);
    }
  }

  /** The holder is null for a static field. */
  record Member(@Nullable ReferencePath holder, FieldReader field) implements ReferencePath {
    @Override
    public @Nullable Object value(LiveValues locals) {
      if (holder == null) {
        return field.reference(null);
      }
      Object object = holder.value(locals);
      return field.owner().isInstance(object) ? field.reference(object) : null;
    }
  }

  /**
   * A row whose index is the local in {@code slot} plus {@code offset}, or just {@code offset} if
   * the slot is -1.
   */
  record Row(ReferencePath rows, int slot, int offset) implements ReferencePath {
    @Override
    public @Nullable Object value(LiveValues locals) {
      int index = (slot < 0 ? 0 : (int) locals.bits(slot)) + offset;
      return rows.value(locals) instanceof Object[] all && index >= 0 && index < all.length
          ? all[index]
          : null;
    }
  }

  /** The path of an expression in the code of a class, or null if it has none. */
  static @Nullable ReferencePath of(Expression expression, Class<?> owner, Classes classes) {
    AbstractInsnNode instruction = expression.instruction();
    if (instruction instanceof VarInsnNode load) {
      return new Local(load.var);
    }
    ReferencePath base =
        expression.operands().isEmpty() ? null : of(expression.operands().get(0), owner, classes);
    if (instruction instanceof FieldInsnNode read) {
      return member(base, read, owner, classes);
    }
    return base == null ? null : row(base, expression.operands().get(1));
  }

  /** The path of a field that the code of a class reads, or null if it has none. */
  static @Nullable ReferencePath member(
      @Nullable ReferencePath holder, FieldInsnNode read, Class<?> owner, Classes classes) {
    if (holder == null && read.getOpcode() != Opcodes.GETSTATIC) {
      return null;
    }
    return classes
        .find(owner, read.owner)
        .flatMap(type -> classes.field(type, read.name, read.desc))
        .filter(field -> holder != null || classes.fullyInitialised(field.owner()))
        .map(field -> new Member(holder, field))
        .orElse(null);
  }

  private static @Nullable ReferencePath row(ReferencePath rows, Expression index) {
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
}
