package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.LoopBoundary.Exit;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Refusal;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.hooks.InvariantOperands;
import dev.updraft.weaving.hooks.LoopForm;
import dev.updraft.weaving.hooks.LoopHooks;
import dev.updraft.weaving.hooks.LoopPoint;
import dev.updraft.weaving.hooks.Thresholds;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Writes the code around one loop. A loop that the agent has no interest in pays one comparison, or
 * nothing while its gate is switched off.
 *
 * <pre>
 * entry:    context = enterLoop(span, outer context);
 * poll:     if (context == null) goto original;     // only if the loop has two versions
 *           if (!due(context)) goto polling;
 *           exit = visit(live-ins);
 *           if (exit == k) { outs = ...; goto exit k; }
 *           context = the one that the visit has left, or null;
 * polling:  the loop with its guards, whose back edges lead to "poll"
 * original: the loop as it was
 * exit:     close(context);
 * </pre>
 *
 * <p>Each depth of nesting has a context local of its own. Guards do nothing where it is null, so
 * an outer loop needs no second version: it switches its guards off by clearing that local.
 *
 * <p>HotSpot compiles a method again whenever one of its branches first goes the other way. So the
 * tests whose outcome changes as a loop is looked at lie in the bridge, where all methods share
 * them.
 */
final class WovenLoop {

  /** In which forms a loop's own instructions are written. */
  enum Versions {
    /** The instructions as they were. The gate is visited before the first iteration only. */
    ORIGINAL,
    /** With guards and a poll, which do nothing without a context. */
    POLLING,
    /** Both, since even an idle poll keeps the JIT from vectorising a small loop. */
    BOTH,
    /**
     * As {@link #POLLING}, and with the whole nest as it was, which runs while the loop has no
     * context and its inner gates are switched off. Even idle hooks slow down a nest of small
     * calls.
     */
    NEST,

    /**
     * As {@link #POLLING}, and with the whole nest as it was, to which a visit may send the rest of
     * a long entry. HotSpot then compiles that copy alone. Beside calls of the agent it would keep
     * the inner loops' arrays on the stack.
     */
    NEST_AFTER_VISIT;

    /** Whether the loop's own blocks are written as its polling version. */
    boolean staysInPolling() {
      return this == POLLING || copiesNest();
    }

    boolean copiesNest() {
      return this == NEST || this == NEST_AFTER_VISIT;
    }
  }

  final NaturalLoop loop;
  final Versions versions;
  final @Nullable Refusal whyNoGate;
  final LabelNode entry = new LabelNode();
  final LabelNode poll = new LabelNode();

  private final MethodBody body;
  private final LoopBoundary boundary;
  private final Block header;
  private final InvariantOperands operands;
  private final ExitTest exitTest;
  private final LoopWeight weight;
  private final LiveIns liveIns;
  private @Nullable WovenLoop parent;
  private @Nullable LoopPoint point;
  private int number;
  private int depth;

  /** The number of a loop directly inside this one. All those share a switch. */
  private int firstInner;

  /** Where the versions of the loop start. The polling and the original one may be the same. */
  record Starts(LabelNode polling, LabelNode original, @Nullable LabelNode verified) {}

  WovenLoop(
      MethodBody body,
      NaturalLoop loop,
      LoopBoundary boundary,
      InvariantOperands operands,
      ExitTest exitTest,
      Versions versions,
      LoopWeight weight) {
    this.body = body;
    this.loop = loop;
    this.boundary = boundary;
    this.header = loop.header();
    this.operands = operands;
    this.exitTest = exitTest;
    this.versions = versions;
    this.weight = weight;
    this.whyNoGate =
        MissingGate.atExits(boundary, (block, slot) -> body.frames.arrayType(block, slot) != null);
    this.liveIns = new LiveIns(body, header, boundary);
  }

  /** Gives the loop its point, which must come before any point of another kind. */
  void register(@Nullable WovenLoop outer) {
    parent = outer;
    depth = outer == null ? 1 : outer.depth + 1;
    number = body.points.size();
    LoopForm form =
        new LoopForm(
            loop.index(),
            weight,
            hasGate(),
            versions != Versions.ORIGINAL,
            !versions.staysInPolling(),
            versions == Versions.NEST_AFTER_VISIT,
            exits().size() > 1,
            liveIns.arguments());
    point = new LoopPoint(body.site(loop), number, outer == null ? null : outer.point(), form);
    body.add(point);
    if (outer != null && outer.firstInner == 0) {
      outer.firstInner = number;
    }
    if (outer != null && hasGate()) {
      outer.point().markContainsGate();
    }
  }

  LoopPoint point() {
    return Objects.requireNonNull(point);
  }

  @Nullable WovenLoop parent() {
    return parent;
  }

  /** It is 1 for an outermost loop. */
  int depth() {
    return depth;
  }

  List<Exit> exits() {
    return boundary.exits();
  }

  boolean hasGate() {
    return whyNoGate == null;
  }

  /** The code from {@link #entry}, which goes on to {@link #poll}. */
  Snippet entryCode(int method, int firstThreshold) {
    Snippet code = body.snippet(depth - 1).target(entry, body.frames.at(header));
    exitTest.pushFirstSpan(code);
    code.context().number(method).number(number).number(Thresholds.slot(firstThreshold, number));
    return code.call("enterLoop").store(Snippet.OBJECT, body.contextSlot + depth);
  }

  /** The code from {@link #poll}, which goes on to the polling version if there is one. */
  Snippet pollCode(int firstThreshold, Starts starts, Function<Block, LabelNode> targets) {
    Snippet code = body.snippet(depth).target(poll, body.frames.at(header));
    if (versions == Versions.NEST) {

      code.context().number(Thresholds.slot(firstThreshold, firstInner)).call("isPlain");
      code.jump(Opcodes.IFNE, starts.original);
    } else if (!versions.staysInPolling()) {
      code.context().jump(Opcodes.IFNULL, starts.original);
    }
    if (versions != Versions.ORIGINAL) {
      code.call("due", number).jump(Opcodes.IFEQ, starts.polling);
    }
    pushVisit(code, Thresholds.slot(firstThreshold, number));
    code.op(Opcodes.DUP).call("visit").op(Opcodes.SWAP);
    List<Slot> carried = carried();
    for (Slot slot : carried) {
      take(code, slot, header);
    }
    LabelNode declined = new LabelNode();
    LabelNode original = versions == Versions.BOTH ? new LabelNode() : declined;
    LabelNode verify = starts.verified == null ? declined : new LabelNode();
    List<LabelNode> cases = new ArrayList<>(List.of(original, verify, declined));
    List<Exit> taken = hasGate() ? exits() : List.of();
    for (int i = 0; i < taken.size(); i++) {
      cases.add(new LabelNode());
    }
    code.op(Opcodes.SWAP);
    if (taken.size() == 1 && original == declined && verify == declined) {
      code.jump(Opcodes.IFLT, declined);
    } else {
      code.add(
          new TableSwitchInsnNode(
              LoopHooks.ORIGINAL, taken.size() - 1, declined, cases.toArray(new LabelNode[0])));
    }
    for (int i = 0; i < taken.size(); i++) {
      takeOuts(caseOf(code, cases.get(i - LoopHooks.ORIGINAL)), taken.get(i), carried);
      code.op(Opcodes.POP).jump(Opcodes.GOTO, targets.apply(taken.get(i).target()));
    }
    if (starts.verified != null) {
      caseOf(code, verify).op(Opcodes.POP).jump(Opcodes.GOTO, starts.verified);
    }
    if (versions == Versions.BOTH) {
      caseOf(code, original).op(Opcodes.POP).jump(Opcodes.GOTO, starts.original);
    }
    caseOf(code, declined);
    if (versions == Versions.NEST_AFTER_VISIT) {
      code.op(Opcodes.DUP).call("contextAfter").store(Snippet.OBJECT, body.contextSlot + depth);
      code.call("leadsToCopy").number(Thresholds.slot(firstThreshold, number) + Thresholds.COPY);
      return code.call("isOn").op(Opcodes.IAND).jump(Opcodes.IFNE, starts.original);
    }
    return versions.staysInPolling()
        ? code.call("contextAfter").store(Snippet.OBJECT, body.contextSlot + depth)
        : code.op(Opcodes.POP);
  }

  /** The code on the way from the loop to one of its exits. */
  Snippet exitCode(LabelNode label, Block target) {
    return body.snippet(depth).target(label, body.frames.at(target)).call("close", number);
  }

  /** The code on the way from the verified version to one of its exits. */
  Snippet reportCode(LabelNode label, int exit) {
    Snippet code = body.snippet(depth).target(label, body.frames.at(exits().get(exit).target()));
    code.call("outs", number);
    for (Slot out : exits().get(exit).outs()) {
      if (out.kind() != Kind.REF) {
        LiveIns.putBits(code, out);
      }
    }
    return code.number(exit).call("verified");
  }

  private Snippet caseOf(Snippet code, LabelNode label) {
    return code.target(label, body.frames.at(header, Frames.OBJECT));
  }

  private void pushVisit(Snippet code, int thresholdSlot) {
    // The first visit uses the span of the entry, and a loop that does not poll has no later visit.
    if (versions == Versions.ORIGINAL) {
      code.op(Opcodes.LCONST_0);
    } else {
      exitTest.pushSpan(code);
    }
    code.call("values", number);
    liveIns.pass(code, thresholdSlot);
  }

  /**
   * The numeric locals that are carried from one iteration to the next. A gate that runs some
   * iterations changes them.
   */
  private List<Slot> carried() {
    List<Slot> carried = new ArrayList<>();
    for (Slot slot : hasGate() ? boundary.liveIns() : List.<Slot>of()) {
      if (slot.kind() != Kind.REF && operands.changes(slot.index())) {
        carried.add(slot);
      }
    }
    return carried;
  }

  /** Writes the code that sets a local from the visit on the stack. */
  private void take(Snippet code, Slot slot, Block at) {
    Type type = Snippet.typeOf(slot.kind());
    code.op(Opcodes.DUP).number(slot.index());
    if (slot.kind() == Kind.REF) {
      code.call("reference")
          .add(
              new TypeInsnNode(
                  Opcodes.CHECKCAST,
                  Objects.requireNonNull(body.frames.arrayType(at, slot.index()))));
    } else {
      code.call("bits").fromBits(type);
    }
    code.store(type, slot.index());
  }

  private void takeOuts(Snippet code, Exit exit, List<Slot> taken) {
    BitSet set = new BitSet();
    for (Slot out : exit.outs()) {
      set.set(out.index());
      if (!isAmong(out, taken)) {
        take(code, out, exit.target());
      }
    }
    // The frame at the exit may list a variable that the loop sets and that nothing reads.
    for (int slot = 0; slot < body.contextSlot; slot++) {
      Object wanted = body.frames.type(exit.target(), slot);
      if (operands.changes(slot)
          && !set.get(slot)
          && !wanted.equals(Opcodes.TOP)
          && !wanted.equals(body.frames.type(header, slot))) {
        clear(code, wanted, slot);
      }
    }
  }

  private static boolean isAmong(Slot slot, List<Slot> slots) {
    for (Slot other : slots) {
      if (other.index() == slot.index() && other.kind() == slot.kind()) {
        return true;
      }
    }
    return false;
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
      code.op(Opcodes.ACONST_NULL).store(Snippet.OBJECT, slot);
    }
  }
}
