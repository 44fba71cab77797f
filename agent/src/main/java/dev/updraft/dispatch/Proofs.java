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

/**
 * The latest proofs of one plan, each for some sizes. Where the sizes move on by the same step from
 * one proof to the next, as the position in a sequence does, a spare core makes the next proof
 * before an entry asks for it. An entry checks such a proof's assumptions like any other's.
 */
final class Proofs {
  private static final int KEPT = 12;

  /** Handing a shorter proof to another thread would take about as many nanoseconds. */
  private static final long SHORTEST_FORESEEN = 50_000;

  /** The other thread needs about so long to wake up. */
  private static final long WAKING = 200_000;

  /** A proof for some sizes, or why there is none. */
  private record Proof(
      Assumptions sizes, Specialisation.@Nullable Bound bound, @Nullable Refusal why) {}

  /** A proof that no entry has used yet, with the inputs that it was made for. */
  private record Foreseen(Proof proof, ProofInputs inputs) {}

  private final ProgramCache programs;
  private volatile List<Proof> known = List.of();
  private volatile @Nullable Foreseen foreseen;
  private volatile long latestNanos;
  private @Nullable Executor background;
  private @Nullable NestProofs nests;

  /** Those of the last two proofs that entries have needed, and when the later was. */
  private @Nullable ProofInputs last;

  private @Nullable ProofInputs beforeLast;
  private long lastNeeded;

  Proofs(ProgramCache programs) {
    this.programs = programs;
  }

  /** Lets proofs be made ahead. This comes before any thread asks for one. */
  void foreseeOn(Executor spareCores) {
    background = spareCores;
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
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).sizes().holdFor(values)) {
        return all.get(i);
      }
    }
    Foreseen ahead = foreseen;
    Proof proof;
    if (ahead != null && ahead.proof().sizes().holdFor(values)) {
      proof = ahead.proof();
      needed(plan, ahead.inputs());
    } else {
      Assumptions sizes = new Assumptions();
      Set<Expr> asked = new HashSet<>();
      proof =
          prove(
              plan,
              sizes,
              expr -> {
                asked.add(expr);
                return sizes.assume(expr, values);
              });
      if (background != null && latestNanos >= SHORTEST_FORESEEN) {
        needed(plan, ProofInputs.of(asked, values));
      }
    }
    known = RecentLists.prepend(proof, known, KEPT);
    return proof;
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

  /** Starts the next proof if its inputs can be foreseen, and it would be ready in time. */
  private synchronized void needed(Plan plan, ProofInputs inputs) {
    long now = System.nanoTime();
    ProofInputs next = last == null || beforeLast == null ? null : inputs.next(last, beforeLast);
    if (next != null && now - lastNeeded > WAKING + 2 * latestNanos) {
      Objects.requireNonNull(background).execute(() -> proveAhead(plan, next));
    }
    beforeLast = last;
    last = inputs;
    lastNeeded = now;
  }

  private void proveAhead(Plan plan, ProofInputs inputs) {
    try {
      Assumptions sizes = new Assumptions();
      ExprInterpreter values = inputs.interpreter();
      Proof proof = prove(plan, sizes, expr -> sizes.assume(expr, values.applyAsLong(expr)));
      foreseen = new Foreseen(proof, inputs);
    } catch (RuntimeException | VirtualMachineError e) {
      // The proof has asked for an input that the earlier ones did not, or the heap is full. The
      // entry then makes its own.
    }
  }
}
