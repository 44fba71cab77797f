package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.Assumptions;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.feedback.PlanFeedback;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.ChunkPlan;
import dev.updraft.plan.Plan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The verdict on a loop for some classes, aliases and flags, and the bindings of its plan. */
final class Specialisation {
  /** A binding and the code for it. */
  record Bound(Binding binding, CompiledVariant code) {}

  /** The plan for a part of an entry's iterations, with bindings and code of its own. */
  record Chunked(ChunkPlan shape, Specialisation specialisation) {
    /**
     * Some iterations of an entry. Throws {@link Refused} if they cannot be proved on their own.
     */
    Part part(ProvedEntry whole, int first, int count) {
      EntryValues values = whole.values().copy();
      values.define(shape.first(), first);
      values.define(shape.count(), count);
      Bound bound = specialisation.bind(shape.plan(), values);
      return new Part(
          new ProvedEntry(
              whole.site(), shape.plan(), bound.binding(), values, whole.scope(), whole.data()),
          bound.code());
    }
  }

  /** A chunk of an entry, and the code for it. */
  record Part(ProvedEntry launch, CompiledVariant code) {}

  final Rule rule;
  final Verdict verdict;
  final Assumptions assumptions;
  final long generation;

  /** The plan for the first iterations of an entry, if the loop has to run in slices and can. */
  @Nullable Slicing slicing;

  /**
   * Whether the loop reads a volatile field, and so must not run for long without reading it again.
   */
  boolean polls;

  /**
   * Null unless some iterations may have to be left to the original loop, and slices can do that.
   */
  @Nullable CountedReports reports;

  /** Null unless several threads run the loop, and their entries may be parts of one range. */
  @Nullable ChunkShape chunkShape;

  /** Whether the original would run some of the work on other threads. */
  boolean hasParallelStream;

  /** Whether the original computes with the Vector API. */
  boolean hasVectors;

  /** Null unless the loop stays, and an {@link InOrderEntry} can run it. */
  @Nullable Specialisation inOrder;

  /** Null unless its plan runs one iteration, after which the gate looks at the loop again. */
  final @Nullable PeeledLaunches peeled;

  /** Whether the loop takes its indices from a counter that other workers share. */
  final boolean claims;

  /** When it was last used, by {@link System#nanoTime}. */
  long lastUse = System.nanoTime();

  final Proofs proofs;
  final PlanFeedback feedback = new PlanFeedback();

  private final List<Memory> onHost = new ArrayList<>();

  /** By the indices of {@link #onHost}. */
  private final BitSet isWritten = new BitSet();

  private final Tuning tuning;
  private @Nullable Chunked chunked;

  Specialisation(
      Rule rule, Verdict verdict, Assumptions assumptions, long generation, Tuning tuning) {
    this.rule = rule;
    this.verdict = verdict;
    this.assumptions = assumptions;
    this.generation = generation;
    this.tuning = tuning;
    this.proofs = new Proofs(new ProgramCache(rule.math(), tuning));

    this.peeled =
        verdict instanceof Verdict.Planned one && one.plan().isPeeled()
            ? new PeeledLaunches(assumptions)
            : null;
    this.claims =
        verdict instanceof Verdict.Planned planned && planned.plan().nest().claim().isPresent();
    if (verdict instanceof Verdict.Planned planned) {
      List<Statement> body = planned.plan().root().body();
      Set<Memory> written = new HashSet<>(Statements.written(body));
      onHost.addAll(planned.plan().nest().memories());
      for (Nest.Exit exit : planned.plan().nest().exits()) {
        for (Expr target : exit.stores().keySet()) {
          onHost.stream()
              .filter(one -> target.operands().contains(one.root()))
              .forEach(written::add);
        }
      }
      Statements.all(body, Access.class).stream()
          .map(Access::memory)
          .filter(memory -> memory.storage() == Memory.Storage.LENGTHS)
          .distinct()
          .forEach(onHost::add);
      for (int i = 0; i < onHost.size(); i++) {
        isWritten.set(i, written.contains(onHost.get(i)));
      }
    }
  }

  /**
   * How many of the indices that are left a worker claims.
   *
   * @param work of them all
   * @param nanos what the workers would take for them all, or NaN
   */
  int claimedTrips(double work, double nanos, int all, int threads) {
    return Math.min(
        all - 1,
        polls && slicing != null
            ? Math.max(slicing.trips(work / all, threads), Slicing.tripsInTarget(nanos / all))
            : all);
  }

  /** The heap that it keeps alive, counted in expressions. */
  int footprint() {
    int own =
        verdict instanceof Verdict.Planned planned
            ? planned.plan().root().counter().pool().footprint()
            : 0;
    return own
        + assumptions.footprint()
        + (slicing == null ? 0 : slicing.specialisation.footprint())
        + (inOrder == null ? 0 : inOrder.footprint());
  }

  /** Throws {@link Refused} if the plan does not hold for these sizes. */
  Bound bind(Plan plan, EntryValues values) {
    return proofs.bind(plan, values);
  }

  synchronized Chunked chunked(Plan plan) {
    if (chunked == null) {
      ChunkPlan shape = ChunkPlan.of(plan);
      Verdict planned = new Verdict.Planned(shape.plan());
      chunked =
          new Chunked(shape, new Specialisation(rule, planned, assumptions, generation, tuning));
    }
    return chunked;
  }

  /**
   * Throws {@link Refused} if an element that is written belongs to two memories, or occurs twice
   * in one.
   */
  List<HostData> gather(EntryValues values) {
    List<HostData> all = new ArrayList<>(onHost.size());
    for (int i = 0; i < onHost.size(); i++) {
      all.add(HostData.of(onHost.get(i), values, isWritten.get(i)));
    }
    for (int i = 0; i < all.size(); i++) {
      HostData data = all.get(i);
      if (isWritten.get(i)) {
        for (int j = 0; j < all.size(); j++) {
          if (i == j ? data.overlapsItself() : data.overlaps(all.get(j))) {
            throw new Refused(
                Refusal.SHARED_ROWS,
                data.memory().name()
                    + (data.offHeap() == null ? " shares a row with " : " may share memory with ")
                    + (i == j ? "itself" : all.get(j).memory().name()));
          }
        }
      }
    }
    return all;
  }

  /** Whether the off-heap data of an earlier entry is that of a later one too. */
  boolean hasSameOffHeap(List<HostData> earlier, EntryValues values) {
    for (int i = 0; i < earlier.size(); i++) {
      HostData data = earlier.get(i);
      if (data.offHeap() != null && !data.isSameOffHeapFor(values, isWritten.get(i))) {
        return false;
      }
    }
    return true;
  }
}
