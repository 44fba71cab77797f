package dev.updraft.flow;

import dev.updraft.ir.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * What must pass between a frame and whatever runs one of its loops.
 *
 * @param liveIns the locals that the loop touches and that are live as it starts
 * @param exits where the loop can go on without an exception, in the order of the code
 */
public record LoopBoundary(List<Slot> liveIns, List<Exit> exits) {

  /** A block after the loop, and the locals that the loop writes and that are live there. */
  public record Exit(Block target, List<Slot> outs) {}

  /** Empty if operands are on the stack as the loop starts or ends. */
  public static Optional<LoopBoundary> of(MethodFlow flow, NaturalLoop loop) {
    Liveness locals = flow.locals();
    BitSet written = new BitSet();
    BitSet touched = new BitSet();
    BitSet targets = new BitSet();
    for (Block block : loop.blocks()) {
      written.or(locals.written(block));
      touched.or(locals.read(block));
      for (Block next : block.next) {
        if (!loop.contains(next)) {
          targets.set(next.index());
        }
      }
    }
    touched.or(written);
    List<Exit> exits = new ArrayList<>();
    for (int index = targets.nextSetBit(0); index >= 0; index = targets.nextSetBit(index + 1)) {
      Block target = flow.blocks().get(index);
      Optional<List<Slot>> outs = slots(flow, target, written);
      if (outs.isEmpty()) {
        return Optional.empty();
      }
      exits.add(new Exit(target, outs.get()));
    }
    return slots(flow, loop.header(), touched)
        .map(liveIns -> new LoopBoundary(liveIns, List.copyOf(exits)));
  }

  private static Optional<List<Slot>> slots(MethodFlow flow, Block block, BitSet candidates) {
    if (flow.stack().at(block) != 0) {
      return Optional.empty();
    }
    Liveness locals = flow.locals();
    List<Slot> slots = new ArrayList<>();
    for (int slot = candidates.nextSetBit(0); slot >= 0; slot = candidates.nextSetBit(slot + 1)) {
      if (locals.isLive(block, slot)) {
        Kind kind = locals.kind(block, slot);
        if (kind == null) {
          return Optional.empty();
        }
        slots.add(new Slot(slot, kind));
      }
    }
    return Optional.of(List.copyOf(slots));
  }
}
