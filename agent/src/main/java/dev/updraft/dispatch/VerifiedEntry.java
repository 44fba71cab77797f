package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ExitStores;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ObjectTransfers;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.verify.Comparison;
import dev.updraft.execution.verify.LoopOutcome;
import dev.updraft.execution.verify.Tolerance;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** One entry under {@code verify: true}: it runs offloaded on copies, and then as it always did. */
final class VerifiedEntry {
  private static final int BACKWARD_CHUNKS = 8;

  private final Dispatcher dispatch;
  private final LoopSite site;
  private final ProvedEntry launch;
  private final CompiledVariant code;
  private final Specialisation specialisation;
  private @Nullable Comparison comparison;
  private int trials;

  VerifiedEntry(
      Dispatcher dispatch,
      LoopSite site,
      ProvedEntry launch,
      CompiledVariant code,
      Specialisation specialisation) {
    this.dispatch = dispatch;
    this.site = site;
    this.launch = launch;
    this.code = code;
    this.specialisation = specialisation;
  }

  /** Returns what the gate is to return. Throws {@link Refused} if the offloaded run faults. */
  int begin(LoopEntry entry) {
    if (launch.plan().nest().isSearch()) {
      throw new Refused(Refusal.EARLY_EXIT, "a search has no result of its own to verify");
    }
    if (launch.plan().nest().changesSharedCounter()) {
      throw new Refused(Refusal.SHARED_COUNTER, "other threads may change the result to verify");
    }
    ObjectTransfers objects = new ObjectTransfers(launch);
    if (objects.makesObjects()) {
      throw new Refused(Refusal.ALLOCATION, "the objects that it makes cannot be verified");
    }
    objects.gather();
    objects.gatherStores();
    boolean exact =
        specialisation.rule.math() == MathMode.EXACT && !launch.plan().reductions().isInexact();
    Tolerance tolerance = exact ? Tolerance.NONE : Tolerance.ROUNDING;
    List<ArrayUse> uses = launch.uses();
    boolean promised = launch.plan().promises().independent();
    comparison = dispatch.verifier.begin(launch.scope(), site.name(), uses, tolerance, this::trial);
    if (comparison != null && promised) {
      comparison.alsoInOtherOrder(this::backwards);
    }
    for (Nest.Exit exit : launch.plan().nest().exits()) {
      exit.stores()
          .keySet()
          .forEach(new ExitStores(launch.values(), launch.scope(), launch.site())::release);
    }
    entry.attach(this);
    return Gate.VERIFY;
  }

  /** The original loop has ended. */
  void end(int exit, LiveValues outs) {
    if (comparison != null) {
      new ObjectTransfers(launch).gatherStores();
      comparison.finish(
          ending(
              exit,
              (slot, value) -> outs.bits(slot),
              (place, value) -> launch.values().current(place)));
    }
  }

  /** Threads that race may keep the original's order by luck. These chunks surely do not. */
  private boolean backwards(Scope scope, List<ArrayUse> uses) {
    if (!launch.binding().variant().privateIn().isEmpty()) {
      // The chunk that runs last decides what a private array holds.
      return false;
    }
    Specialisation.Chunked chunked = specialisation.chunked(launch.plan());
    ProvedEntry whole = over(scope, uses);
    int size = (whole.trips() - 1) / BACKWARD_CHUNKS + 1;
    try {
      for (int end = whole.trips(); end > 0; end -= size) {
        Specialisation.Part part =
            chunked.part(whole, Math.max(0, end - size), Math.min(size, end));
        part.code().onThreads().run(part.launch(), dispatch.workers, dispatch.workers.count());
      }
    } catch (Refused refused) {
      return false;
    }
    return true;
  }

  private ProvedEntry over(Scope scope, List<ArrayUse> uses) {
    List<HostData> copies = new ArrayList<>();
    for (int i = 0; i < uses.size(); i++) {
      copies.add(launch.data().get(i).standIn(uses.get(i).array()));
    }
    return new ProvedEntry(
        site.name(), launch.plan(), launch.binding(), launch.values().copy(), scope, copies);
  }

  private @Nullable LoopOutcome trial(Scope scope, List<ArrayUse> uses) {
    ProvedEntry trial = over(scope, uses);
    EntryValues values = trial.values();
    // The further trials only test the config's sections, with values that may well fault.
    boolean isFirst = trials++ == 0;
    try {
      new BackendRunner(dispatch, trial, code, specialisation, isFirst ? dispatch.log : Log.none())
          .runOffloaded();
    } catch (Refused refused) {
      if (isFirst) {
        throw refused;
      }
      return null;
    }
    int exit = LoopExit.reached(launch.plan().nest().exits(), values);
    return ending(
        exit,
        (slot, value) -> values.applyAsLong(value),
        (place, value) -> values.applyAsLong(value));
  }

  private LoopOutcome ending(
      int exit, ToLongBiFunction<Integer, Expr> inLocal, ToLongBiFunction<Expr, Expr> inPlace) {
    Nest.Exit taken = launch.plan().nest().exits().get(exit);
    List<LoopOutcome.Value> values = new ArrayList<>();
    for (Map.Entry<Integer, Expr> out : taken.outs().entrySet()) {
      int slot = out.getKey();
      Expr value = out.getValue();
      if (value.kind() != Kind.REF) {
        String name =
            site.flow().localName(slot, site.loop().header().first()).orElse("local " + slot);
        values.add(new LoopOutcome.Value(name, value.kind(), inLocal.applyAsLong(slot, value)));
      }
    }
    for (Map.Entry<Expr, Expr> store : taken.stores().entrySet()) {
      Expr place = store.getKey();
      long bits = inPlace.applyAsLong(place, store.getValue());
      values.add(new LoopOutcome.Value(place.toString(), place.kind(), bits));
    }
    return new LoopOutcome(exit, values);
  }
}
