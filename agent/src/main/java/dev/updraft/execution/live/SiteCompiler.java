package dev.updraft.execution.live;

import dev.updraft.config.LoopRule;
import dev.updraft.config.Rule;
import dev.updraft.driver.LoopCompiler;
import dev.updraft.driver.Prediction;
import dev.updraft.driver.Predictor;
import dev.updraft.driver.Verdict;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.lift.Iterations;
import dev.updraft.lift.World;
import dev.updraft.plan.Promises;
import dev.updraft.weaving.gate.LoopSite;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Compiles the loop at a site of the program, under the rule that the config has for it. */
public final class SiteCompiler {
  private static final Refusal IN_ORDER = new Refusal(Refusal.SEQ, "the config keeps it in order");

  private SiteCompiler() {}

  /**
   * Compiles all of a loop or a slice of it.
   *
   * @param capacity the most expressions that an attempt may make
   */
  public static Verdict compile(
      LoopSite site,
      Rule rule,
      World world,
      Iterations iterations,
      int capacity,
      PassObserver observer) {
    return isKeptInOrder(site, rule)
        ? new Verdict.Stays(IN_ORDER)
        : new LoopCompiler(observer).compile(request(site, rule, iterations, capacity), world);
  }

  /** Says what a run would make of a loop. {@code world} has no values. */
  public static Prediction predict(LoopSite site, Rule rule, World world, PassObserver observer) {
    LoopCompiler.Request request = request(site, rule, Iterations.ALL, Exprs.MOST_EXPRESSIONS);
    return isKeptInOrder(site, rule)
        ? new Prediction.Stays(IN_ORDER)
        : new Predictor(new LoopCompiler(observer), request).predict(world);
  }

  private static boolean isKeptInOrder(LoopSite site, Rule rule) {
    return keys(site, rule, site.loop()).filter(LoopRule::seq).isPresent();
  }

  private static LoopCompiler.Request request(
      LoopSite site, Rule rule, Iterations iterations, int capacity) {
    World.Method method = new World.Method(new LoadedClass(site.owner()), site.flow());
    return new LoopCompiler.Request(
        method, site.loop(), site.boundary(), promises(site, rule), iterations, capacity);
  }

  private static Promises promises(LoopSite site, Rule rule) {
    Set<String> inOrder = new HashSet<>();
    for (NaturalLoop loop : site.flow().loops()) {
      if (keys(site, rule, loop).filter(LoopRule::seq).isPresent()) {
        inOrder.add(loop.label());
      }
    }
    Optional<LoopRule> keys = keys(site, rule, site.loop());
    int collapse =
        keys.map(own -> own.collapse().orElse(Promises.MOST_AXES)).orElse(Promises.MOST_AXES);
    return new Promises(
        rule.reassociate(),
        keys.filter(LoopRule::independent).isPresent(),
        inOrder,
        Math.min(collapse, Promises.MOST_AXES),
        keys.map(own -> new Promises.Group(own.tile(), own.vectorLength().orElse(0)))
            .orElse(Promises.Group.ANY));
  }

  /** What a rule says of one loop of a site's method. */
  private static Optional<LoopRule> keys(LoopSite site, Rule rule, NaturalLoop loop) {
    return site.marked() ? rule.loopAt(loop.line(), loop.index()) : Optional.empty();
  }
}
