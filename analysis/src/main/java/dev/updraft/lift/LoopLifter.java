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
import java.util.List;

/** Lifts one loop, and says with which values control goes on after it. */
final class LoopLifter {
  private final List<BlockLifter.OutEdge> departures;
  private final Loop raw;
  private final FrameState start;

  LoopLifter(NestBuilder builder, InlinedCall activation, NaturalLoop loop, Edge entry) {
    List<Statement> outer = builder.body;
    builder.body = new ArrayList<>();
    Expr counter = builder.pool.variable(Kind.INT);
    CarriedVariables carrying = new CarriedVariables(builder, activation, loop, entry.frame());
    start = carrying.start().copy();
    builder.unrolling.enter(activation, loop, carrying.variables());
    BlockLifter iteration = BlockLifter.ofIteration(builder, activation, loop, carrying.start());
    builder.unrolling.leave();
    Edge latch =
        iteration.latches.isEmpty()
            ? new Edge(builder.pool.truth(false), carrying.start())
            : Edge.join(iteration.latches);
    builder.guard = latch.guard();
    List<Loop.Carried> carried = carrying.close(latch.frame());
    departures = iteration.departures;
    if (departures.isEmpty()) {
      if (!iteration.obstacle.reason().equals(Refusal.NO_EFFECT)) {
        throw new Refused(iteration.obstacle);
      }
      throw new Refused(
          Refusal.NOT_COUNTED, "the loop at " + activation.label(loop) + " has no usual way out");
    }
    Origin origin = new Origin(activation.label(loop), "");
    Expr once = latch.guard().isFalse() ? builder.pool.integer(1) : null;
    raw = new Loop(entry.guard(), counter, once, latch.guard(), carried, builder.body, origin);
    builder.body = outer;
  }

  /** Adds a loop within the nest to the current body. */
  static List<BlockLifter.OutEdge> inner(
      NestBuilder builder, InlinedCall activation, NaturalLoop loop, Edge entry) {
    LoopLifter lifter = new LoopLifter(builder, activation, loop, entry);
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

  List<BlockLifter.OutEdge> departures() {
    return departures;
  }

  /** What the exit edges need: their frames, and every condition but the last, which is implied. */
  ExitValues exitValues(SolvedLoop solved) {
    List<Expr> wanted = new ArrayList<>();
    for (int i = 0; i < departures.size(); i++) {
      Edge edge = departures.get(i).edge();
      if (i < departures.size() - 1) {
        wanted.add(edge.guard());
      }
      wanted.addAll(edge.frame().values());
    }
    return solved.exitValues(wanted);
  }

  /** Each exit edge with its condition and frame as they are once the loop has ended. */
  List<BlockLifter.OutEdge> exitEdges(ExitValues values) {
    List<BlockLifter.OutEdge> ways = new ArrayList<>();
    Expr rest = raw.guard().like(1);
    for (int i = 0; i < departures.size(); i++) {
      BlockLifter.OutEdge way = departures.get(i);
      Expr taken = i == departures.size() - 1 ? rest : rest.and(values.of(way.edge().guard()));
      rest = rest.and(taken.not());
      Edge edge = new Edge(taken, way.edge().frame().map(values::of));
      ways.add(new BlockLifter.OutEdge(way.from(), way.to(), edge));
    }
    return ways;
  }
}
