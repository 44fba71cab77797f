package dev.updraft.lift;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Runs the instructions that do not jump, on expressions in the place of values. */
final class InstructionLifter {
  /** In the order of the opcodes from {@code iadd}, four kinds each. */
  private static final List<Op> ARITHMETIC =
      List.of(Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.NEG);

  /** In the order of the opcodes from {@code ishl}, two kinds each. */
  private static final List<Op> BITWISE = List.of(Op.SHL, Op.SHR, Op.USHR, Op.AND, Op.OR, Op.XOR);

  /** The elements of the opcodes from {@code iaload} and from {@code iastore}. */
  private static final String ELEMENTS = "IJFDLBCS";

  /** The elements of {@code newarray}'s operand, from 4. */
  private static final String NEW_ELEMENTS = "ZCFDBSIJ";

  private final NestBuilder builder;
  private final Exprs pool;
  private final InlinedCall activation;
  private final FrameState frame;

  InstructionLifter(NestBuilder builder, InlinedCall activation, FrameState frame) {
    this.builder = builder;
    this.pool = builder.pool;
    this.activation = activation;
    this.frame = frame;
  }

  void run(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof VarInsnNode access) {
      local(access);
    } else if (instruction instanceof IincInsnNode increment) {
      frame.locals[increment.var] = frame.local(increment.var).plus(increment.incr);
    } else if (instruction instanceof FieldInsnNode access) {
      field(access);
    } else if (instruction instanceof MethodInsnNode call) {
      new Inliner(builder, activation, frame).run(call);
    } else if (instruction instanceof TypeInsnNode typed && opcode != Opcodes.ANEWARRAY) {
      typed(typed);
    } else if (opcode >= Opcodes.ACONST_NULL && opcode <= Opcodes.LDC) {
      frame.push(constant(instruction));
    } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SASTORE) {
      element(opcode);
    } else if (opcode >= Opcodes.POP && opcode <= Opcodes.SWAP) {
      frame.shuffle(opcode);
    } else if (opcode >= Opcodes.IADD && opcode <= Opcodes.DCMPG) {
      operate(builder, operator(opcode), frame);
    } else if (opcode != Opcodes.NOP) {
      other(instruction);
    }
  }

  static void operate(NestBuilder builder, Op op, FrameState frame) {
    List<Expr> operands = frame.pop(op.arity());
    if (op.throwsOnZero(operands.get(0).kind())) {
      Expr divisor = operands.get(1);
      builder.throwsIf(divisor.equalTo(divisor.like(0)), "the divisor " + divisor + " is zero");
    }
    frame.push(builder.pool.apply(op, operands.toArray(Expr[]::new)));
  }

  private void local(VarInsnNode access) {
    if (access.getOpcode() <= Opcodes.ALOAD) {
      frame.push(frame.local(access.var));
    } else {
      Expr value = frame.pop();
      frame.locals[access.var] = value;
      activation.flow().localName(access.var, access).ifPresent(name -> pool.named(value, name));
    }
  }

  private void field(FieldInsnNode access) {

    NodeKind.Member field = builder.world.field(activation.owner(), access);
    switch (access.getOpcode()) {
      case Opcodes.GETSTATIC -> frame.push(builder.places.read(field, List.of(), frame));
      case Opcodes.GETFIELD -> frame.push(builder.heap.read(frame.pop(), field, frame));
      default -> {
        Expr value = frame.pop();
        if (value.kind() == Kind.INT) {
          value = ArrayAccesses.narrow(value, Element.ofDescriptor(access.desc.charAt(0)));
        }
        if (access.getOpcode() == Opcodes.PUTSTATIC) {
          frame.cells.put(builder.places.forStore(field, List.of()), value);
        } else {
          builder.heap.write(frame.pop(), field, value, frame);
        }
      }
    }
  }

  private void typed(TypeInsnNode instruction) {
    NodeKind.ClassRef type = builder.world.find(activation.owner(), instruction.desc);
    if (instruction.getOpcode() == Opcodes.NEW) {
      frame.push(builder.heap.allocate(type, frame));
      return;
    }
    Expr reference = frame.pop();
    if (instruction.getOpcode() == Opcodes.CHECKCAST) {
      builder.heap.cast(reference, type);
      frame.push(reference);
    } else {
      frame.push(builder.heap.isInstance(reference, type).choose(pool.integer(1), pool.integer(0)));
    }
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
    } else if (value instanceof String text) {
      return pool.make(new NodeKind.Text(text), Kind.REF, List.of());
    }
    throw builder.refuse(Refusal.OBJECTS, "it uses a class or a method handle as a value");
  }

  private void element(int opcode) {
    boolean loads = opcode <= Opcodes.SALOAD;
    char descriptor = ELEMENTS.charAt(opcode - (loads ? Opcodes.IALOAD : Opcodes.IASTORE));
    List<Expr> operands = frame.pop(loads ? 2 : 3);
    Expr array = operands.get(0);
    Expr index = operands.get(1);
    if (opcode == Opcodes.AASTORE) {
      throw builder.refuse(Refusal.OBJECTS, "it stores a reference in " + array);
    } else if (opcode == Opcodes.AALOAD) {
      frame.push(builder.memories.item(array, index));
    } else if (loads) {
      frame.push(builder.memories.load(array, index, Element.ofDescriptor(descriptor), frame));
    } else {
      builder.memories.store(
          array, index, Element.ofDescriptor(descriptor), operands.get(2), frame);
    }
  }

  private static Op operator(int opcode) {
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

  private void other(AbstractInsnNode instruction) {
    switch (instruction.getOpcode()) {
      case Opcodes.ARRAYLENGTH -> frame.push(builder.memories.length(frame.pop()));
      case Opcodes.NEWARRAY -> {
        char descriptor = NEW_ELEMENTS.charAt(((IntInsnNode) instruction).operand - 4);
        frame.push(builder.memories.allocate(Element.ofDescriptor(descriptor), frame.pop()));
      }
      case Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY ->
          throw builder.refuse(Refusal.ALLOCATION, "it makes an array of references");
      case Opcodes.MONITORENTER, Opcodes.MONITOREXIT ->
          throw builder.refuse(Refusal.SYNCHRONIZED, "it takes a lock");
      default -> builder.closures.make(activation, (InvokeDynamicInsnNode) instruction, frame);
    }
  }
}
