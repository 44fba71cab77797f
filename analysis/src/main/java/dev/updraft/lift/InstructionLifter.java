package dev.updraft.lift;

import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Runs the instructions that do not jump, on expressions instead of values. */
final class InstructionLifter {
  /** The elements of the opcodes from {@code iaload} and from {@code iastore}. */
  private static final String ELEMENTS = "IJFDLBCS";

  /** The elements of {@code newarray}'s operand, from 4. */
  private static final String NEW_ELEMENTS = "ZCFDBSIJ";

  private final NestBuilder builder;
  private final Exprs pool;
  private final InlinedCall inlined;
  private final FrameState frame;

  InstructionLifter(NestBuilder builder, InlinedCall inlined, FrameState frame) {
    this.builder = builder;
    this.pool = builder.pool;
    this.inlined = inlined;
    this.frame = frame;
  }

  void run(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    Op op = FrameInstructions.operatorOf(opcode);
    if (op != null) {
      operate(builder, op, frame);
    } else if (new FrameInstructions(pool, frame).run(instruction)) {
      nameStoredValue(instruction);
    } else if (instruction instanceof FieldInsnNode access) {
      field(access);
    } else if (instruction instanceof MethodInsnNode call) {
      new Inliner(builder, inlined, frame).run(call);
    } else if (instruction instanceof TypeInsnNode typed) {
      typed(typed);
    } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SASTORE) {
      element(opcode);
    } else {
      other(instruction);
    }
  }

  static void operate(NestBuilder builder, Op op, FrameState frame) {
    List<Expr> operands = frame.pop(op.arity());
    if (op.throwsOnZero(operands.get(0).kind())) {
      Expr divisor = operands.get(1);
      builder.throwsIf(divisor.equalTo(divisor.like(0)), "the divisor " + divisor + " is zero");
    }
    Expr value = builder.pool.apply(op, operands.toArray(Expr[]::new));
    frame.push(DeepValues.limit(builder, value, frame));
  }

  /** Lets messages call a value by the name of the local that it is first stored in. */
  private void nameStoredValue(AbstractInsnNode instruction) {
    if (instruction instanceof VarInsnNode store && store.getOpcode() >= Opcodes.ISTORE) {
      Expr value = frame.local(store.var);
      inlined.flow().localName(store.var, store).ifPresent(name -> pool.named(value, name));
    }
  }

  private void field(FieldInsnNode access) {

    NodeKind.Member field = builder.world.field(inlined.owner(), access);
    switch (access.getOpcode()) {
      case Opcodes.GETSTATIC -> frame.push(builder.promotion.read(field, List.of(), frame));
      case Opcodes.GETFIELD -> {
        Expr holder = frame.pop();
        builder.appends.accessed(access, holder);
        Expr value = builder.objects.read(holder, field, frame);
        frame.push(new JdkObjects(builder, inlined, frame).trimmed(access, holder, value));
      }
      default -> {
        Expr value = frame.pop();
        if (value.kind() == Kind.INT) {
          value = ArrayAccesses.narrow(value, Element.ofDescriptor(access.desc.charAt(0)));
        }
        if (access.getOpcode() == Opcodes.PUTSTATIC) {
          frame.fields.put(builder.promotion.forStore(field, List.of()), value);
        } else {
          builder.objects.write(frame.pop(), field, value, frame);
        }
      }
    }
  }

  private void typed(TypeInsnNode instruction) {
    NodeKind.ClassRef type = builder.world.find(inlined.owner(), instruction.desc);
    if (instruction.getOpcode() == Opcodes.NEW) {
      frame.push(builder.objects.allocate(type, frame));
      return;
    } else if (instruction.getOpcode() == Opcodes.ANEWARRAY) {
      frame.push(builder.newTuples.allocate(type, frame.pop(), frame));
      return;
    }
    Expr reference = frame.pop();
    if (instruction.getOpcode() == Opcodes.CHECKCAST) {
      builder.objects.cast(reference, type);
      frame.push(reference);
    } else {
      frame.push(
          builder.objects.isInstance(reference, type).choose(pool.integer(1), pool.integer(0)));
    }
  }

  private void element(int opcode) {
    boolean loads = opcode <= Opcodes.SALOAD;
    char descriptor = ELEMENTS.charAt(opcode - (loads ? Opcodes.IALOAD : Opcodes.IASTORE));
    List<Expr> operands = frame.pop(loads ? 2 : 3);
    Expr array = operands.get(0);
    Expr index = operands.get(1);
    if (builder.newTuples.isNew(array) && loads) {
      frame.push(builder.newTuples.load(array, index, frame));
    } else if (builder.newTuples.isNew(array)) {
      builder.newTuples.store(array, index, operands.get(2), frame);
    } else if (opcode == Opcodes.AASTORE) {
      builder.results.store(array, index, operands.get(2), frame);
    } else if (opcode == Opcodes.AALOAD) {
      frame.push(builder.arrays.item(array, index));
    } else if (loads) {
      frame.push(builder.arrays.load(array, index, Element.ofDescriptor(descriptor), frame));
    } else {
      builder.arrays.store(array, index, Element.ofDescriptor(descriptor), operands.get(2), frame);
    }
  }

  private void other(AbstractInsnNode instruction) {
    switch (instruction.getOpcode()) {
      case Opcodes.ARRAYLENGTH -> frame.push(builder.newTuples.length(frame.pop()));
      case Opcodes.NEWARRAY -> {
        char descriptor = NEW_ELEMENTS.charAt(((IntInsnNode) instruction).operand - 4);
        frame.push(builder.newArrays.allocate(Element.ofDescriptor(descriptor), frame.pop()));
      }
      case Opcodes.LDC -> {
        if (!(((LdcInsnNode) instruction).cst instanceof Type type)
            || type.getSort() == Type.METHOD) {
          throw builder.refuse(Refusal.OBJECTS, "it uses a method handle or a dynamic constant");
        }
        frame.push(
            JdkObjects.literal(pool, builder.world.find(inlined.owner(), type.getInternalName())));
      }
      case Opcodes.MULTIANEWARRAY -> {
        MultiANewArrayInsnNode grid = (MultiANewArrayInsnNode) instruction;
        if (grid.desc.length() != grid.dims + 1) {
          throw builder.refuse(Refusal.ALLOCATION, "it makes an array of references");
        }
        Element element = Element.ofDescriptor(grid.desc.charAt(grid.dims));
        frame.push(builder.newGrids.allocate(element, frame.pop(grid.dims)));
      }
      case Opcodes.MONITORENTER, Opcodes.MONITOREXIT -> {
        if (!builder.values.hasIdentity(frame.pop())) {
          throw builder.refuse(Refusal.SYNCHRONIZED, "it takes a lock");
        }
      }
      default -> builder.closures.make(inlined, (InvokeDynamicInsnNode) instruction, frame);
    }
  }
}
