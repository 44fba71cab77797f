package dev.updraft.lift;

import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.Slot;
import dev.updraft.induction.ExitValues;
import dev.updraft.induction.FirstMatch;
import dev.updraft.induction.SolvedLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Gives the root of a nest its trip count, and works out the values with which it ends. */
public final class RootInduction {
  private final NestBuilder builder;
  private final InlinedCall method;
  private final LoopBoundary boundary;
  private final FrameState entry;
  private final LoopLifter lifter;

  private RootInduction(RawNest.Source source) {
    builder = source.builder();
    method = source.method();
    boundary = source.boundary();
    entry = source.entry();
    lifter = source.loop();
  }

  /**
   * Throws {@link Refused} if the root has no trip count that is known at entry.
   *
   * @return empty if an early exit has been pruned or the trips were needed sooner, so that the
   *     loop must be lifted again
   */
  public static Optional<Nest> solve(RawNest raw, Iterations iterations) {
    if (iterations == Iterations.PEELED) {
      return Optional.of(new RootInduction(raw.source).peeled(raw));
    }
    SolvedLoop solved = new SolvedLoop(raw.root, raw.entryReads);
    if (solved.loop().trips() == null) {
      throw new Refused(
          Refusal.NOT_COUNTED, "the number of its iterations is not known as it starts");
    }
    RootInduction induction = new RootInduction(raw.source);
    if (induction.givesUpClaim(solved)) {
      return Optional.empty();
    }
    if (solved.loop().count().isKnownAtEntry()
        && induction.builder.appends.learns(solved.loop().count())) {
      return Optional.empty();
    }
    Optional<FirstMatch> search =
        iterations == Iterations.ALL
                && !induction.passesObject(induction.lifter.start())
                && induction.builder.prunedPaths.claim().isEmpty()
            ? FirstMatch.of(solved.loop())
            : Optional.empty();
    if (search.isPresent()) {
      return Optional.of(induction.search(raw.preconditions, solved, search.get()));
    }
    return induction.pruneEarlyExit(solved)
        ? Optional.empty()
        : Optional.of(induction.nest(raw.preconditions, solved, iterations));
  }

  /**
   * An atomic whose values the loop uses must count the root's iterations. If it does not, the next
   * attempt leaves its calls to the original loop.
   */
  private boolean givesUpClaim(SolvedLoop solved) {
    PrunedPaths known = builder.prunedPaths;
    Expr claim = known.claim().orElse(null);
    if (claim == null) {
      return false;
    }
    Expr current = Objects.requireNonNull(lifter.start().fields.get(ScalarPromotion.keyOf(claim)));
    if (Statements.parts(List.of(solved.loop().count())).contains(claim)
        && solved.atStartOf(builder.pool.parameter("slice"), current).isKnownAtEntry()) {
      return false;
    }
    known.promoted.remove(claim);
    known.mayClaim = false;
    return true;
  }

  /** Prunes the first exit that can be taken before the last trip, and says if there was one. */
  private boolean pruneEarlyExit(SolvedLoop solved) {
    for (BlockLifter.OutEdge outEdge : lifter.exits()) {
      if (solved.mayHoldEarly(outEdge.edge().guard()) && !lifter.raw().again().isFalse()) {
        Origin exit = new Origin("it ends early", method.location(outEdge.from().last()));
        builder.prunedPaths.prune(
            method, outEdge.from(), outEdge.to(), new Refusal(Refusal.EARLY_EXIT, exit.toString()));
        return true;
      }
    }
    return false;
  }

  private Nest nest(List<Fault> preconditions, SolvedLoop solved, Iterations iterations) {
    Loop root;
    List<Nest.Exit> exits;
    if (iterations == Iterations.ALL) {
      ExitValues values = lifter.exitValues(solved);
      exits = exits(lifter.exitEdges(values));
      root = requireCounted(values.loop());
    } else {
      Expr trips = builder.pool.parameter("slice");
      exits = List.of(resumption(solved, trips));
      root = requireCounted(solved.loop()).withTrips(trips);
    }
    Nest nest = nest(preconditions, solved, root, exits);
    // A slice may leave a time in a local that only the loop's own tests read.
    builder.clock.requireOnlyTested(
        root, iterations == Iterations.ALL ? nest.outputs() : List.of());
    return nest;
  }

  /** What the iteration leaves must be known at entry, or else the host would wait for each. */
  private Nest peeled(RawNest raw) {
    Nest.Exit exit = resumption(lifter.start().map(raw.entryReads));
    Nest nest = new Nest(raw.preconditions, raw.root, List.of(exit), builder.memories());
    if (!nest.outputs().stream().allMatch(Expr::isKnownAtEntry)) {
      throw new Refused(Refusal.CARRIED_VALUE, "an iteration computes a value for the next");
    }
    builder.clock.requireOnlyTested(nest.root(), nest.outputs());
    return nest;
  }

  private Nest search(List<Fault> preconditions, SolvedLoop solved, FirstMatch match) {
    Nest.Exit exit = resumption(solved, match.resumed());
    Nest.Exit resumes = new Nest.Exit(exit.guard(), exit.outs(), exit.stores(), true);
    Nest nest = nest(preconditions, solved, requireCounted(match.loop()), List.of(resumes));
    builder.clock.requireOnlyTested(nest.root(), nest.outputs());
    return nest;
  }

  private Nest nest(
      List<Fault> preconditions, SolvedLoop solved, Loop root, List<Nest.Exit> exits) {
    List<Fault> checks = new ArrayList<>(preconditions);
    checks.addAll(Statements.all(solved.before(), Fault.class));
    return new Nest(List.copyOf(checks), root, exits, builder.memories());
  }

  private static Loop requireCounted(Loop root) {
    if (!root.isCounted() || !root.count().isKnownAtEntry()) {
      throw new Refused(Refusal.NOT_COUNTED, "it does not repeat a known number of times");
    }
    return root;
  }

  private List<Nest.Exit> exits(List<BlockLifter.OutEdge> outEdges) {
    List<Nest.Exit> exits = new ArrayList<>();
    for (LoopBoundary.Exit exit : boundary.exits()) {
      List<Edge> edges =
          outEdges.stream()
              .filter(outEdge -> outEdge.to().equals(exit.target()))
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

  /** The exit after which the original loop goes on with an iteration. */
  private Nest.Exit resumption(SolvedLoop solved, Expr iteration) {
    return resumption(lifter.start().map(value -> solved.atStartOf(iteration, value)));
  }

  private Nest.Exit resumption(FrameState next) {
    if (passesObject(next)) {
      throw new Refused(
          Refusal.CARRIED_VALUE, "it passes an object from one iteration to the next");
    }
    return exit(builder.pool.truth(true), next, changed(next));
  }

  private boolean passesObject(FrameState next) {
    return changed(next).stream().anyMatch(slot -> slot.kind() == Kind.REF);
  }

  private List<Slot> changed(FrameState next) {
    return boundary.liveIns().stream()
        .filter(slot -> !next.local(slot.index()).equals(entry.local(slot.index())))
        .toList();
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
    for (Expr scalar : builder.prunedPaths.promoted) {
      stores.put(scalar, Objects.requireNonNull(frame.fields.get(ScalarPromotion.keyOf(scalar))));
    }
    return new Nest.Exit(guard, outs, stores);
  }
}
