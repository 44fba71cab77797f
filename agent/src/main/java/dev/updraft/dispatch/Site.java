package dev.updraft.dispatch;

import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.explain.Feedback;
import dev.updraft.explain.Verdict;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.live.Values;
import dev.updraft.plan.Plan;
import dev.updraft.residency.Scope;
import dev.updraft.run.Launch;
import dev.updraft.weave.Gate;
import dev.updraft.weave.LiveValues;
import dev.updraft.weave.LoopSite;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The gate of one loop: finds the plan that fits an entry, finishes its proof and runs it. */
final class Site implements Gate {
  private final Dispatch dispatch;
  private final LoopSite site;
  private final Throttle throttle;
  private final Specialisations specialisations;
  private boolean shut;
  private int retries = 2;

  /** Of the entry that was last wanted, on whichever thread. */
  private long span;

  Site(Dispatch dispatch, LoopSite site) {
    this.dispatch = dispatch;
    this.site = site;
    this.throttle = new Throttle(site, dispatch.always());
    this.specialisations = new Specialisations(dispatch, site);
  }

  @Override
  public boolean wants(long span) {
    if (shut || !throttle.wants(span) || !throttle.warms(span)) {
      return false;
    }
    this.span = span;
    return true;
  }

  @Override
  public boolean isShut() {
    return shut;
  }

  @Override
  public int enter(LiveValues locals, Rule rule, Scope scope) {
    long start = System.nanoTime();
    long entered = span;
    Entry entry = new Entry(locals, scope);
    try {
      int exit = entry.offload(rule, start);
      if (exit != DECLINED) {
        throttle.taken();
        return exit;
      }
    } catch (Refused refused) {
      // The first iteration may well run the initialiser that stands in the way.
      if (refused.refusal().reason().equals(Refusal.NOT_INITIALISED) && retries > 0) {
        retries--;
        return AFTER_ONE;
      }
      dispatch.log.fallback(site.name(), refused.refusal().reason(), refused.refusal().detail());
    } catch (StackOverflowError | OutOfMemoryError e) {
      // The original loop may need neither the stack nor the heap that the agent ran out of.
      if (entry.executing) {
        throw e;
      }
    } catch (RuntimeException | LinkageError e) {
      if (entry.running) {
        throw e;
      }
      shut = true;
      dispatch.log.warn(site.name() + " stays as it is after an internal error: " + e);
      dispatch.log.fallback(site.name(), Refusal.INTERNAL_ERROR, e.toString());
    }
    // A sample of the original loop ends with the very next entry.
    if (!dispatch.always() && (entry.times == null || !entry.times.isSampling())) {
      throttle.declined(entered, System.nanoTime() - start, entry.loopNanos);
    }
    return DECLINED;
  }

  @Override
  public void left(int exit, LiveValues outs) {
    if (outs.attachment() instanceof Verifying verifying) {
      verifying.end(exit, outs);
    }
  }

  /** One entry of the loop. */
  private final class Entry {
    private final LiveValues locals;
    private final Scope scope;
    private final Values values;

    /** The loop's stores have been made, so the original must not run. */
    boolean running;

    double loopNanos;
    @Nullable HostTimes times;

    /** Set once stores may have begun. */
    boolean executing;

    Entry(LiveValues locals, Scope scope) {
      this.locals = locals;
      this.scope = scope;
      this.values = new Values(dispatch.program, locals, scope, site.name());
    }

    int offload(Rule rule, long start) {
      Specialisation fitting = specialisations.matching(values, rule);
      if (fitting != null
          && fitting.verdict instanceof Verdict.Stays stays
          && stays.why().reason().equals(Refusal.NOT_INITIALISED)) {
        throw new Refused(stays.why());
      }
      if (fitting == null || !(fitting.verdict instanceof Verdict.Planned planned)) {
        shut |= specialisations.isHopeless() || dispatch.config.when() == Config.When.NEVER;
        return DECLINED;
      }
      Plan plan = planned.plan();
      if (dispatch.config.when() == Config.When.NEVER) {
        announce(fitting, plan, Variant.unbound(plan));
        shut = true;
        return DECLINED;
      }
      for (Fault precondition : plan.nest().preconditions()) {
        if (values.holds(precondition.guard())) {
          throw new Refused(precondition.why());
        }
      }
      if (values.applyAsLong(plan.root().count()) == 0) {
        return DECLINED;
      }
      if (!dispatch.always()) {
        requireEnoughWork(fitting);
      }
      Specialisation.Bound bound = fitting.bind(plan, values);
      times = fitting.costs.host(bound.binding().work());
      loopNanos = times.original(bound.binding().work());
      announce(fitting, plan, bound.binding().variant());
      Launch launch =
          new Launch(site.name(), plan, bound.binding(), values, scope, fitting.gather(values));
      if (dispatch.config.verify()) {
        return new Verifying(dispatch, site, launch, bound.code(), fitting).begin(locals);
      }
      executing = true;
      new Execution(dispatch, launch, bound.code(), fitting, dispatch.log).run(start);
      running = true;
      return leave(plan.nest().exits());
    }

    /** Spares the binding where the trip counts alone show that the entry is small. */
    private void requireEnoughWork(Specialisation fitting) {
      double work = fitting.workAtMost(values);
      loopNanos = Double.isFinite(work) ? fitting.costs.host(work).original(work) : 0;
      if (work < Throttle.LEAST_WORK) {
        throw Execution.unprofitable();
      }
    }

    private void announce(Specialisation fitting, Plan plan, Variant variant) {
      if (dispatch.config.info() && fitting.announced.compareAndSet(false, true)) {
        String lines =
            Feedback.offloaded(
                Feedback.label(site), site.flow(), site.loop(), plan, variant, fitting.rule.math());
        dispatch.log.info(Feedback.method(site) + "\n" + lines);
      }
    }

    private int leave(List<Nest.Exit> exits) {
      int taken = 0;
      while (!values.holds(exits.get(taken).guard())) {
        taken++;
      }
      // The outs are computed from the locals at entry, so none is stored until all are known.
      LiveValues outs = locals.copy();
      Map<Integer, Expr> changed = exits.get(taken).outs();
      changed.forEach(
          (slot, value) -> {
            if (value.kind() == Kind.REF) {
              outs.setReference(slot, values.reference(value));
            } else {
              outs.setBits(slot, values.applyAsLong(value));
            }
          });
      values.store(exits.get(taken).stores());
      for (int slot : changed.keySet()) {
        locals.setBits(slot, outs.bits(slot));
        locals.setReference(slot, outs.reference(slot));
      }
      return taken;
    }
  }
}
