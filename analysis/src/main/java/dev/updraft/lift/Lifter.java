package dev.updraft.lift;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.induction.SolvedLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.Forwarding;
import dev.updraft.optimise.Hoisting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;

/** Lifts the loop that a gate stands before. */
public final class Lifter {
  /** Over all attempts. This bounds the time that a loop's analysis takes. */
  private static final int MOST_INSTRUCTIONS = 60_000;

  /** The slot of a slice's trips, which no frame has. The two below it belong to chunks. */
  private static final int SLICE_SLOT = (1 << 16) + 2;

  /** Which iterations a nest runs. */
  public enum Extent {
    /** All, up to one of the loop's exits. */
    WHOLE,
    /**
     * The first so many, which must be fewer than all. The root's trips are a value that the caller
     * defines, and the one exit gives the locals and fields with which the next iteration starts.
     */
    SLICE
  }

  private final InlinedCall activation;
  private final NaturalLoop loop;
  private final LoopBoundary boundary;
  private final NestBuilder builder;

  private Lifter(
      NestBuilder builder, World.Method method, NaturalLoop loop, LoopBoundary boundary) {
    this.builder = builder;
    this.activation = new InlinedCall(method, List.of());
    this.loop = loop;
    this.boundary = boundary;
  }

  /**
   * Throws {@link Refused} if the loop cannot be lifted or has no trip count.
   *
   * @param carriesPlaces whether fields and single elements that it stores to become variables; if
   *     not, a path that stores to a field is left to the original loop
   */
  public static Nest lift(
      Exprs pool,
      World world,
      World.Method method,
      NaturalLoop loop,
      LoopBoundary boundary,
      boolean carriesPlaces,
      Extent extent) {
    PrunedPaths prunedPaths = new PrunedPaths(loop, carriesPlaces);
    int instructions = 0;
    while (instructions < MOST_INSTRUCTIONS) {
      NestBuilder builder = new NestBuilder(pool, world, prunedPaths);
      try {
        return new Lifter(builder, method, loop, boundary).attempt(extent);
      } catch (PrunedPaths.Retry retry) {
        instructions += builder.instructions();
      }
    }
    throw Refused.tooLarge("too many of its paths cannot be offloaded");
  }

  private Nest attempt(Extent extent) {
    LoopLifter lifter =
        new LoopLifter(builder, activation, loop, new Edge(builder.pool.truth(true), start()));
    if (builder.memories.learnParents() || builder.places.learnElements()) {
      throw new PrunedPaths.Retry();
    }
    EntryReads reads = new EntryReads(lifter.raw());
    Hoisting early = new Hoisting(reads.loop).invariants(false);
    SolvedLoop solved = new SolvedLoop(early.loop(), reads.values);
    if (solved.loop().trips() == null) {
      throw new Refused(
          Refusal.NOT_COUNTED, "the number of its iterations is not known as it starts");
    }
    for (BlockLifter.OutEdge way : lifter.departures()) {
      if (solved.mayHoldEarly(way.edge().guard()) && !lifter.raw().again().isFalse()) {
        Origin exit = new Origin("it ends early", activation.place(way.from().last()));
        throw builder.prunedPaths.prune(
            activation, way.from(), way.to(), new Refusal(Refusal.EARLY_EXIT, exit.toString()));
      }
    }
    Expr slice =
        extent == Extent.WHOLE
            ? null
            : builder.pool.named(
                builder.pool.make(new NodeKind.Local(SLICE_SLOT), Kind.INT, List.of()), "slice");
    List<Nest.Exit> exits =
        slice == null
            ? exits(lifter.ways(solved))
            : List.of(resumption(lifter.start().map(value -> solved.atStartOf(slice, value))));
    List<Statement> checks = new ArrayList<>(early.before());
    checks.addAll(solved.before());
    Loop root = solved.loop();
    if (!root.isCounted() || !root.count().isKnownAtEntry()) {
      throw new Refused(Refusal.NOT_COUNTED, "it does not repeat a known number of times");
    }
    root = slice == null ? root : root.withTrips(slice);
    root = Forwarding.within(root.withBody(Hoisting.everywhere(root.body())));
    Hoisting late = new Hoisting(root).invariants(false);
    checks.addAll(late.before());
    return new Nest(
        Statements.all(checks, Fault.class), late.loop(), exits, builder.memories.ofTheProgram());
  }

  private FrameState start() {
    MethodFlow flow = activation.flow();
    FrameState frame = new FrameState(flow.method().maxLocals, Map.of());
    builder.prunedPaths.places.forEach(
        place -> frame.cells.put(ScalarPromotion.cell(place), place));
    for (Slot slot : boundary.liveIns()) {
      Expr value = builder.pool.make(new NodeKind.Local(slot.index()), slot.kind(), List.of());
      String name =
          flow.localName(slot.index(), loop.header().first()).orElse(position(slot.index()));
      frame.locals[slot.index()] = builder.pool.named(value, name);
    }
    return frame;
  }

  /** How a config names a local of a class without debug information. */
  private String position(int slot) {
    MethodNode method = activation.flow().method();
    int at = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
    if (slot < at) {
      return "this";
    }
    Type[] parameters = Type.getArgumentTypes(method.desc);
    for (int i = 0; i < parameters.length; at += parameters[i++].getSize()) {
      if (at == slot) {
        return "arg" + i;
      }
    }
    return "local" + slot;
  }

  private List<Nest.Exit> exits(List<BlockLifter.OutEdge> ways) {
    List<Nest.Exit> exits = new ArrayList<>();
    for (LoopBoundary.Exit exit : boundary.exits()) {
      List<Edge> edges =
          ways.stream()
              .filter(way -> way.to().equals(exit.target()))
              .map(BlockLifter.OutEdge::edge)
              .toList();
      if (edges.isEmpty()) {
        exits.add(new Nest.Exit(builder.pool.truth(false), Map.of(), Map.of()));
        continue;
      }
      Edge joined = Edge.join(edges);
      exits.add(exit(joined.guard(), joined.frame(), exit.outs()));
    }
    return exits;
  }

  private Nest.Exit resumption(FrameState next) {
    FrameState first = start();
    List<Slot> changed =
        boundary.liveIns().stream()
            .filter(slot -> !next.local(slot.index()).equals(first.local(slot.index())))
            .toList();
    if (changed.stream().anyMatch(slot -> slot.kind() == Kind.REF)) {
      throw new Refused(
          Refusal.CARRIED_VALUE, "it passes an object from one iteration to the next");
    }
    return exit(builder.pool.truth(true), next, changed);
  }

  private Nest.Exit exit(Expr guard, FrameState frame, List<Slot> slots) {
    Map<Integer, Expr> outs = new LinkedHashMap<>();
    for (Slot slot : slots) {
      Expr value = frame.local(slot.index());
      if (Statements.parts(List.of(value)).stream()
          .anyMatch(part -> part.isVariable() && part.kind() == Kind.REF)) {
        throw new Refused(Refusal.ALLOCATION, value + " is made in the loop and used after it");
      }
      outs.put(slot.index(), value);
    }
    Map<Expr, Expr> stores = new LinkedHashMap<>();
    for (Expr place : builder.prunedPaths.places) {
      stores.put(place, Objects.requireNonNull(frame.cells.get(ScalarPromotion.cell(place))));
    }
    return new Nest.Exit(guard, outs, stores);
  }
}
