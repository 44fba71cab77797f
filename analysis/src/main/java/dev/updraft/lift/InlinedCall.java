package dev.updraft.lift;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.SourceNames;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * One call of a method within the nest, or the loop's own method.
 *
 * @param calls the instructions through which it is reached, the outermost first
 * @param caller null for the loop's own method
 */
record InlinedCall(
    World.Method method,
    List<AbstractInsnNode> calls,
    List<Expr> arguments,
    @Nullable InlinedCall caller) {
  private static final int DEEPEST = 24;

  /** The loop's own method. */
  InlinedCall(World.Method method) {
    this(method, List.of(), List.of(), null);
  }

  MethodFlow flow() {
    return method.flow();
  }

  NodeKind.ClassRef owner() {
    return method.owner();
  }

  /**
   * A recursive call is inlined only if it counts something that is known at entry, such as its
   * depth. That is what may bring it to an end.
   */
  InlinedCall call(
      NestBuilder builder, AbstractInsnNode at, World.Method callee, List<Expr> given) {
    String name = callee.flow().method().name;
    InlinedCall earlier = this;
    while (earlier != null && !earlier.isCalledAt(at, callee)) {
      earlier = earlier.caller;
    }
    if (calls.size() == DEEPEST || (earlier != null && !earlier.countsTo(given))) {
      throw new Refused(
          Refusal.CALL,
          "the call of " + name + " is recursive or more than " + DEEPEST + " calls deep");
    } else if (earlier != null) {
      builder.countRecursiveCall(name);
    }
    List<AbstractInsnNode> longer = new ArrayList<>(calls);
    longer.add(at);
    return new InlinedCall(callee, List.copyOf(longer), List.copyOf(given), this);
  }

  private boolean isCalledAt(AbstractInsnNode at, World.Method callee) {
    return caller != null && calls.get(calls.size() - 1).equals(at) && method.equals(callee);
  }

  private boolean countsTo(List<Expr> next) {
    return IntStream.range(0, next.size())
        .anyMatch(
            i ->
                next.get(i).kind() == Kind.INT
                    && next.get(i).isKnownAtEntry()
                    && !next.get(i).equals(arguments.get(i)));
  }

  /** The frame with which the method starts. */
  FrameState start(List<Expr> arguments, Map<FrameState.FieldKey, Expr> fields) {
    FrameState start = new FrameState(flow().method().maxLocals, fields);
    int slot = 0;
    for (Expr argument : arguments) {
      // A loop at the very start would carry a parameter that it only overwrites.
      boolean isLoop = flow().innermostLoop(flow().blocks().get(0)) != null;
      start.locals[slot] = isLoop && !flow().isLive(flow().blocks().get(0), slot) ? null : argument;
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
