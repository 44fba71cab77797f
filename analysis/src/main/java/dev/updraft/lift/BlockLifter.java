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
  final List<OutEdge> departures = new ArrayList<>();

  private final NestBuilder builder;
  private final InlinedCall activation;
  private final @Nullable NaturalLoop loop;
  private final Map<Block, List<Edge>> arriving = new HashMap<>();
  private final Set<Block> visited = new HashSet<>();
  private final List<Edge> returns = new ArrayList<>();
  Refusal obstacle = new Refusal(Refusal.NO_EFFECT, "it never repeats");

  private BlockLifter(NestBuilder builder, InlinedCall activation, @Nullable NaturalLoop loop) {
    this.builder = builder;
    this.activation = activation;
    this.loop = loop;
  }

  /** The frame with which a method returns. Refuses if it cannot. */
  static FrameState ofMethod(NestBuilder builder, InlinedCall activation, Edge start) {
    BlockLifter region = new BlockLifter(builder, activation, null);
    region.walk(activation.flow().order(), start);
    if (region.returns.isEmpty()) {
      throw new Refused(region.obstacle);
    }
    return Edge.join(region.returns).frame();
  }

  /** One pass from a loop's header to its end or out of it. */
  static BlockLifter ofPass(
      NestBuilder builder, InlinedCall activation, NaturalLoop loop, Edge start) {
    BlockLifter region = new BlockLifter(builder, activation, loop);
    region.walk(loop.blocks(), start);
    return region;
  }

  /** Refuses if the iteration can never be followed by another. */
  static BlockLifter ofIteration(
      NestBuilder builder, InlinedCall activation, NaturalLoop loop, FrameState start) {
    BlockLifter region =
        ofPass(builder, activation, loop, new Edge(builder.pool.truth(true), start));
    if (region.latches.isEmpty() && !region.obstacle.reason().equals(Refusal.NO_EFFECT)) {
      throw new Refused(region.obstacle);
    }
    return region;
  }

  private void walk(List<Block> blocks, Edge start) {
    Refusal hopeless = builder.prunedPaths.whyPruned(activation, null, blocks.get(0));
    if (hopeless != null) {
      throw new Refused(hopeless);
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
          builder.prunedPaths.prune(activation, null, block, refused.refusal());
          throw new PrunedPaths.Retry();
        }
      }
    }
  }

  private void visit(Block block, Edge edge) {
    MethodFlow flow = activation.flow();
    NaturalLoop innermost = flow.innermostLoop(block);
    builder.guard = edge.guard();
    if (innermost != null && !innermost.equals(loop)) {
      leave(edge.guard(), builder.unrolling.lift(activation, innermost, edge));
      return;
    }
    FrameState frame = edge.frame().copy();
    for (AbstractInsnNode instruction : block.instructions()) {
      builder.countInstruction();
      builder.place = activation.place(instruction);
      if (!Branches.jumps(instruction)) {
        new InstructionLifter(builder, activation, frame).run(instruction);
      }
    }
    if (block.last().getOpcode() == Opcodes.ATHROW) {
      throw builder.refuse(Refusal.EXCEPTION, "it throws");
    }
    if (block.successors().isEmpty()) {
      returns.add(new Edge(edge.guard(), frame));
      return;
    }
    List<OutEdge> ways = new ArrayList<>();
    Branches.of(builder, flow, block, frame)
        .forEach((to, condition) -> ways.add(new OutEdge(block, to, new Edge(condition, frame))));
    leave(edge.guard(), ways);
  }

  /** The guards of the ways are the conditions for taking them. */
  private void leave(Expr guard, List<OutEdge> ways) {
    List<OutEdge> open = new ArrayList<>();
    Expr goesOn = guard.like(1);
    for (OutEdge way : ways) {
      Refusal why = whyPruned(way);
      if (why == null) {
        open.add(way);
      } else {
        builder.fault(guard.and(way.edge().guard()), why);
        goesOn = goesOn.and(way.edge().guard().not());
        if (!why.reason().equals(Refusal.EXCEPTION)
            || obstacle.reason().equals(Refusal.NO_EFFECT)) {
          obstacle = why;
        }
      }
    }
    if (open.isEmpty()) {
      throw new Refused(obstacle);
    }
    for (OutEdge way : open) {
      Expr taken = open.size() == 1 ? guard : guard.and(way.edge().guard().given(goesOn));
      if (!taken.isFalse()) {
        follow(way, taken);
      }
    }
  }

  private @Nullable Refusal whyPruned(OutEdge way) {
    if (way.to().last().getOpcode() == Opcodes.ATHROW && !endsTheNest(way.to())) {
      Origin origin = new Origin("it throws", activation.place(way.to().last()));
      return new Refusal(Refusal.EXCEPTION, origin.toString());
    }
    return builder.prunedPaths.whyPruned(activation, way.from(), way.to());
  }

  private boolean endsTheNest(Block block) {
    return activation.calls().isEmpty() && !builder.prunedPaths.root.contains(block);
  }

  private void follow(OutEdge way, Expr guard) {
    Block to = way.to();
    FrameState frame = way.edge().frame().copy();
    for (int slot = 0; slot < frame.locals.length; slot++) {
      if (!activation.flow().isLive(to, slot)) {
        frame.locals[slot] = null;
      }
    }
    Edge edge = new Edge(guard, frame);
    if (loop != null && to.equals(loop.header())) {
      latches.add(edge);
    } else if (loop != null && !loop.contains(to)) {
      departures.add(new OutEdge(way.from(), to, edge));
    } else if (visited.contains(to)) {
      throw builder.refuse(Refusal.CONTROL_FLOW, "it jumps into the middle of a cycle");
    } else {
      arriving.computeIfAbsent(to, block -> new ArrayList<>()).add(edge);
    }
  }
}
