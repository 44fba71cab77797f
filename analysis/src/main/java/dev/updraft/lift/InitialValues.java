package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Puts a counter's first value in its place. A plan takes {@code i} as it finds it, so for {@code
 * for (i = 0; i < n; i++)} it has {@code a[i:n-i]} where a reader expects {@code a[0:n]}.
 */
public final class InitialValues implements UnaryOperator<Expr> {
  private static final Map<Integer, Op> OPERATORS =
      Map.of(Opcodes.IADD, Op.ADD, Opcodes.ISUB, Op.SUB, Opcodes.IMUL, Op.MUL);

  private final MethodFlow flow;
  private final Exprs pool;
  private final BitSet counters = new BitSet();
  private final BitSet read = new BitSet();
  private final Map<Integer, Expr> starts = new HashMap<>();
  private final Map<Expr, Expr> done = new HashMap<>();

  /** The top of the operand stack, as far down as it is understood. */
  private final Deque<Expr> stack = new ArrayDeque<>();

  public InitialValues(MethodFlow flow, NaturalLoop loop, Exprs pool) {
    this.flow = flow;
    this.pool = pool;
    for (Block block : loop.blocks()) {
      block.instructions().stream()
          .mapToInt(InitialValues::storedSlot)
          .filter(slot -> slot >= 0)
          .forEach(counters::set);
    }
    List<Block> ways =
        loop.header().predecessors().stream().filter(block -> !loop.contains(block)).toList();
    if (ways.size() == 1) {
      ways.get(0).instructions().forEach(this::execute);
    }
  }

  @Override
  public Expr apply(Expr expr) {
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      return starts.getOrDefault(local.slot(), expr);
    }
    Expr result = done.get(expr);
    if (result == null) {
      List<Expr> operands = expr.operands().stream().map(this).toList();
      result =
          operands.equals(expr.operands())
              ? expr
              : pool.make(expr.nodeKind(), expr.kind(), operands);
      done.put(expr, result);
    }
    return result;
  }

  private void execute(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    int stored = storedSlot(instruction);
    if (stored >= 0) {
      store(stored, opcode == Opcodes.ISTORE);
    } else if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5) {
      stack.push(pool.integer(opcode - Opcodes.ICONST_0));
    } else if (opcode == Opcodes.BIPUSH || opcode == Opcodes.SIPUSH) {
      stack.push(pool.integer(((IntInsnNode) instruction).operand));
    } else if (instruction instanceof LdcInsnNode load && load.cst instanceof Integer number) {
      stack.push(pool.integer(number));
    } else if (opcode == Opcodes.ILOAD || opcode == Opcodes.ALOAD) {
      load((VarInsnNode) instruction);
    } else if (opcode == Opcodes.ARRAYLENGTH && !stack.isEmpty()) {
      stack.push(pool.extent(stack.pop(), 0));
    } else if (OPERATORS.containsKey(opcode) && stack.size() > 1) {
      Expr right = stack.pop();
      stack.push(pool.apply(OPERATORS.get(opcode), stack.pop(), right));
    } else {
      stack.clear();
    }
  }

  private void load(VarInsnNode load) {
    if (starts.containsKey(load.var)) {
      stack.push(starts.get(load.var));
    } else if (counters.get(load.var)) {
      stack.clear();
    } else {
      read.set(load.var);
      Kind kind = load.getOpcode() == Opcodes.ILOAD ? Kind.INT : Kind.REF;
      Expr local = pool.make(new NodeKind.Local(load.var), kind, List.of());
      flow.localName(load.var, load).ifPresent(name -> pool.named(local, name));
      stack.push(local);
    }
  }

  private void store(int slot, boolean fromStack) {
    if (read.get(slot)) {
      // What was worked out from its old value would be spelt with its new one.
      starts.clear();
      read.clear();
      stack.clear();
    }
    starts.remove(slot);
    if (fromStack && counters.get(slot) && !stack.isEmpty()) {
      starts.put(slot, stack.pop());
    }
    stack.clear();
  }

  private static int storedSlot(AbstractInsnNode instruction) {
    if (instruction instanceof VarInsnNode access && access.getOpcode() >= Opcodes.ISTORE) {
      return access.var;
    }
    return instruction instanceof IincInsnNode increment ? increment.var : -1;
  }
}
