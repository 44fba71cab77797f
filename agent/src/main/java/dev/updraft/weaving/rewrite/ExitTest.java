package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.hooks.BarrierPoint;
import dev.updraft.weaving.hooks.InvariantOperands;
import dev.updraft.weaving.hooks.InvariantOperands.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * The comparison that ends a counting loop, such as {@code i < a.length}. Woven code computes the
 * distance between its two sides, which is the loop's span.
 */
final class ExitTest {
  /** A loop that counts up to no more than this is too short for any back end. */
  private static final int TINY_LIMIT = 16;

  private final MethodBody body;
  private final Block header;
  private final boolean guardsData;

  /** The static fields in the test that its class does not declare. */
  private final List<FieldInsnNode> foreignFields = new ArrayList<>();

  /**
   * The two sides of the test. The list is empty if no such test was found, and has one side if the
   * other is 0.
   */
  private List<Expression> sides = List.of();

  ExitTest(MethodBody body, NaturalLoop loop, InvariantOperands operands, boolean guardsData) {
    this.body = body;
    this.guardsData = guardsData;
    this.header = loop.header();
    for (Block block : loop.blocks()) {
      if (sides.isEmpty() && body.flow.innermostLoop(block) == loop && exits(loop, block)) {
        sides = sidesOf(block.last(), operands);
      }
    }
  }

  /**
   * Whether the loop compares its counter with a small positive constant, as one over x, y and z
   * does.
   */
  boolean hasTinyLimit() {
    if (sides.size() != 2 || !sides.get(0).operands().isEmpty()) {
      return false;
    }
    AbstractInsnNode limit = sides.get(1).instruction();
    int opcode = limit.getOpcode();
    return (opcode >= Opcodes.ICONST_2 && opcode <= Opcodes.ICONST_5)
        || (limit instanceof IntInsnNode number
            && number.operand > 0
            && number.operand <= TINY_LIMIT);
  }

  /** The local that the test compares, or -1. */
  int counter() {
    return !sides.isEmpty() && sides.get(0).instruction() instanceof VarInsnNode load
        ? load.var
        : -1;
  }

  /** As {@link #pushSpan}, at the loop's entry, where that may start a class's initialiser. */
  void pushFirstSpan(Snippet code) {
    if (guardsData && !sides.isEmpty()) {
      for (FieldInsnNode read : foreignFields) {
        String site = body.site(header.first());
        code.call(
            "barrier",
            body.add(new BarrierPoint(site, Opcodes.GETSTATIC, read.owner, read.name, read.desc)));
      }
    }
    pushSpan(code);
  }

  /** Pushes the span, or 0 where computing it would throw. The stack must be empty. */
  void pushSpan(Snippet code) {
    if (sides.isEmpty()) {
      code.add(new LdcInsnNode(Gate.UNKNOWN_SPAN));
      return;
    }
    LabelNode absent = new LabelNode();
    boolean mayBeAbsent = false;
    for (Expression side : sides) {
      mayBeAbsent |= checkNulls(code, side, absent);
    }
    for (Expression side : sides) {
      push(code, side);
      if (!isLong(side.instruction())) {
        code.op(Opcodes.I2L);
      }
    }
    if (sides.size() == 1) {
      code.op(Opcodes.LCONST_0);
    }
    code.call("span");
    if (mayBeAbsent) {
      LabelNode known = new LabelNode();
      code.jump(Opcodes.GOTO, known).target(absent, body.frames.at(header)).op(Opcodes.LCONST_0);
      code.target(known, body.frames.at(header, Opcodes.LONG));
    }
  }

  private static boolean exits(NaturalLoop loop, Block block) {
    int opcode = block.last().getOpcode();
    boolean exits = false;
    for (Block next : block.successors()) {
      exits |= !loop.contains(next);
    }
    return exits && opcode >= Opcodes.IFEQ && opcode <= Opcodes.IF_ICMPLE;
  }

  private List<Expression> sidesOf(AbstractInsnNode test, InvariantOperands operands) {
    List<Expression> found = new ArrayList<>();
    boolean counts = false;
    int instructions = 1;
    foreignFields.clear();
    for (int below = test.getOpcode() >= Opcodes.IF_ICMPEQ ? 1 : 0; below >= 0; below--) {
      Expression side = operands.of(test, below);
      if (side == null || !canBeRepeated(side)) {
        return List.of();
      }
      found.add(side);
      counts |= operands.varies(side);
      instructions += noteInstructions(side);
    }
    if (!foreignFields.isEmpty()
        && !(foreignFields.size() == 1 && isWholeHeader(test, instructions))) {
      return List.of();
    }
    // A test that no iteration changes, such as that of a flag, says nothing of the trips.
    if (!counts) {
      return List.of();
    }
    return found.get(0).instruction().getOpcode() == Opcodes.LCMP ? found.get(0).operands() : found;
  }

  /** Collects the foreign fields of an expression, and returns the number of its instructions. */
  private int noteInstructions(Expression expression) {
    if (expression.instruction() instanceof FieldInsnNode read
        && read.getOpcode() == Opcodes.GETSTATIC
        && body.ownField(read) == null) {
      foreignFields.add(read);
    }
    int count = 1;
    for (Expression operand : expression.operands()) {
      count += noteInstructions(operand);
    }
    return count;
  }

  /**
   * Whether a test of so many instructions is the first thing that the loop does, and is on one
   * line. An initialiser that the span starts would then have started at the same place anyway.
   */
  private boolean isWholeHeader(AbstractInsnNode test, int instructions) {
    boolean isWhole = header.last() == test && header.instructions().size() == instructions;
    for (AbstractInsnNode instruction : header.instructions()) {
      isWhole &= body.flow.line(instruction) == body.flow.line(test);
    }
    return isWhole;
  }

  /** Whether an expression cannot fail but for a null. A row's index may be out of range. */
  private static boolean canBeRepeated(Expression expression) {
    boolean safe = expression.instruction().getOpcode() != Opcodes.AALOAD;
    for (Expression operand : expression.operands()) {
      safe &= canBeRepeated(operand);
    }
    return safe;
  }

  /**
   * Writes a null check for each reference that the expression dereferences, and returns whether
   * there was any.
   */
  private boolean checkNulls(Snippet code, Expression expression, LabelNode absent) {
    boolean tests = false;
    for (Expression operand : expression.operands()) {
      tests |= checkNulls(code, operand, absent);
    }
    int opcode = expression.instruction().getOpcode();
    if ((opcode == Opcodes.GETFIELD || opcode == Opcodes.ARRAYLENGTH)
        && !body.loadsThis(expression.operands().get(0).instruction())) {
      push(code, expression.operands().get(0));
      code.jump(Opcodes.IFNULL, absent);
      tests = true;
    }
    return tests;
  }

  private static void push(Snippet code, Expression expression) {
    for (Expression operand : expression.operands()) {
      push(code, operand);
    }
    code.add(expression.instruction().clone(Map.of()));
  }

  private static boolean isLong(AbstractInsnNode instruction) {
    return switch (instruction.getOpcode()) {
      case Opcodes.LLOAD, Opcodes.LCONST_0, Opcodes.LCONST_1, Opcodes.I2L -> true;
      case Opcodes.LADD, Opcodes.LSUB, Opcodes.LMUL -> true;
      case Opcodes.LDC -> ((LdcInsnNode) instruction).cst instanceof Long;
      default -> instruction instanceof FieldInsnNode field && field.desc.equals("J");
    };
  }
}
