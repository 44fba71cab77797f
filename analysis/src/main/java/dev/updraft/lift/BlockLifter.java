package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;

/** Lifts, once each, the blocks of a method or of one iteration of a loop. */
final class BlockLifter {
  /** An edge that leaves a loop. */
  record OutEdge(Block from, Block to, Edge edge) {}

  final List<Edge> latches = new ArrayList<>();
  final List<OutEdge> exits = new ArrayList<>();

  private final NestBuilder builder;
  private final InlinedCall inlined;
  private final @Nullable NaturalLoop loop;
  private final Map<Block, List<Edge>> arriving = new HashMap<>();
  private final Set<Block> visited = new HashSet<>();
  private final List<Edge> returns = new ArrayList<>();
  Refusal refusal = new Refusal(Refusal.NO_EFFECT, "it never repeats");

  private BlockLifter(NestBuilder builder, InlinedCall inlined, @Nullable NaturalLoop loop) {
    this.builder = builder;
    this.inlined = inlined;
    this.loop = loop;
  }

  /** The frame with which a method returns. Refuses if it cannot. */
  static FrameState ofMethod(NestBuilder builder, InlinedCall inlined, Edge start) {
    BlockLifter blockLifter = new BlockLifter(builder, inlined, null);
    blockLifter.walk(inlined.flow().order(), start);
    if (blockLifter.returns.isEmpty()) {
      throw new Refused(blockLifter.refusal);
    }
    return Edge.join(blockLifter.returns).frame();
  }

  /** One pass from a loop's header to its end or out of it. */
  static BlockLifter ofPass(
      NestBuilder builder, InlinedCall inlined, NaturalLoop loop, Edge start) {
    BlockLifter blockLifter = new BlockLifter(builder, inlined, loop);
    blockLifter.walk(loop.blocks(), start);
    return blockLifter;
  }

  /** Refuses if the iteration can never be followed by another. */
  static BlockLifter ofIteration(
      NestBuilder builder, InlinedCall inlined, NaturalLoop loop, FrameState start) {
    BlockLifter blockLifter =
        ofPass(builder, inlined, loop, new Edge(builder.pool.truth(true), start));
    if (blockLifter.latches.isEmpty() && !blockLifter.refusal.reason().equals(Refusal.NO_EFFECT)) {
      throw new Refused(blockLifter.refusal);
    }
    return blockLifter;
  }

  private void walk(List<Block> blocks, Edge start) {
    Refusal pruned = builder.prunedPaths.whyPruned(inlined, null, blocks.get(0));
    if (pruned != null) {
      throw new Refused(pruned);
    }
    arriving.put(blocks.get(0), new ArrayList<>(List.of(start)));
    for (Block block : blocks) {
      List<Edge> edges = arriving.remove(block);
      visited.add(block);
      if (edges != null) {
        try {
          visit(block, Edge.join(edges));
        } catch (Refused refused) {
          if (refused.refusal().reason().equals(Refusal.TOO_LARGE) || block.equals(blocks.get(0))) {
            throw refused;
          }
          builder.prunedPaths.prune(inlined, null, block, refused.refusal());
          throw new PrunedPaths.Retry();
        }
      }
    }
  }

  private void visit(Block block, Edge edge) {
    MethodFlow flow = inlined.flow();
    NaturalLoop innermost = flow.innermostLoop(block);
    builder.guard = edge.guard();
    if (innermost != null && !innermost.equals(loop)) {
      if (builder.prunedPaths.root == null) {
        throw builder.refuse(Refusal.CONTROL_FLOW, "it has a loop");
      }
      leave(edge.guard(), builder.unrolling.lift(inlined, innermost, edge));
      return;
    }
    // Each join of two paths adds a choice, so a long run of branches makes deep values too.
    FrameState frame = edge.frame().map(value -> DeepValues.limit(builder, value, edge.frame()));
    for (AbstractInsnNode instruction : block.instructions()) {
      builder.countInstruction(inlined);
      builder.location = inlined.location(instruction);
      if (!Branches.jumps(instruction)) {
        new InstructionLifter(builder, inlined, frame).run(instruction);
      }
    }
    if (block.last().getOpcode() == Opcodes.ATHROW) {
      throw builder.refuse(Refusal.EXCEPTION, "it throws");
    }
    if (block.successors().isEmpty()) {
      returns.add(new Edge(edge.guard(), frame));
      return;
    }
    List<OutEdge> outEdges = new ArrayList<>();
    Branches.of(builder, flow, block, frame)
        .forEach(
            (to, condition) -> outEdges.add(new OutEdge(block, to, new Edge(condition, frame))));
    leave(edge.guard(), outEdges);
  }

  /** Follows the edges out of a block. Each edge's guard is the condition for taking it. */
  private void leave(Expr guard, List<OutEdge> outEdges) {
    List<OutEdge> open = new ArrayList<>();
    Expr goesOn = guard.like(1);
    for (OutEdge outEdge : outEdges) {
      Refusal why = whyPruned(outEdge);
      if (why == null) {
        open.add(outEdge);
      } else {
        builder.fault(guard.and(outEdge.edge().guard()), why);
        goesOn = goesOn.and(outEdge.edge().guard().not());
        if (!why.reason().equals(Refusal.EXCEPTION) || refusal.reason().equals(Refusal.NO_EFFECT)) {
          refusal = why;
        }
      }
    }
    if (open.isEmpty()) {
      throw new Refused(refusal);
    }
    for (OutEdge outEdge : open) {
      Expr taken = open.size() == 1 ? guard : guard.and(outEdge.edge().guard().given(goesOn));
      if (!taken.isFalse()) {
        follow(outEdge, taken);
      }
    }
  }

  private @Nullable Refusal whyPruned(OutEdge outEdge) {
    if (outEdge.to().last().getOpcode() == Opcodes.ATHROW && !endsTheNest(outEdge.to())) {
      Origin origin = new Origin("it throws", inlined.location(outEdge.to().last()));
      return new Refusal(Refusal.EXCEPTION, origin.toString());
    }
    return builder.prunedPaths.whyPruned(inlined, outEdge.from(), outEdge.to());
  }

  private boolean endsTheNest(Block block) {
    NaturalLoop root = builder.prunedPaths.root;
    return root != null && inlined.calls().isEmpty() && !root.contains(block);
  }

  private void follow(OutEdge outEdge, Expr guard) {
    Block to = outEdge.to();
    FrameState frame = outEdge.edge().frame().copy();
    for (int slot = 0; slot < frame.locals.length; slot++) {
      if (!inlined.flow().isLive(to, slot)) {
        frame.locals[slot] = null;
      }
    }
    Edge edge = new Edge(guard, frame);
    if (loop != null && to.equals(loop.header())) {
      latches.add(edge);
    } else if (loop != null && !loop.contains(to)) {
      exits.add(new OutEdge(outEdge.from(), to, edge));
    } else if (visited.contains(to)) {
      throw builder.refuse(Refusal.CONTROL_FLOW, "it jumps into the middle of a cycle");
    } else {
      arriving.computeIfAbsent(to, block -> new ArrayList<>()).add(edge);
    }
  }
}
