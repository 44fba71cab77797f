package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Where the last instruction of a block sends control. */
final class Branches {
  private final NestBuilder builder;
  private final MethodFlow flow;
  private final FrameState frame;
  private final Map<Block, Expr> targets = new LinkedHashMap<>();

  /** Where none of the targets so far is taken. */
  private Expr rest;

  private Branches(NestBuilder builder, MethodFlow flow, FrameState frame) {
    this.builder = builder;
    this.flow = flow;
    this.frame = frame;
    this.rest = builder.pool.truth(true);
  }

  static boolean jumps(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return (opcode >= Opcodes.IFEQ && opcode <= Opcodes.RETURN)
        || opcode == Opcodes.ATHROW
        || instruction instanceof JumpInsnNode;
  }

  /** The successors that can be taken, each with its condition. Pops the operands. */
  static Map<Block, Expr> of(NestBuilder builder, MethodFlow flow, Block block, FrameState frame) {
    Branches branches = new Branches(builder, flow, frame);
    branches.last(block);
    return branches.targets;
  }

  private void last(Block block) {
    AbstractInsnNode last = block.last();
    Block otherwise = block.successors().get(0);
    if (last.getOpcode() == Opcodes.JSR || last.getOpcode() == Opcodes.RET) {
      throw builder.refuse(Refusal.CONTROL_FLOW, "it runs a finally block as a subroutine");
    } else if (last instanceof TableSwitchInsnNode table) {
      cases(IntStream.rangeClosed(table.min, table.max).boxed().toList(), table.labels);
      otherwise = flow.blockOf(table.dflt);
    } else if (last instanceof LookupSwitchInsnNode lookup) {
      cases(lookup.keys, lookup.labels);
      otherwise = flow.blockOf(lookup.dflt);
    } else if (last instanceof JumpInsnNode jump && last.getOpcode() != Opcodes.GOTO) {
      add(flow.blockOf(jump.label), condition(last.getOpcode()));
    }
    add(otherwise, builder.pool.truth(true));
  }

  private void cases(List<Integer> keys, List<LabelNode> labels) {
    Expr key = frame.pop();
    for (int i = 0; i < keys.size() && !rest.isFalse(); i++) {
      add(flow.blockOf(labels.get(i)), key.equalTo(key.like(keys.get(i))));
    }
  }

  private void add(Block target, Expr test) {
    Expr condition = builder.clock.settle(test);
    Expr settled = condition;
    if (condition.isKnownAtEntry() && !condition.isConstant()) {
      boolean must = builder.unrolling.isActive();
      OptionalLong value = must ? builder.world.value(condition) : builder.world.branch(condition);
      if (must && value.isEmpty()) {
        throw builder.refuse(Refusal.RECEIVER, "it walks over objects, which must be few");
      }
      settled = value.isPresent() ? condition.like(value.getAsLong()) : condition;
    }
    Expr taken = rest.and(settled);
    rest = rest.and(settled.not());
    if (!taken.isFalse()) {
      targets.merge(target, taken, Expr::or);
    }
  }

  private Expr condition(int opcode) {
    Expr right = frame.pop();
    Expr test;
    if (opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL) {
      test = builder.objects.isNull(right);
      return opcode == Opcodes.IFNULL ? test : test.not();
    }
    // Opcodes come in pairs, a test and its opposite: ==, <, >.
    int pair = (opcode - Opcodes.IFEQ) / 2;
    if (right.kind() == Kind.REF) {
      test = builder.objects.same(frame.pop(), right);
    } else if (opcode >= Opcodes.IF_ICMPEQ) {
      test = compare(pair % 3, frame.pop(), right);
    } else if (right.op() == Op.CMPL || right.op() == Op.CMPG) {
      test = threeWay(pair, right);
    } else {
      test = compare(pair, right, right.like(0));
    }
    return (opcode - Opcodes.IFEQ) % 2 == 0 ? test : test.not();
  }

  private static Expr compare(int relation, Expr left, Expr right) {
    return relation == 0
        ? left.equalTo(right)
        : relation == 1 ? left.below(right) : right.below(left);
  }

  /** NaN makes {@code fcmpl} negative and {@code fcmpg} positive. */
  private Expr threeWay(int relation, Expr comparison) {
    Expr left = comparison.operand(0);
    Expr right = comparison.operand(1);
    if (relation == 1 && comparison.op() == Op.CMPL) {
      return builder.pool.apply(Op.LE, right, left).not();
    }
    if (relation == 2 && comparison.op() == Op.CMPG) {
      return builder.pool.apply(Op.LE, left, right).not();
    }
    return compare(relation, left, right);
  }
}
