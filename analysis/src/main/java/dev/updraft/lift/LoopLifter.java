package dev.updraft.lift;

import dev.updraft.flow.NaturalLoop;
import dev.updraft.induction.ExitValues;
import dev.updraft.induction.SolvedLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import dev.updraft.optimise.Forwarding;
import dev.updraft.optimise.Hoisting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Lifts one loop, and says with which values control goes on after it. */
final class LoopLifter {
  private final List<BlockLifter.OutEdge> exits;
  private final Loop raw;
  private final FrameState start;

  LoopLifter(NestBuilder builder, InlinedCall inlined, NaturalLoop loop, Edge entry) {
    Expr counter = builder.pool.variable(Kind.INT);
    builder.guard = entry.guard();
    CarriedVariables variables =
        new CarriedVariables(builder, inlined, loop, counter, entry.frame());
    List<Statement> outer = builder.body;
    builder.body = new ArrayList<>();
    builder.values.enterLoop(outer, entry.guard());
    builder.appends.enterLoop(counter);
    start = variables.start().copy();
    builder.unrolling.enter(inlined, loop, variables.variables());
    builder.lengths.enterLoop(entry.guard());
    BlockLifter iteration = BlockLifter.ofIteration(builder, inlined, loop, variables.start());
    builder.lengths.leaveLoop();
    builder.unrolling.leave();
    Edge latch =
        iteration.latches.isEmpty()
            ? new Edge(builder.pool.truth(false), variables.start())
            : Edge.join(iteration.latches);
    builder.guard = latch.guard();
    List<Loop.Carried> carried = variables.close(latch.frame());
    exits = iteration.exits;
    if (exits.isEmpty()) {
      if (!iteration.refusal.reason().equals(Refusal.NO_EFFECT)) {
        throw new Refused(iteration.refusal);
      }
      throw new Refused(
          Refusal.NOT_COUNTED, "the loop at " + inlined.label(loop) + " has no usual way out");
    }
    Origin origin = new Origin(inlined.label(loop), "");
    Expr once = latch.guard().isFalse() ? builder.pool.integer(1) : null;
    raw = new Loop(entry.guard(), counter, once, latch.guard(), carried, builder.body, origin);
    builder.values.leaveLoop();
    builder.body = outer;
  }

  private LoopLifter(Loop once, FrameState next) {
    exits = List.of();
    raw = once;
    start = next;
  }

  /**
   * Lifts one iteration of the root as a loop of one trip that carries nothing. It faults unless
   * another visit of the header follows, and {@link #start} is the frame of that visit.
   */
  static LoopLifter peeled(
      NestBuilder builder, InlinedCall inlined, NaturalLoop loop, FrameState entry) {
    Expr always = builder.pool.truth(true);
    Expr counter = builder.pool.variable(Kind.INT);
    List<Statement> outer = builder.body;
    builder.body = new ArrayList<>();
    builder.values.enterLoop(outer, always);
    builder.appends.enterLoop(counter);
    builder.unrolling.enter(inlined, loop, new BitSet());
    BlockLifter iteration = BlockLifter.ofIteration(builder, inlined, loop, entry.copy());
    builder.unrolling.leave();
    if (iteration.latches.isEmpty()) {
      throw new Refused(iteration.refusal);
    }
    Edge latch = Edge.join(iteration.latches);
    builder.fault(latch.guard().not(), new Refusal(Refusal.EARLY_EXIT, "the loop ends"));
    Origin origin = new Origin(inlined.label(loop), "");
    Loop once = new Loop(always, counter, counter.like(1), always, List.of(), builder.body, origin);
    builder.values.leaveLoop();
    builder.body = outer;
    return new LoopLifter(once, latch.frame());
  }

  /** Adds a loop within the nest to the current body. */
  static List<BlockLifter.OutEdge> inner(
      NestBuilder builder, InlinedCall inlined, NaturalLoop loop, Edge entry) {
    LoopLifter lifter = new LoopLifter(builder, inlined, loop, entry);
    Hoisting early = new Hoisting(lifter.raw).invariants(true);
    SolvedLoop solved = new SolvedLoop(early.loop(), new Substitution());
    ExitValues values = lifter.exitValues(solved);
    builder.body.addAll(early.before());
    builder.body.addAll(solved.before());
    builder.body.addAll(
        new Hoisting(Forwarding.within(values.loop())).invariants(true).statements());
    return lifter.exitEdges(values);
  }

  /** The loop as the bytecode has it: no trips yet, and every changed local carried. */
  Loop raw() {
    return raw;
  }

  /** The frame with which an iteration of the raw loop starts. */
  FrameState start() {
    return start;
  }

  List<BlockLifter.OutEdge> exits() {
    return exits;
  }

  /** What the exit edges need: their frames, and every condition but the last, which is implied. */
  ExitValues exitValues(SolvedLoop solved) {
    List<Expr> wanted = new ArrayList<>();
    for (int i = 0; i < exits.size(); i++) {
      Edge edge = exits.get(i).edge();
      if (i < exits.size() - 1) {
        wanted.add(edge.guard());
      }
      wanted.addAll(edge.frame().values());
    }
    return solved.exitValues(wanted);
  }

  /** Each exit edge with its condition and frame as they are once the loop has ended. */
  List<BlockLifter.OutEdge> exitEdges(ExitValues values) {
    List<BlockLifter.OutEdge> outEdges = new ArrayList<>();
    Expr rest = raw.guard().like(1);
    for (int i = 0; i < exits.size(); i++) {
      BlockLifter.OutEdge outEdge = exits.get(i);
      Expr taken = i == exits.size() - 1 ? rest : rest.and(values.of(outEdge.edge().guard()));
      rest = rest.and(taken.not());
      Edge edge = new Edge(taken, outEdge.edge().frame().map(values::of));
      outEdges.add(new BlockLifter.OutEdge(outEdge.from(), outEdge.to(), edge));
    }
    return outEdges;
  }
}
