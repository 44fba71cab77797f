package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.region.Instructions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Finds operands that can be computed again, without any effect, at a loop's header. */
final class Operands {
  private static final int DEEPEST = 6;

  private final Body body;
  private final Frame<SourceValue>[] sources;
  private final boolean keepsThis;

  /** An instruction and what it is applied to. */
  record Expression(AbstractInsnNode instruction, List<Expression> operands, boolean isThis) {

    /** Leaves for {@code absent} where computing it would throw, and otherwise pushes nothing. */
    boolean check(Snippet code, LabelNode absent) {
      boolean jumps = false;
      for (Expression operand : operands) {
        jumps |= operand.check(code, absent);
      }
      int opcode = instruction.getOpcode();
      if ((opcode == Opcodes.GETFIELD || opcode == Opcodes.ARRAYLENGTH)
          && !operands.get(0).isThis) {
        operands.get(0).push(code);
        code.jump(Opcodes.IFNULL, absent);
        return true;
      }
      return jumps;
    }

    void push(Snippet code) {
      for (Expression operand : operands) {
        operand.push(code);
      }
      code.add(
          instruction.getOpcode() == Opcodes.AALOAD
              ? Bridge.call("row")
              : instruction.clone(Map.of()));
    }

    /** The same for the same computation. */
    String key() {
      StringBuilder key = new StringBuilder().append(instruction.getOpcode());
      if (instruction instanceof VarInsnNode local) {
        key.append(' ').append(local.var);
      } else if (instruction instanceof FieldInsnNode field) {
        key.append(field.owner).append('.').append(field.name);
      } else if (instruction instanceof IntInsnNode number) {
        key.append(' ').append(number.operand);
      } else if (instruction instanceof LdcInsnNode constant) {
        key.append(' ').append(constant.cst);
      }
      for (Expression operand : operands) {
        key.append('(').append(operand.key()).append(')');
      }
      return key.toString();
    }
  }

  /** An array that a loop reads, or also writes. */
  record Touch(Expression array, boolean writes) {}

  /** What some blocks assign to. */
  static final class Changes {
    final Set<Integer> locals = new HashSet<>();
    final Set<String> fields = new HashSet<>();
    boolean rows;

    Changes(List<Block> blocks, boolean withIncrements) {
      for (Block block : blocks) {
        for (AbstractInsnNode instruction : block.instructions()) {
          int opcode = instruction.getOpcode();
          if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
            locals.add(((VarInsnNode) instruction).var);
          } else if (opcode == Opcodes.IINC && withIncrements) {
            locals.add(((IincInsnNode) instruction).var);
          } else if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
            fields.add(((FieldInsnNode) instruction).name);
          }
          rows |= opcode == Opcodes.AASTORE;
        }
      }
    }
  }

  /** Call this before the method is changed. */
  Operands(Body body) throws CannotWeave {
    this.body = body;
    this.keepsThis =
        (body.method.access & Opcodes.ACC_STATIC) == 0
            && !new Changes(body.flow.blocks(), true).locals.contains(0);
    try {
      sources = new Analyzer<>(new ThroughCopies()).analyze(body.owner.name, body.method);
    } catch (AnalyzerException e) {
      throw new CannotWeave("invalid-code", "its bytecode is not valid: " + e.getMessage());
    }
  }

  /** The two sides of the test that ends a loop's header; one if the other is 0; else none. */
  List<Expression> exitTest(NaturalLoop loop) {
    Block header = loop.header();
    AbstractInsnNode test = header.last();
    boolean exits = false;
    for (Block next : header.successors()) {
      exits |= !loop.contains(next);
    }
    if (!exits || test.getOpcode() < Opcodes.IFEQ || test.getOpcode() > Opcodes.IF_ICMPLE) {
      return List.of();
    }
    int count = test.getOpcode() >= Opcodes.IF_ICMPEQ ? 2 : 1;
    List<Expression> sides =
        operands(test, count, new Changes(List.of(header), false), loop, DEEPEST);
    if (sides == null) {
      return List.of();
    }
    return sides.get(0).instruction.getOpcode() == Opcodes.LCMP ? sides.get(0).operands : sides;
  }

  /** Null if the loop touches an array that may differ from one iteration to the next. */
  @Nullable List<Touch> arrays(NaturalLoop loop) {
    Changes changes = new Changes(loop.blocks(), true);
    Map<String, Touch> touches = new LinkedHashMap<>();
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        boolean writes = Instructions.writesNumber(instruction.getOpcode());
        if (writes || Instructions.readsNumber(instruction.getOpcode())) {
          Expression array = operand(instruction, writes ? 2 : 1, changes, loop, DEEPEST);
          if (array == null) {
            return null;
          }
          if (writes || !touches.containsKey(array.key())) {
            touches.put(array.key(), new Touch(array, writes));
          }
        }
      }
    }
    return new ArrayList<>(touches.values());
  }

  private @Nullable List<Expression> operands(
      AbstractInsnNode user, int count, Changes changes, NaturalLoop loop, int depth) {
    List<Expression> operands = new ArrayList<>();
    for (int below = count - 1; below >= 0; below--) {
      Expression operand = operand(user, below, changes, loop, depth);
      // A row has lost its type on the way through the bridge, so nothing can be applied to it.
      if (operand == null || operand.instruction.getOpcode() == Opcodes.AALOAD) {
        return null;
      }
      operands.add(operand);
    }
    return operands;
  }

  private @Nullable Expression operand(
      AbstractInsnNode user, int belowTop, Changes changes, NaturalLoop loop, int depth) {
    Frame<SourceValue> frame = sources[body.position(user)];
    Set<AbstractInsnNode> makers = frame.getStack(frame.getStackSize() - 1 - belowTop).insns;
    if (makers.size() != 1 || depth == 0) {
      return null;
    }
    AbstractInsnNode maker = makers.iterator().next();
    int arity = loop.contains(body.flow.blockOf(maker)) ? arity(maker, changes, loop) : -1;
    List<Expression> operands = arity < 0 ? null : operands(maker, arity, changes, loop, depth - 1);
    boolean isThis = keepsThis && maker instanceof VarInsnNode load && load.var == 0;
    return operands == null ? null : new Expression(maker, operands, isThis);
  }

  /** How many operands an instruction takes, or -1 if it cannot be repeated. */
  private int arity(AbstractInsnNode instruction, Changes changes, NaturalLoop loop) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof VarInsnNode load) {
      return changes.locals.contains(load.var) || !body.flow.isLive(loop.header(), load.var)
          ? -1
          : 0;
    }
    if (instruction instanceof FieldInsnNode read) {
      if (changes.fields.contains(read.name)) {
        return -1;
      }
      return opcode == Opcodes.GETFIELD ? 1 : body.ownField(read) != null ? 0 : -1;
    }
    return switch (opcode) {
      case Opcodes.LDC -> ((LdcInsnNode) instruction).cst instanceof Number ? 0 : -1;
      case Opcodes.ARRAYLENGTH, Opcodes.I2L, Opcodes.INEG -> 1;
      case Opcodes.AALOAD -> changes.rows ? -1 : 2;
      case Opcodes.IDIV -> dividesByConstant(instruction) ? 2 : -1;
      case Opcodes.IADD, Opcodes.ISUB, Opcodes.IMUL, Opcodes.ISHL, Opcodes.ISHR, Opcodes.IAND -> 2;
      case Opcodes.LADD, Opcodes.LSUB, Opcodes.LMUL, Opcodes.LCMP -> 2;
      default -> opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.SIPUSH ? 0 : -1;
    };
  }

  private boolean dividesByConstant(AbstractInsnNode division) {
    AbstractInsnNode divisor = body.original[body.position(division) - 1];
    return (divisor.getOpcode() > Opcodes.ICONST_0 && divisor.getOpcode() <= Opcodes.ICONST_5)
        || (divisor instanceof IntInsnNode number && number.operand != 0);
  }

  /**
   * A duplicate has the source of its original. Locals and merged values have none, since sets of
   * sources take seconds to settle in a long method.
   */
  private static final class ThroughCopies extends SourceInterpreter {
    private static final SourceValue NARROW = new SourceValue(1);
    private static final SourceValue WIDE = new SourceValue(2);

    ThroughCopies() {
      super(Opcodes.ASM9);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
      if (instruction.getOpcode() <= Opcodes.ALOAD) {
        boolean wide =
            instruction.getOpcode() == Opcodes.LLOAD || instruction.getOpcode() == Opcodes.DLOAD;
        return new SourceValue(wide ? 2 : 1, instruction);
      }
      return instruction instanceof VarInsnNode ? unknown(value.size) : value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
      return instruction instanceof IincInsnNode
          ? NARROW
          : super.unaryOperation(instruction, value);
    }

    @Override
    public SourceValue merge(SourceValue first, SourceValue second) {
      return first.equals(second) ? first : unknown(Math.min(first.size, second.size));
    }

    private static SourceValue unknown(int size) {
      return size == 2 ? WIDE : NARROW;
    }
  }
}
