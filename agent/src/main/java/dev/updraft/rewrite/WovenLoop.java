package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.LoopBoundary.Exit;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Kind;
import dev.updraft.rewrite.Operands.Expression;
import dev.updraft.rewrite.Operands.Touch;
import dev.updraft.weave.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Writes what comes before one loop's header:
 *
 * <pre>
 *         if (wants(span)) switch (run(live-ins)) { case k: outs = ...; goto exit k; }
 * again:  if (dull() and plain(the arrays that it touches)) goto the plain copy;
 * body:   the original loop, with guards, whose back edges lead to "again"
 * </pre>
 *
 * A loop that may lead to other gates starts at "body", so that they see each entry's first
 * iteration.
 */
final class WovenLoop {
  final NaturalLoop loop;
  final LabelNode again = new LabelNode();

  private final LabelNode start = new LabelNode();
  private final LabelNode guarded = new LabelNode();
  private final Body body;
  private final LoopBoundary boundary;
  private final Block header;
  private final List<Expression> exitTest;
  private final @Nullable List<Touch> arrays;

  WovenLoop(Body body, NaturalLoop loop, LoopBoundary boundary, Operands operands) {
    this.body = body;
    this.loop = loop;
    this.boundary = boundary;
    this.header = loop.header();
    this.exitTest = operands.exitTest(loop);
    this.arrays = operands.arrays(loop);
  }

  List<Exit> exits() {
    return boundary.exits();
  }

  /** An object that a loop leaves in a variable would need a cast that may be illegal here. */
  boolean canHaveGate() {
    for (Exit exit : exits()) {
      for (Slot out : exit.outs()) {
        if (out.kind() == Kind.REF
            && !(body.frames.type(exit.target(), out.index()) instanceof String type
                && type.matches("\\[+."))) {
          return false;
        }
      }
    }
    return !exits().isEmpty();
  }

  /**
   * The code that goes before the header's first instruction.
   *
   * @param plain the header of the copy without guards, if there is one
   * @param verified the header of the copy that reports its exits, if there is one
   */
  Snippet head(
      Function<Block, LabelNode> targets, @Nullable LabelNode plain, @Nullable LabelNode verified) {
    Snippet code = body.snippet();
    boolean leads = body.point(loop).leads();
    LabelNode declined = leads ? guarded : again;
    if (canHaveGate()) {
      gate(code.add(start), declined, targets, verified);
    } else {
      code.jump(Opcodes.GOTO, declined);
    }
    code.target(again, body.frames.at(header)).op(Opcodes.NOP);
    if (canHaveGate() && body.point(loop).mayInitialiseClasses()) {
      code.call("retries", loop.index()).jump(Opcodes.IFNE, start);
    }
    if (plain != null) {
      if (leads) {
        code.call("dull", loop.index()).jump(Opcodes.IFEQ, guarded);
      }
      nameArrays(code);
      code.call("plain", loop.index()).jump(Opcodes.IFNE, plain);
    }
    return code.target(guarded, body.frames.at(header));
  }

  /** Whether {@link #alarm} can tell a long loop from a short one. */
  boolean canHaveAlarm() {
    return loop.parent() == null && canHaveGate() && !exitTest.isEmpty();
  }

  /** Code for the method's plain version, which goes on to its loop or comes to this gate. */
  Snippet alarm(int id, LabelNode plain) {
    Snippet code = body.snippet();
    int aside = body.contextSlot + 1;
    span(code, plain);
    code.op(Opcodes.DUP2).store(Type.LONG_TYPE, aside).number(id).number(loop.index());
    code.call("alarms").jump(Opcodes.IFEQ, plain);
    code.load(Type.LONG_TYPE, aside).number(id).number(loop.index()).call("wake").op(Opcodes.DUP);
    return code.store(Snippet.typeOf(Kind.REF), body.contextSlot).jump(Opcodes.IFNONNULL, start);
  }

  /** Where the verified copy goes on its way to an exit. */
  Snippet report(int exit, LabelNode from, LabelNode target) {
    Snippet code = body.snippet().target(from, body.frames.at(exits().get(exit).target()));
    put(code.context().call("verified"), exits().get(exit).outs());
    return code.number(exit).call("left", loop.index()).jump(Opcodes.GOTO, target);
  }

  private void gate(
      Snippet code,
      LabelNode declined,
      Function<Block, LabelNode> targets,
      @Nullable LabelNode verified) {
    span(code, declined);
    code.call("wants", loop.index()).jump(Opcodes.IFEQ, declined);
    put(code.number(body.contextSlot).call("values"), boundary.liveIns());
    code.op(Opcodes.DUP).call("run", loop.index());
    LabelNode other = new LabelNode();
    LabelNode verify = verified == null ? other : new LabelNode();
    LabelNode once = body.point(loop).mayInitialiseClasses() ? new LabelNode() : other;
    List<LabelNode> cases = new ArrayList<>(List.of(once, verify, other));
    for (int i = 0; i < exits().size(); i++) {
      cases.add(new LabelNode());
    }
    code.add(
        new TableSwitchInsnNode(
            Gate.AFTER_ONE, exits().size() - 1, other, cases.toArray(new LabelNode[0])));
    for (int i = 0; i < exits().size(); i++) {
      code.target(cases.get(i - Gate.AFTER_ONE), body.frames.at(header, Frames.OBJECT));
      take(code, exits().get(i));
      code.op(Opcodes.POP).jump(Opcodes.GOTO, targets.apply(exits().get(i).target()));
    }
    if (verified != null) {
      code.target(verify, body.frames.at(header, Frames.OBJECT));
      code.op(Opcodes.POP).jump(Opcodes.GOTO, verified);
    }
    if (once != other) {
      code.target(once, body.frames.at(header, Frames.OBJECT));
      code.op(Opcodes.POP).jump(Opcodes.GOTO, guarded);
    }
    code.target(other, body.frames.at(header, Frames.OBJECT)).op(Opcodes.POP);
    if (declined != again) {
      code.jump(Opcodes.GOTO, declined);
    }
  }

  private void span(Snippet code, LabelNode declined) {
    if (exitTest.isEmpty()) {
      code.add(new LdcInsnNode(Gate.UNKNOWN_SPAN));
      return;
    }
    for (Expression side : exitTest) {
      side.check(code, declined);
    }
    for (Expression side : exitTest) {
      side.push(code);
      if (!isLong(side)) {
        code.op(Opcodes.I2L);
      }
    }
    if (exitTest.size() == 1) {
      code.op(Opcodes.LCONST_0);
    }
    code.call("span");
  }

  private static boolean isLong(Expression side) {
    return switch (side.instruction().getOpcode()) {
      case Opcodes.LLOAD, Opcodes.LCONST_0, Opcodes.LCONST_1, Opcodes.I2L -> true;
      case Opcodes.LADD, Opcodes.LSUB, Opcodes.LMUL -> true;
      case Opcodes.LDC -> ((LdcInsnNode) side.instruction()).cst instanceof Long;
      default -> side.instruction() instanceof FieldInsnNode field && field.desc.equals("J");
    };
  }

  private void nameArrays(Snippet code) {
    if (arrays == null) {
      body.point(loop).markHidingArrays();
      return;
    }
    for (Touch touch : arrays) {
      LabelNode absent = new LabelNode();
      boolean mayBeAbsent = touch.array().check(code, absent);
      touch.array().push(code);
      code.number(touch.writes() ? 1 : 0).call("touches", loop.index());
      if (mayBeAbsent) {
        code.target(absent, body.frames.at(header));
      }
    }
  }

  /** Adds locals to the values on the stack. */
  private static void put(Snippet code, List<Slot> slots) {
    for (Slot slot : slots) {
      Type type = Snippet.typeOf(slot.kind());
      code.load(type, slot.index());
      if (slot.kind() == Kind.REF) {
        code.number(slot.index()).call("putReference");
      } else {
        code.toBits(type).number(slot.index()).call("putBits");
      }
    }
  }

  /** Sets the locals of an exit from the values on the stack. */
  private void take(Snippet code, Exit exit) {
    Set<Integer> unset = new Operands.Changes(loop.blocks(), false).locals;
    for (Slot out : exit.outs()) {
      unset.remove(out.index());
      Type type = Snippet.typeOf(out.kind());
      code.op(Opcodes.DUP).number(out.index());
      if (out.kind() == Kind.REF) {
        String array = (String) body.frames.type(exit.target(), out.index());
        code.call("reference").add(new TypeInsnNode(Opcodes.CHECKCAST, array));
      } else {
        code.call("bits").fromBits(type);
      }
      code.store(type, out.index());
    }
    // The frame at the exit may list a variable that the loop sets and that nothing reads.
    for (int slot = 0; slot < body.contextSlot; slot++) {
      Object wanted = body.frames.type(exit.target(), slot);
      if (unset.contains(slot)
          && !wanted.equals(Opcodes.TOP)
          && !wanted.equals(body.frames.type(header, slot))) {
        clear(code, wanted, slot);
      }
    }
  }

  private static void clear(Snippet code, Object frameType, int slot) {
    if (frameType.equals(Opcodes.INTEGER)) {
      code.op(Opcodes.ICONST_0).store(Type.INT_TYPE, slot);
    } else if (frameType.equals(Opcodes.LONG)) {
      code.op(Opcodes.LCONST_0).store(Type.LONG_TYPE, slot);
    } else if (frameType.equals(Opcodes.FLOAT)) {
      code.op(Opcodes.FCONST_0).store(Type.FLOAT_TYPE, slot);
    } else if (frameType.equals(Opcodes.DOUBLE)) {
      code.op(Opcodes.DCONST_0).store(Type.DOUBLE_TYPE, slot);
    } else {
      code.op(Opcodes.ACONST_NULL).store(Snippet.typeOf(Kind.REF), slot);
    }
  }
}
