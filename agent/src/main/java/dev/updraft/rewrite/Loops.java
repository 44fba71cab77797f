package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.LoopBoundary.Exit;
import dev.updraft.flow.NaturalLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;

/** Gives the loops of one method their gates and their copies, and connects them. */
final class Loops {
  private final Body body;
  private final Map<Block, WovenLoop> byHeader = new LinkedHashMap<>();
  private final Map<Block, LabelNode> entries = new HashMap<>();
  private final Map<WovenLoop, LabelNode> plain = new HashMap<>();
  private final Map<WovenLoop, LabelNode> verified = new HashMap<>();
  private final Map<WovenLoop, LabelNode> heads = new HashMap<>();
  private final List<LoopCopy> copies = new ArrayList<>();

  /** Call this before the method is changed. */
  Loops(Body body) throws CannotWeave {
    this.body = body;
    if (body.flow.loops().isEmpty()) {
      return;
    }
    Operands operands = new Operands(body);
    for (NaturalLoop loop : body.flow.loops()) {
      LoopBoundary boundary = LoopBoundary.of(body.flow, loop).orElse(null);
      if (boundary != null && isWeavable(loop, boundary)) {
        byHeader.put(loop.header(), new WovenLoop(body, loop, boundary, operands));
      }
    }
  }

  boolean hasGate(NaturalLoop loop) {
    WovenLoop woven = byHeader.get(loop.header());
    return woven != null && woven.canHaveGate();
  }

  /**
   * Makes the copies and the room for the gates. The guards come next, and then {@link #finish}.
   */
  void prepare(Depth depth, boolean verifies) {
    for (WovenLoop woven : byHeader.values()) {
      for (Exit exit : woven.exits()) {
        labelEntry(exit.target());
      }
      NaturalLoop parent = woven.loop.parent();
      if (parent != null && woven.canHaveGate()) {
        body.point(parent).markLeading();
      }
    }
    for (WovenLoop woven : byHeader.values()) {
      boolean wanted =
          depth == Depth.ALL_COPIES || (depth == Depth.INNERMOST_COPIES && isInnermost(woven.loop));
      if (wanted && LoopCopy.isPossible(woven.loop)) {
        LoopCopy copy = new LoopCopy(body, woven.loop, target -> labelFrom(woven, target));
        copies.add(copy);
        plain.put(woven, copy.header());
      }
      if (verifies && woven.canHaveGate()) {
        copyForVerifying(woven);
      }
    }
    for (WovenLoop woven : byHeader.values()) {
      LabelNode head = new LabelNode();
      body.before(woven.loop.header().first(), body.snippet().add(head));
      heads.put(woven, head);
    }
  }

  void addAlarms(PlainVersion version, int id) {
    for (WovenLoop woven : byHeader.values()) {
      if (woven.canHaveAlarm()) {
        version.addAlarm(woven, id);
      }
    }
  }

  /** Returns the copies, which belong at the end of the method. */
  InsnList finish() {
    for (WovenLoop woven : byHeader.values()) {
      redirectBackEdges(woven);
    }
    for (WovenLoop woven : byHeader.values()) {
      body.after(
          Objects.requireNonNull(heads.get(woven)),
          woven.head(target -> labelFrom(woven, target), plain.get(woven), verified.get(woven)));
    }
    InsnList tail = new InsnList();
    for (LoopCopy copy : copies) {
      tail.add(copy.code);
      body.method.tryCatchBlocks.addAll(copy.handlers);
      if (!copy.variables.isEmpty()) {
        body.method.localVariables.addAll(copy.variables);
      }
    }
    return tail;
  }

  private boolean isWeavable(NaturalLoop loop, LoopBoundary boundary) {
    boolean weavable =
        !body.isBeforeSuper(loop.header().first()) && body.frames.canRepeat(loop.header());
    for (Exit exit : boundary.exits()) {
      weavable &= body.frames.canRepeat(exit.target());
    }
    return weavable;
  }

  private boolean isInnermost(NaturalLoop loop) {
    for (NaturalLoop other : body.flow.loops()) {
      if (other.parent() == loop) {
        return false;
      }
    }
    return true;
  }

  private void labelEntry(Block block) {
    if (!entries.containsKey(block)) {
      LabelNode label = new LabelNode();
      entries.put(block, label);
      body.before(
          block.first(),
          body.snippet().target(label, body.hasFrame(block) ? null : body.frames.at(block)));
    }
  }

  /**
   * Where a loop's exit leads. Into an enclosing loop's header it does not pass that gate again.
   */
  private LabelNode labelFrom(WovenLoop from, Block target) {
    WovenLoop next = byHeader.get(target);
    return next != null && next.loop.contains(from.loop.header())
        ? next.again
        : Objects.requireNonNull(entries.get(target));
  }

  private void copyForVerifying(WovenLoop woven) {
    Map<Block, LabelNode> reports = new HashMap<>();
    for (Exit exit : woven.exits()) {
      reports.put(exit.target(), new LabelNode());
    }
    LoopCopy copy =
        new LoopCopy(body, woven.loop, target -> Objects.requireNonNull(reports.get(target)));
    for (int i = 0; i < woven.exits().size(); i++) {
      Block target = woven.exits().get(i).target();
      LabelNode report = Objects.requireNonNull(reports.get(target));
      copy.code.add(woven.report(i, report, labelFrom(woven, target)).code);
    }
    copies.add(copy);
    verified.put(woven, copy.header());
  }

  private void redirectBackEdges(WovenLoop woven) {
    Block header = woven.loop.header();
    for (Block latch : header.predecessors()) {
      if (woven.loop.contains(latch)) {
        AbstractInsnNode last = latch.last();
        Jumps.redirect(last, label -> leadsTo(label, header) ? woven.again : label);
        if (latch.index() + 1 == header.index() && Jumps.fallsThrough(last)) {
          body.method.instructions.insertBefore(
              body.original[body.start(header)],
              body.snippet().jump(Opcodes.GOTO, woven.again).code);
        }
      }
    }
  }

  private boolean leadsTo(LabelNode label, Block block) {
    return body.position(label) >= 0 && body.flow.blockOf(label) == block;
  }
}
