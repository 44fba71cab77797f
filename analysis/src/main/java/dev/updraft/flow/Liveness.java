package dev.updraft.flow;

import dev.updraft.ir.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Which locals each block reads and writes, and which are live, of what kind, as it starts. In code
 * that the JVM accepts, a live local has the kind of the instructions that will read it. So the
 * sets of live locals hold uses, each of which is a slot and the way in which it is read.
 */
final class Liveness {
  /** In the order of the opcodes that load them. */
  private static final Kind[] LOADED = {Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE, Kind.REF};

  /** The use of a subroutine's return address. It comes after those of the kinds. */
  private static final int RETURN_ADDRESS = LOADED.length;

  private static final int USES_PER_SLOT = RETURN_ADDRESS + 1;

  private final List<BitSet> read = new ArrayList<>();
  private final List<BitSet> written = new ArrayList<>();
  private final List<BitSet> killed = new ArrayList<>();
  private final List<BitSet> live = new ArrayList<>();

  Liveness(MethodFlow flow) {
    flow.blocks().forEach(this::scan);
    List<Block> order = flow.order();
    boolean changed = true;
    while (changed) {
      changed = false;
      for (int i = order.size() - 1; i >= 0; i--) {
        changed |= widen(order.get(i));
      }
    }
  }

  boolean isLive(Block block, int slot) {
    int use = live.get(block.index()).nextSetBit(slot * USES_PER_SLOT);
    return use >= 0 && use / USES_PER_SLOT == slot;
  }

  BitSet read(Block block) {
    return read.get(block.index());
  }

  BitSet written(Block block) {
    return written.get(block.index());
  }

  /** The kind of a live local. Null for a subroutine's return address, or if its uses disagree. */
  @Nullable Kind kind(Block block, int slot) {
    BitSet uses = live.get(block.index()).get(slot * USES_PER_SLOT, (slot + 1) * USES_PER_SLOT);
    return uses.cardinality() == 1 && !uses.get(RETURN_ADDRESS) ? LOADED[uses.length() - 1] : null;
  }

  private void scan(Block block) {
    BitSet reads = new BitSet();
    BitSet writes = new BitSet();
    BitSet uses = new BitSet();
    BitSet kills = new BitSet();
    for (AbstractInsnNode instruction : block.code) {
      int slot =
          instruction instanceof VarInsnNode access
              ? access.var
              : instruction instanceof IincInsnNode increment ? increment.var : -1;
      if (slot >= 0 && !writes.get(slot)) {
        int opcode = instruction.getOpcode();
        if (opcode < Opcodes.ISTORE || opcode > Opcodes.ASTORE) {
          reads.set(slot);
          uses.set(slot * USES_PER_SLOT + use(opcode));
        }
        if (opcode >= Opcodes.ISTORE && opcode != Opcodes.RET) {
          writes.set(slot);
          kills.set(slot * USES_PER_SLOT, (slot + 1) * USES_PER_SLOT);
        }
      }
    }
    read.add(reads);
    written.add(writes);
    killed.add(kills);
    live.add(uses);
  }

  private static int use(int opcode) {
    return switch (opcode) {
      case Opcodes.IINC -> 0;
      case Opcodes.RET -> RETURN_ADDRESS;
      default -> opcode - Opcodes.ILOAD;
    };
  }

  private boolean widen(Block block) {
    BitSet needed = new BitSet();
    block.next.forEach(next -> needed.or(live.get(next.index())));
    needed.andNot(killed.get(block.index()));
    block.catchers.forEach(handler -> needed.or(live.get(handler.index())));
    BitSet known = live.get(block.index());
    needed.andNot(known);
    known.or(needed);
    return !needed.isEmpty();
  }
}
