package dev.updraft.lift;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Runs, on expressions, the instructions that touch nothing but the frame: constants, locals, stack
 * shuffles and arithmetic. A division by zero gives 0 here, so the caller must check the divisor.
 */
final class FrameInstructions {
  /** In the order of the opcodes from {@code iadd}, four kinds each. */
  private static final List<Op> ARITHMETIC =
      List.of(Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.NEG);

  /** In the order of the opcodes from {@code ishl}, two kinds each. */
  private static final List<Op> BITWISE = List.of(Op.SHL, Op.SHR, Op.USHR, Op.AND, Op.OR, Op.XOR);

  private final Exprs pool;
  private final FrameState frame;

  FrameInstructions(Exprs pool, FrameState frame) {
    this.pool = pool;
    this.frame = frame;
  }

  /** Runs an instruction. Returns false, and does nothing, if it needs more than the frame. */
  boolean run(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    Op op = operatorOf(opcode);
    if (op != null) {
      frame.push(pool.apply(op, frame.pop(op.arity()).toArray(Expr[]::new)));
    } else if (instruction instanceof VarInsnNode access && opcode <= Opcodes.ALOAD) {
      frame.push(frame.local(access.var));
    } else if (instruction instanceof VarInsnNode access) {
      frame.locals[access.var] = frame.pop();
    } else if (instruction instanceof IincInsnNode increment) {
      frame.locals[increment.var] = frame.local(increment.var).plus(increment.incr);
    } else if (instruction instanceof LdcInsnNode load
        && !(load.cst instanceof Number || load.cst instanceof String)) {
      return false;
    } else if (opcode >= Opcodes.ACONST_NULL && opcode <= Opcodes.LDC) {
      frame.push(constant(instruction));
    } else if (opcode >= Opcodes.POP && opcode <= Opcodes.SWAP) {
      frame.shuffle(opcode);
    } else {
      return opcode == Opcodes.NOP;
    }
    return true;
  }

  /** The operator of an instruction that computes, converts or compares; else null. */
  static @Nullable Op operatorOf(int opcode) {
    if (opcode < Opcodes.IADD || opcode > Opcodes.DCMPG || opcode == Opcodes.IINC) {
      return null;
    }
    if (opcode <= Opcodes.DNEG) {
      return ARITHMETIC.get((opcode - Opcodes.IADD) / 4);
    }
    return switch (opcode) {
      case Opcodes.L2I, Opcodes.F2I, Opcodes.D2I -> Op.TO_INT;
      case Opcodes.I2L, Opcodes.F2L, Opcodes.D2L -> Op.TO_LONG;
      case Opcodes.I2F, Opcodes.L2F, Opcodes.D2F -> Op.TO_FLOAT;
      case Opcodes.I2D, Opcodes.L2D, Opcodes.F2D -> Op.TO_DOUBLE;
      case Opcodes.I2B -> Op.TO_BYTE;
      case Opcodes.I2C -> Op.TO_CHAR;
      case Opcodes.I2S -> Op.TO_SHORT;
      case Opcodes.LCMP, Opcodes.FCMPL, Opcodes.DCMPL -> Op.CMPL;
      case Opcodes.FCMPG, Opcodes.DCMPG -> Op.CMPG;
      default -> BITWISE.get((opcode - Opcodes.ISHL) / 2);
    };
  }

  private Expr constant(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof LdcInsnNode load) {
      return constant(load.cst);
    } else if (instruction instanceof IntInsnNode push) {
      return pool.integer(push.operand);
    } else if (opcode == Opcodes.ACONST_NULL) {
      return pool.constant(Kind.REF, 0);
    } else if (opcode <= Opcodes.ICONST_5) {
      return pool.integer(opcode - Opcodes.ICONST_0);
    } else if (opcode <= Opcodes.LCONST_1) {
      return pool.constant(Kind.LONG, opcode - Opcodes.LCONST_0);
    } else if (opcode <= Opcodes.FCONST_2) {
      return constant((float) (opcode - Opcodes.FCONST_0));
    }
    return constant((double) (opcode - Opcodes.DCONST_0));
  }

  private Expr constant(Object value) {
    if (value instanceof Integer number) {
      return pool.integer(number);
    } else if (value instanceof Long number) {
      return pool.constant(Kind.LONG, number);
    } else if (value instanceof Float number) {
      return pool.constant(Kind.FLOAT, Arithmetic.bits(number.floatValue()));
    } else if (value instanceof Double number) {
      return pool.constant(Kind.DOUBLE, Arithmetic.bits(number.doubleValue()));
    }
    return pool.make(new NodeKind.Text((String) value), Kind.REF, List.of());
  }
}
