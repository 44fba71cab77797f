package dev.updraft.flow;

import dev.updraft.ir.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/** Which locals each block reads and writes, and which are live, of what kind, as it starts. */
final class Liveness {
  private final List<BitSet> read = new ArrayList<>();
  private final List<BitSet> written = new ArrayList<>();
  private final List<BitSet> live = new ArrayList<>();
  private final List<@Nullable Frame<BasicValue>> frames = new ArrayList<>();

  Liveness(MethodFlow flow) {
    flow.blocks().forEach(this::scan);
    boolean changed = true;
    while (changed) {
      changed = false;
      for (int i = flow.order().size() - 1; i >= 0; i--) {
        changed |= widen(flow.order().get(i));
      }
    }
    try {
      Frame<BasicValue>[] all =
          new Analyzer<>(new BasicInterpreter()).analyze(flow.owner(), flow.method());
      for (Block block : flow.blocks()) {
        frames.add(all[flow.method().instructions.indexOf(block.first())]);
      }
    } catch (AnalyzerException e) {
      // The JVM will reject this code; no loop of it gets a boundary.
      flow.blocks().forEach(block -> frames.add(null));
    }
  }

  boolean isLive(Block block, int slot) {
    return live.get(block.index()).get(slot);
  }

  BitSet read(Block block) {
    return read.get(block.index());
  }

  BitSet written(Block block) {
    return written.get(block.index());
  }

  boolean startsWithEmptyStack(Block block) {
    Frame<BasicValue> frame = frames.get(block.index());
    return frame != null && frame.getStackSize() == 0;
  }

  /** Null for a local without a value, or with a subroutine's return address. */
  @Nullable Kind kind(Block block, int slot) {
    Frame<BasicValue> frame = frames.get(block.index());
    Type type = frame == null ? null : frame.getLocal(slot).getType();
    return type == null || type.getSort() == Type.VOID
        ? null
        : Kind.ofDescriptor(type.getDescriptor().charAt(0));
  }

  private void scan(Block block) {
    BitSet reads = new BitSet();
    BitSet writes = new BitSet();
    for (AbstractInsnNode instruction : block.code) {
      if (instruction instanceof IincInsnNode increment) {
        reads.set(increment.var, reads.get(increment.var) || !writes.get(increment.var));
        writes.set(increment.var);
      } else if (instruction instanceof VarInsnNode access) {
        if (access.getOpcode() >= Opcodes.ISTORE && access.getOpcode() <= Opcodes.ASTORE) {
          writes.set(access.var);
        } else if (!writes.get(access.var)) {
          reads.set(access.var);
        }
      }
    }
    read.add(reads);
    written.add(writes);
    live.add((BitSet) reads.clone());
  }

  private boolean widen(Block block) {
    BitSet needed = new BitSet();
    block.next.forEach(next -> needed.or(live.get(next.index())));
    needed.andNot(written(block));
    block.catchers.forEach(handler -> needed.or(live.get(handler.index())));
    BitSet known = live.get(block.index());
    needed.andNot(known);
    known.or(needed);
    return !needed.isEmpty();
  }
}
