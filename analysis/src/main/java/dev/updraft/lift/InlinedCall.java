package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.SourceNames;
import dev.updraft.ir.Expr;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * One call of a method within the nest, or the loop's own method.
 *
 * @param calls the instructions through which it is reached, the outermost first
 */
record InlinedCall(World.Method method, List<AbstractInsnNode> calls) {
  private static final int DEEPEST = 24;

  MethodFlow flow() {
    return method.flow();
  }

  NodeKind.ClassRef owner() {
    return method.owner();
  }

  InlinedCall call(AbstractInsnNode at, World.Method callee) {
    if (calls.contains(at) || calls.size() == DEEPEST) {
      throw new Refused(
          Refusal.CALL,
          "the call of "
              + callee.flow().method().name
              + " is recursive or more than "
              + DEEPEST
              + " calls deep");
    }
    List<AbstractInsnNode> longer = new ArrayList<>(calls);
    longer.add(at);
    return new InlinedCall(callee, List.copyOf(longer));
  }

  /** The frame with which the method starts. */
  FrameState start(List<Expr> arguments, Map<FrameState.FieldKey, Expr> fields) {
    FrameState start = new FrameState(flow().method().maxLocals, fields);
    int slot = 0;
    for (Expr argument : arguments) {
      start.locals[slot] = argument;
      slot += argument.kind().slots();
    }
    return start;
  }

  /** Such as {@code line 32}, or {@code Image.get, line 7} in a callee. May be empty. */
  String location(AbstractInsnNode at) {
    int line = flow().line(at);
    String text = line == 0 ? "" : "line " + line;
    return calls.isEmpty() ? text : name() + (line == 0 ? "" : ", " + text);
  }

  /** Such as {@code 32}, {@code @1} without line numbers, or {@code Image.sum:7} in a callee. */
  String label(NaturalLoop loop) {
    String own = loop.label();
    return calls.isEmpty() ? own : name() + (loop.line() == 0 ? "" : ":") + own;
  }

  /** Such as {@code Image.get}. */
  String name() {
    return SourceNames.ofMethod(flow().owner(), flow().method().name);
  }
}
