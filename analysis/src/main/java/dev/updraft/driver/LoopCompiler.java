package dev.updraft.driver;

import dev.updraft.bind.Binding;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.induction.MinMaxIdioms;
import dev.updraft.induction.OppositeExtremes;
import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Pass;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.EntryReads;
import dev.updraft.lift.Iterations;
import dev.updraft.lift.Lifter;
import dev.updraft.lift.RawNest;
import dev.updraft.lift.RootInduction;
import dev.updraft.lift.World;
import dev.updraft.optimise.DeadCode;
import dev.updraft.optimise.Forwarding;
import dev.updraft.optimise.Hoisting;
import dev.updraft.optimise.ScalarReplacement;
import dev.updraft.optimise.SmallTables;
import dev.updraft.optimise.StageUnrolling;
import dev.updraft.plan.ArgMinMax;
import dev.updraft.plan.Effects;
import dev.updraft.plan.Fission;
import dev.updraft.plan.LastValues;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Privatisation;
import dev.updraft.plan.Promises;
import dev.updraft.plan.SlidingWindows;
import dev.updraft.plan.StaticDependences;
import dev.updraft.transform.Peeling;
import dev.updraft.transform.SweepSeparation;
import dev.updraft.transform.TransformationSearch;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the bytecode of a loop into a plan. The order of the passes stands here and nowhere else.
 *
 * <p>A plan holds for any sizes. The two later stages run when the sizes are known: {@code
 * bind.Binding} finishes the proof, and the package {@code schedule} makes the kernels.
 */
public final class LoopCompiler {
  /**
   * What to compile.
   *
   * @param capacity the most expressions that an attempt may make, which bounds its use of heap
   */
  public record Request(
      World.Method method,
      NaturalLoop loop,
      LoopBoundary boundary,
      Promises promises,
      Iterations iterations,
      int capacity) {}

  /** The verdict on a loop as it was written, and its nest if it could be lifted. */
  private record Attempt(Verdict verdict, @Nullable Nest nest) {
    boolean staysFor(String reason) {
      return verdict instanceof Verdict.Stays stays && stays.why().reason().equals(reason);
    }
  }

  private final PassObserver observer;

  public LoopCompiler(PassObserver observer) {
    this.observer = observer;
  }

  /** Compiles a loop. The verdict holds wherever the world would give the same answers. */
  public Verdict compile(Request request, World world) {
    if (request.iterations() == Iterations.PEELED) {
      return peeled(request, world);
    }
    Attempt attempt = attempt(request, world, true);
    // A field that is not a reduction may be stored on a rare path only. Without scalar promotion
    // that path is pruned, and the rest of the loop may then be independent.
    if (attempt.staysFor(Refusal.CARRIED_VALUE) || attempt.staysFor(Refusal.FLOAT_ORDER)) {
      Attempt unpromoted = attempt(request, world, false);
      if (unpromoted.verdict() instanceof Verdict.Planned) {
        if (!isDependent(unpromoted, request, world)) {
          return unpromoted.verdict();
        }
        // A transformation can carry the field along, and so does not need its path to be rare.
        Verdict whole = transform(attempt, request, world);
        return whole instanceof Verdict.Planned ? whole : transform(unpromoted, request, world);
      }
    }
    return isDependent(attempt, request, world)
        ? transform(attempt, request, world)
        : attempt.verdict();
  }

  /** Compiles a loop whose plan as written is known to fail the dependence test. */
  Verdict compileDependent(Request request, World world) {
    return transform(
        new LoopCompiler(PassObserver.NONE).attempt(request, world, true), request, world);
  }

  private Attempt attempt(Request request, World world, boolean promotesScalars) {
    Nest nest = null;
    try {
      nest = simplified(request, world, promotesScalars);
      return new Attempt(new Verdict.Planned(asWritten(nest, request.promises())), nest);
    } catch (Refused refused) {
      return new Attempt(new Verdict.Stays(refused.refusal()), nest);
    }
  }

  private Nest simplified(Request request, World world, boolean promotesScalars) {
    Lifter lifter =
        new Lifter(
            new Exprs(request.capacity()),
            world,
            request.method(),
            request.loop(),
            request.boundary(),
            request.iterations(),
            promotesScalars);
    return simplify(optimise(lift(lifter, request.iterations()), world), world::value);
  }

  /** The world must have the values of an entry. */
  private Verdict peeled(Request request, World world) {
    try {
      Nest iteration = simplified(request, world, true);
      Plan plan =
          Peeling.plan(iteration, request.promises(), world.sample().orElseThrow(), world::value);
      return new Verdict.Planned(after(Pass.TRANSFORM, plan));
    } catch (Refused refused) {
      return new Verdict.Stays(refused.refusal());
    } catch (ArithmeticException e) {
      return new Verdict.Stays(Refused.tooLarge("its subscripts pass 63 bits").refusal());
    }
  }

  /** Whether a transformation may do better than the nest as it was written. */
  private static boolean isDependent(Attempt attempt, Request request, World world) {
    if (attempt.verdict() instanceof Verdict.Planned planned) {
      return mayTransform(attempt, request)
          && world.sample().filter(one -> Binding.isDependent(planned.plan(), one)).isPresent();
    }
    return Stream.of(Refusal.DEPENDENCE, Refusal.CARRIED_VALUE, Refusal.FLOAT_ORDER)
        .anyMatch(attempt::staysFor);
  }

  private static boolean mayTransform(Attempt attempt, Request request) {
    Nest nest = attempt.nest();
    return nest != null
        && request.iterations() == Iterations.ALL
        && !request.promises().independent()
        && TransformationSearch.accepts(nest.root());
  }

  /** Looks for a transformation of a nest whose root is not parallel as it was written. */
  private Verdict transform(Attempt attempt, Request request, World world) {
    Nest nest = attempt.nest();
    if (nest == null || !mayTransform(attempt, request)) {
      return nest != null && attempt.verdict() instanceof Verdict.Stays stays
          ? new Verdict.Stays(stays.why(), null, Peeling.hasLayers(nest.root()))
          : attempt.verdict();
    }
    ToLongFunction<Expr> sizes =
        world
            .sample()
            .orElseGet(
                () -> new TypicalSizes(request.method().flow(), request.loop(), nest.root(), 0));
    Optional<Plan> found =
        TransformationSearch.plan(nest, request.promises(), sizes, request.capacity());
    if (found.isPresent()) {
      return new Verdict.Planned(after(Pass.TRANSFORM, found.get()));
    }
    world.sample().ifPresent(sample -> assumeShortLoops(nest, sample, world));
    return attempt.verdict() instanceof Verdict.Stays stays
        ? new Verdict.Stays(
            stays.why(),
            TransformationSearch.inOrder(nest, request.promises()).orElse(null),
            Peeling.hasLayers(nest.root()))
        : attempt.verdict();
  }

  /** The first columns of a factorisation must not decide for the later ones. */
  private static void assumeShortLoops(Nest nest, ToLongFunction<Expr> sample, World world) {
    for (Expr isShort : TransformationSearch.shortLoops(nest.root())) {
      if (!isShort.isConstant() && sample.applyAsLong(isShort) != 0) {
        var unused = world.value(isShort);
      }
    }
  }

  /** Makes a counted loop. This repeats whenever an early exit has had to be pruned. */
  private Nest lift(Lifter lifter, Iterations iterations) {
    Optional<Nest> counted;
    do {
      RawNest raw = after(Pass.LIFT, lifter.lift());
      raw = after(Pass.ENTRY_READS, EntryReads.substitute(raw));
      raw = after(Pass.HOIST_CHECKS, raw.hoistChecks());
      counted = RootInduction.solve(raw, iterations);
    } while (counted.isEmpty());
    return after(Pass.INDUCTION, counted.get());
  }

  private Nest optimise(Nest counted, World world) {
    Nest nest = after(Pass.SCALAR_REPLACEMENT, ScalarReplacement.apply(counted));
    nest = after(Pass.UNROLL_STAGES, StageUnrolling.apply(nest, world::value));
    nest = after(Pass.SMALL_TABLES, SmallTables.read(nest, world::value));
    nest = after(Pass.HOIST, Hoisting.fromInnerLoops(nest));
    nest = after(Pass.FORWARD, Forwarding.inRoot(nest));
    return after(Pass.PRECONDITIONS, Hoisting.intoPreconditions(nest));
  }

  /** Plans a counted nest. Throws {@link Refused} if no values can make it independent. */
  public Plan plan(Nest optimised, Promises promises) {
    return asWritten(simplify(optimised, known -> OptionalLong.empty()), promises);
  }

  private Nest simplify(Nest optimised, Function<Expr, OptionalLong> values) {
    Nest nest = after(Pass.SLIDING_WINDOWS, SlidingWindows.reload(optimised));
    nest = after(Pass.ARG_MIN_MAX, ArgMinMax.carry(nest));
    nest = after(Pass.MIN_MAX_IDIOMS, MinMaxIdioms.replace(nest));
    nest = after(Pass.OPPOSITE_EXTREMES, OppositeExtremes.separate(nest, values));
    return after(Pass.DEAD_CODE, DeadCode.remove(nest));
  }

  private Plan asWritten(Nest simplified, Promises promises) {
    Nest nest = after(Pass.LAST_VALUES, LastValues.extract(simplified));
    ReductionLoop reductions = ReductionLoop.of(nest.root(), promises.reassociate());
    nest = after(Pass.REDUCTIONS, reductions.applyTo(nest));
    Effects.require(nest);
    Privatisation privatised = Privatisation.of(nest.root());
    nest = after(Pass.PRIVATISE, nest.withRoot(privatised.root()));
    StaticDependences.requireNone(nest.root(), privatised.scratch(), promises);
    nest = after(Pass.SEPARATE_SWEEPS, SweepSeparation.apply(nest, promises));
    List<Phase> phases = Fission.of(nest.root(), reductions, promises);
    return after(Pass.FISSION, new Plan(nest, reductions, privatised.scratch(), phases, promises));
  }

  private <T extends Printable> T after(Pass pass, T result) {
    observer.after(pass, result);
    return result;
  }
}
