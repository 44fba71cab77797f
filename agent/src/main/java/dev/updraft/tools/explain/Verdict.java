package dev.updraft.tools.explain;

import dev.updraft.config.LoopRule;
import dev.updraft.config.Rule;
import dev.updraft.execution.live.LoadedClass;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Lifter;
import dev.updraft.lift.World;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.weaving.gate.LoopSite;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the analysis makes of a loop. */
public sealed interface Verdict {
  /** The loop is offloaded wherever its values at entry allow. */
  record Planned(Plan plan) implements Verdict {}

  /** The loop stays as it is. */
  record Stays(Refusal why) implements Verdict {}

  /** Analyses a loop in a world. */
  static Verdict of(LoopSite site, Rule rule, World world) {
    return of(site, rule, world, Lifter.Extent.WHOLE, Exprs.MOST_EXPRESSIONS);
  }

  /** Analyses all of a loop or a slice of it, with a limit on the expressions that it may make. */
  static Verdict of(LoopSite site, Rule rule, World world, Lifter.Extent extent, int capacity) {
    Optional<LoopRule> keys = keys(site, rule, site.loop());
    if (keys.filter(LoopRule::seq).isPresent()) {
      return new Stays(new Refusal(Refusal.SEQ, "the config keeps it in order"));
    }
    Set<String> inOrder = new HashSet<>();
    for (NaturalLoop loop : site.flow().loops()) {
      if (keys(site, rule, loop).filter(LoopRule::seq).isPresent()) {
        inOrder.add(Feedback.label(loop));
      }
    }
    int collapse =
        keys.map(own -> own.collapse().orElse(Promises.MOST_AXES)).orElse(Promises.MOST_AXES);
    Promises promises =
        new Promises(
            rule.reassociate(),
            keys.filter(LoopRule::independent).isPresent(),
            inOrder,
            Math.min(collapse, Promises.MOST_AXES),
            keys.map(own -> new Promises.Group(own.tile(), own.vectorLength().orElse(0)))
                .orElse(Promises.Group.ANY));

    Verdict verdict = attempt(site, promises, world, extent, capacity, true);
    // A field that is no reduction may be stored on a rare path only.
    if (verdict instanceof Stays stays
        && List.of(Refusal.CARRIED_VALUE, Refusal.FLOAT_ORDER).contains(stays.why().reason())
        && attempt(site, promises, world, extent, capacity, false) instanceof Planned planned) {
      return planned;
    }
    return verdict;
  }

  private static Verdict attempt(
      LoopSite site,
      Promises promises,
      World world,
      Lifter.Extent extent,
      int capacity,
      boolean carriesPlaces) {
    World.Method method = new World.Method(new LoadedClass(site.owner()), site.flow());
    try {
      Nest nest =
          Lifter.lift(
              new Exprs(capacity),
              world,
              method,
              site.loop(),
              site.boundary(),
              carriesPlaces,
              extent);
      return new Planned(Plan.of(nest, promises));
    } catch (Refused refused) {
      return new Stays(refused.refusal());
    }
  }

  /** What a rule says of one loop of a site's method. */
  static Optional<LoopRule> keys(LoopSite site, Rule rule, NaturalLoop loop) {
    return site.marked() ? rule.loopAt(loop.line(), loop.index()) : Optional.empty();
  }
}
