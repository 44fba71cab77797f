package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Refusal;
import dev.updraft.weaving.classes.LambdaClasses;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.hooks.InvariantOperands;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Chooses the loops of a method that get a gate, and the versions in which each is written. */
final class GatedLoops {
  /**
   * A loop with more instructions than this is not written twice, unless it is an innermost one
   * that must have guards, or a nest without calls in a small method.
   */
  private static final int LARGEST_COPIED = 150;

  /** HotSpot compiles a method with no more instructions than this in about 0.1 s. */
  private static final int LARGEST_RECOMPILED = 300;

  /** Omitting a gate saves about this many bytes, with the guards of the code around it. */
  private static final int BYTES_PER_GATE = 130;

  private final MethodBody body;
  private final BitSet omitted;
  private final Map<NaturalLoop, WovenLoop> woven = new LinkedHashMap<>();
  private final List<Map.Entry<String, Refusal>> withoutGate = new ArrayList<>();
  private int deepest;

  /** What a loop holds, its inner loops included. */
  private static final class Contents {
    int instructions;
    int calls;
    boolean callsProgram;
    boolean usesOtherClasses;
    boolean locks;
    boolean accumulates;
  }

  /**
   * A loop whose index is {@code omitted} counts as part of the code around it. With {@code
   * skipsTiny}, so does a loop of a few iterations.
   */
  GatedLoops(MethodBody body, WeavingLevel level, boolean skipsTiny, BitSet omitted) {
    this.body = body;
    this.omitted = omitted;
    List<NaturalLoop> all = body.flow.loops();
    Map<NaturalLoop, WovenLoop> chosen = new HashMap<>();
    Set<NaturalLoop> outer = new HashSet<>();
    int size = 0;
    for (Block block : body.flow.blocks()) {
      size += block.instructions().size();
    }
    // A loop comes before those inside it, so this order settles the inner ones first.
    for (int i = all.size() - 1; i >= 0; i--) {
      NaturalLoop loop = all.get(i);
      boolean encloses = outer.contains(loop);
      LoopBoundary boundary = LoopBoundary.of(body.flow, loop).orElse(null);
      if (boundary == null || !isWeavable(loop, boundary)) {
        Refusal why = boundary == null ? MissingGate.IN_EXPRESSION : MissingGate.BEFORE_SUPER;
        withoutGate.add(0, Map.entry(body.site(loop), why));
      } else if (!omitted.get(loop.index())) {
        InvariantOperands operands = new InvariantOperands(body.flow, loop, boundary);
        ExitTest test = new ExitTest(body, loop, operands, level.guardsData());
        Contents contents = contentsOf(loop);
        boolean flat = !encloses && !contents.callsProgram && !holdsOmitted(loop);
        if (!flat || !skipsTiny || !isTiny(loop, test)) {
          LoopWeight weight =
              new LoopWeight(
                  LoopOperations.of(loop),
                  flat,
                  contents.accumulates || carriesFloat(boundary, operands),
                  size);
          WovenLoop.Versions versions =
              encloses
                  ? versionsOfOuter(loop, contents, level, size)
                  : versionsOfInnermost(contents, level);
          chosen.put(loop, new WovenLoop(body, loop, boundary, operands, test, versions, weight));
          encloses = true;
        }
      }
      if (encloses && loop.parent() != null) {
        outer.add(loop.parent());
      }
    }
    for (NaturalLoop loop : all) {
      WovenLoop one = chosen.get(loop);
      if (one != null) {
        one.register(around(loop.parent()));
        woven.put(loop, one);
        deepest = Math.max(deepest, one.depth());
        if (one.whyNoGate != null) {
          withoutGate.add(Map.entry(body.site(loop), one.whyNoGate));
        }
      }
    }
  }

  /** In the order of the code. */
  Collection<WovenLoop> all() {
    return woven.values();
  }

  /** The greatest depth to which woven loops nest. */
  int deepest() {
    return deepest;
  }

  /** The sites of the loops that cannot have a gate, each with the reason. */
  List<Map.Entry<String, Refusal>> withoutGate() {
    return withoutGate;
  }

  /**
   * Chooses the loops to omit in the next attempt, so that the method becomes shorter by about
   * {@code bytes}. The deepest go first, and of those the smallest, because a launch is least
   * likely to pay for them. Returns null if no more can go.
   *
   * @param keepsOutermost if false, all loops but one may go
   */
  @Nullable BitSet omitMore(int bytes, boolean keepsOutermost) {
    Map<Long, NaturalLoop> byWorth = new TreeMap<>();
    for (WovenLoop one : woven.values()) {
      if (one.depth() > 1 || !keepsOutermost) {
        long size = contentsOf(one.loop).instructions;
        byWorth.put(((long) -one.depth() << 40) + (size << 20) + one.loop.index(), one.loop);
      }
    }
    int count = Math.min(1 + bytes / BYTES_PER_GATE, Math.min(byWorth.size(), woven.size() - 1));
    if (count <= 0) {
      return null;
    }
    BitSet more = (BitSet) omitted.clone();
    for (NaturalLoop loop : new ArrayList<>(byWorth.values()).subList(0, count)) {
      more.set(loop.index());
    }
    return more;
  }

  /** The innermost woven loop that holds a block. */
  @Nullable WovenLoop around(Block block) {
    return around(body.flow.innermostLoop(block));
  }

  private @Nullable WovenLoop around(@Nullable NaturalLoop innermost) {
    NaturalLoop loop = innermost;
    while (loop != null && !woven.containsKey(loop)) {
      loop = loop.parent();
    }
    return loop == null ? null : woven.get(loop);
  }

  private WovenLoop.Versions versionsOfOuter(
      NaturalLoop loop, Contents contents, WeavingLevel level, int methodSize) {
    if (contents.locks || !level.followsCalls() || level == WeavingLevel.COARSE_GUARDS) {
      return WovenLoop.Versions.POLLING;
    }
    if (contents.callsProgram) {
      return contents.instructions <= LARGEST_COPIED
          ? WovenLoop.Versions.NEST
          : WovenLoop.Versions.POLLING;
    }
    // HotSpot compiles the method again when an entry changes to the copy. That pays only for a
    // long entry, which an inner loop, a lambda or a single sweep over a grid seldom has.
    boolean repaysChange =
        loop.parent() == null
            && loopsWithin(loop) > 1
            && methodSize <= LARGEST_RECOMPILED
            && !LambdaClasses.isLambdaBody(body.method.name);
    return repaysChange ? WovenLoop.Versions.NEST_AFTER_VISIT : WovenLoop.Versions.POLLING;
  }

  private static WovenLoop.Versions versionsOfInnermost(Contents contents, WeavingLevel level) {
    if (!level.followsCalls()) {
      return WovenLoop.Versions.ORIGINAL;
    }
    boolean large =
        level == WeavingLevel.COARSE_GUARDS
            || (contents.instructions > LARGEST_COPIED && level != WeavingLevel.ALL_GUARDS);
    if (large && level.guardsData() && !contents.callsProgram) {
      return WovenLoop.Versions.ORIGINAL;
    }
    // HotSpot does not compile a method in which two instructions lock for one handler.
    if (large || contents.locks) {
      return WovenLoop.Versions.POLLING;
    }
    return level.guardsData() || contents.calls > 0 || contents.usesOtherClasses
        ? WovenLoop.Versions.BOTH
        : WovenLoop.Versions.ORIGINAL;
  }

  private int loopsWithin(NaturalLoop outer) {
    int count = 0;
    for (NaturalLoop loop : body.flow.loops()) {
      count += loop != outer && outer.contains(loop.header()) ? 1 : 0;
    }
    return count;
  }

  private boolean holdsOmitted(NaturalLoop loop) {
    boolean holds = false;
    for (int i = omitted.nextSetBit(0); i >= 0; i = omitted.nextSetBit(i + 1)) {
      holds |= loop.contains(body.flow.loops().get(i).header());
    }
    return holds;
  }

  private static boolean isTiny(NaturalLoop loop, ExitTest test) {
    boolean countsUp = false;
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        countsUp |=
            instruction instanceof IincInsnNode step && step.var == test.counter() && step.incr > 0;
      }
    }
    return countsUp && test.hasTinyLimit();
  }

  private static boolean carriesFloat(LoopBoundary boundary, InvariantOperands operands) {
    boolean carries = false;
    for (Slot slot : boundary.liveIns()) {
      carries |= slot.kind().isFloating() && operands.changes(slot.index());
    }
    return carries;
  }

  /**
   * Whether it stores to a floating-point field, or starts an update such as {@code total[0] += x}.
   */
  private static boolean accumulates(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
      return "FD".contains(((FieldInsnNode) instruction).desc);
    }
    int before =
        opcode == Opcodes.DUP2 && instruction.getPrevious() != null
            ? instruction.getPrevious().getOpcode()
            : -1;
    return before >= Opcodes.ICONST_0 && before <= Opcodes.ICONST_5;
  }

  private Contents contentsOf(NaturalLoop loop) {
    Contents contents = new Contents();
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        int opcode = instruction.getOpcode();
        contents.instructions++;
        contents.locks |= opcode == Opcodes.MONITORENTER;
        contents.accumulates |= accumulates(instruction);
        contents.usesOtherClasses |=
            (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC)
                && body.ownField((FieldInsnNode) instruction) == null;
        if (instruction instanceof MethodInsnNode) {
          contents.calls++;
        }
      }
    }
    contents.callsProgram = LoopOperations.callsProgram(loop);
    return contents;
  }

  private boolean isWeavable(NaturalLoop loop, LoopBoundary boundary) {
    boolean weavable =
        !body.isBeforeSuper(loop.header().first()) && body.frames.canRepeat(loop.header());
    for (LoopBoundary.Exit exit : boundary.exits()) {
      weavable &= body.frames.canRepeat(exit.target());
    }
    return weavable;
  }
}
