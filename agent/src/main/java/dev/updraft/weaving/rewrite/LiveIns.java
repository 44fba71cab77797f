package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Kind;
import dev.updraft.weaving.hooks.LoopForm;
import dev.updraft.weaving.hooks.Thresholds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.LabelNode;

/**
 * Writes the code that passes a loop's live-ins to a visit.
 *
 * <p>An object that may reach the agent escapes, and HotSpot can then no longer keep its fields or
 * elements in registers. But HotSpot leaves out a branch that has never been taken. So references
 * are passed only if the visit asks for them, and small arrays that the method has allocated only
 * once the loop is about to be offloaded. Until then the agent analyses the loop with placeholders
 * for those arrays.
 */
final class LiveIns {
  /** The hooks take this many ints, or references, in one call. */
  private static final int BATCH = 4;

  private final MethodBody body;
  private final Block header;
  private final List<Slot> ints = new ArrayList<>();
  private final List<Slot> references = new ArrayList<>();
  private final List<Slot> smallArrays = new ArrayList<>();
  private final List<Slot> others = new ArrayList<>();
  private final List<Object> standIns = new ArrayList<>();

  LiveIns(MethodBody body, Block header, LoopBoundary boundary) {
    this.body = body;
    this.header = header;
    for (Slot slot : boundary.liveIns()) {
      Object standIn =
          slot.kind() == Kind.REF ? SmallArrays.standIn(body, header, slot.index()) : null;
      if (standIn != null) {
        smallArrays.add(slot);
        standIns.add(standIn);
      } else {
        (slot.kind() == Kind.REF ? references : slot.kind() == Kind.INT ? ints : others).add(slot);
      }
    }
  }

  LoopForm.Arguments arguments() {
    int[] order = new int[padded(ints) + padded(references) + padded(smallArrays)];
    Arrays.fill(order, -1);
    int start = 0;
    for (List<Slot> group : List.of(ints, references, smallArrays)) {
      for (int i = 0; i < group.size(); i++) {
        order[start + i] = group.get(i).index();
      }
      start += padded(group);
    }
    return new LoopForm.Arguments(order, order.length - padded(smallArrays), List.copyOf(standIns));
  }

  /** Writes the code that adds the live-ins to the visit on the stack. */
  void pass(Snippet code, int thresholdSlot) {
    putBatches(code, ints, Opcodes.ICONST_0, "putInts");
    for (Slot slot : others) {
      putBits(code, slot);
    }
    if (references.isEmpty() && smallArrays.isEmpty()) {
      return;
    }
    LabelNode passed = new LabelNode();
    code.op(Opcodes.DUP).call("needsReferences").jump(Opcodes.IFEQ, passed);
    putBatches(code, references, Opcodes.ACONST_NULL, "putReferences");
    if (!smallArrays.isEmpty()) {
      code.number(thresholdSlot + Thresholds.SMALL_ARRAYS).call("isOn").jump(Opcodes.IFEQ, passed);
      putBatches(code, smallArrays, Opcodes.ACONST_NULL, "putReferences");
    }
    code.target(passed, body.frames.at(header, Frames.OBJECT));
  }

  static void putBits(Snippet code, Slot slot) {
    Type type = Snippet.typeOf(slot.kind());
    code.load(type, slot.index()).toBits(type).number(slot.index()).call("putBits");
  }

  private static int padded(List<Slot> slots) {
    return (slots.size() + BATCH - 1) / BATCH * BATCH;
  }

  private static void putBatches(Snippet code, List<Slot> slots, int padding, String hook) {
    for (int i = 0; i < padded(slots); i++) {
      if (i < slots.size()) {
        code.load(Snippet.typeOf(slots.get(i).kind()), slots.get(i).index());
      } else {
        code.op(padding);
      }
      if (i % BATCH == BATCH - 1) {
        code.call(hook);
      }
    }
  }
}
