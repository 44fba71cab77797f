package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.bind.NestProofs;
import dev.updraft.execution.live.Assumptions;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.support.RecentLists;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The latest proofs of one plan, each for some sizes. */
final class Proofs {
  private static final int KEPT = 12;

  /** Entries would overtake proofs of fewer nanoseconds while another thread wakes up. */
  private static final long SHORTEST_FORESEEN = 100_000;

  /** A proof for some sizes, or why there is none. */
  private record Proof(
      Assumptions sizes, Specialisation.@Nullable Bound bound, @Nullable Refusal why) {}

  private final ProgramCache programs;
  private volatile List<Proof> known = List.of();
  private volatile long latestNanos;
  private @Nullable ForeseenProofs<Proof> foreseen;
  private @Nullable NestProofs nests;

  Proofs(ProgramCache programs) {
    this.programs = programs;
  }

  /** Lets proofs be made ahead. This comes before any thread asks for one. */
  void foreseeOn(Executor spareCores, Plan plan) {
    foreseen = new ForeseenProofs<>(spareCores, inputs -> proveAhead(plan, inputs));
  }

  /** What the latest proof took. */
  long latestNanos() {
    return latestNanos;
  }

  /** Throws {@link Refused} if the plan does not hold for these sizes. */
  Specialisation.Bound bind(Plan plan, EntryValues values) {
    Proof proof = find(plan, values);
    Specialisation.Bound bound = proof.bound();
    if (bound == null) {
      throw new Refused(Objects.requireNonNull(proof.why()));
    }
    return bound;
  }

  private Proof find(Plan plan, EntryValues values) {
    List<Proof> all = known;
    if (!all.isEmpty() && all.get(0).sizes().holdFor(values)) {
      return all.get(0);
    }
    Proof proof = foreseen == null ? null : foreseen.take(one -> one.sizes().holdFor(values));
    for (int i = 1; proof == null && i < all.size(); i++) {
      if (all.get(i).sizes().holdFor(values)) {
        return all.get(i);
      }
    }
    proof = proof != null ? proof : proveNow(plan, values);
    known = RecentLists.prepend(proof, known, KEPT);
    return proof;
  }

  private Proof proveNow(Plan plan, EntryValues values) {
    Assumptions sizes = new Assumptions();
    Set<Expr> asked = new HashSet<>();
    Proof proof =
        prove(
            plan,
            sizes,
            expr -> {
              asked.add(expr);
              return sizes.assume(expr, values);
            });
    if (foreseen != null && latestNanos >= SHORTEST_FORESEEN) {
      foreseen.missed(ProofInputs.of(asked, values));
    }
    return proof;
  }

  private Proof proveAhead(Plan plan, ProofInputs inputs) {
    Assumptions sizes = new Assumptions();
    ExprInterpreter values = inputs.interpreter();
    return prove(plan, sizes, expr -> sizes.assume(expr, values.applyAsLong(expr)));
  }

  private Proof prove(Plan plan, Assumptions sizes, ToLongFunction<Expr> assumed) {
    long start = System.nanoTime();
    try {
      Binding binding = plan.isPeeled() ? nestsOf(plan).bind(assumed) : Binding.of(plan, assumed);
      return new Proof(
          sizes, new Specialisation.Bound(binding, programs.find(plan, binding)), null);
    } catch (Refused refused) {
      return new Proof(sizes, null, refused.refusal());
    } finally {
      latestNanos = System.nanoTime() - start;
    }
  }

  private synchronized NestProofs nestsOf(Plan peeled) {
    if (nests == null) {
      nests = new NestProofs(peeled);
    }
    return nests;
  }
}
