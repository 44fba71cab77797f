package dev.updraft.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes proofs on spare cores before entries ask for them. It follows inputs that move on by the
 * same step from one proof to the next, as the position in a sequence does.
 *
 * @param <P> a proof, whose assumptions an entry must check like any other's
 */
final class ForeseenProofs<P> {
  /** A proof may take longer than an entry, so several are under way at once. */
  private static final int AHEAD = 3;

  /** The proof for the inputs that lie some steps after the first. */
  private final class Coming {
    final ProofInputs first;
    final ProofInputs step;
    final int steps;
    volatile @Nullable P proof;

    Coming(ProofInputs first, ProofInputs step, int steps) {
      this.first = first;
      this.step = step;
      this.steps = steps;
    }

    ProofInputs inputs() {
      return first.plus(step, steps);
    }

    void prove() {
      try {
        // Entries may have overtaken it while it waited for a thread.
        if (coming.contains(this)) {
          proof = prover.apply(inputs());
        }
      } catch (RuntimeException | VirtualMachineError e) {
        // The proof has asked for an input that the earlier ones did not, or the heap is full. The
        // entry then makes its own.
      }
    }
  }

  private final Executor spareCores;
  private final Function<ProofInputs, P> prover;

  /** In the order in which entries are expected to need them. */
  private volatile List<Coming> coming = List.of();

  /** The inputs of the last two proofs, if entries have had to make both themselves. */
  private @Nullable ProofInputs last;

  private @Nullable ProofInputs beforeLast;

  ForeseenProofs(Executor spareCores, Function<ProofInputs, P> prover) {
    this.spareCores = spareCores;
    this.prover = prover;
  }

  /** A finished proof that holds for an entry, or null. Taking one starts another. */
  @Nullable P take(Predicate<P> holds) {
    List<Coming> all = coming;
    for (int i = 0; i < all.size(); i++) {
      P proof = all.get(i).proof;
      if (proof != null && holds.test(proof)) {
        movePast(all.get(i));
        return proof;
      }
    }
    return null;
  }

  /** An entry has had to make its own proof. */
  synchronized void missed(ProofInputs inputs) {
    if (!coming.isEmpty() && coming.get(0).inputs().equals(inputs)) {
      movePast(coming.get(0));
      return;
    }
    ProofInputs step = last == null || beforeLast == null ? null : inputs.step(last, beforeLast);
    beforeLast = last;
    last = inputs;
    if (step != null) {
      fillUp(new Coming(inputs, step, 0), List.of());
    }
  }

  private synchronized void movePast(Coming used) {
    int index = coming.indexOf(used);
    if (index >= 0) {
      last = null;
      beforeLast = null;
      fillUp(used, coming.subList(index + 1, coming.size()));
    }
  }

  /** Starts those of the proofs after {@code used} that are not under way yet. */
  private void fillUp(Coming used, List<Coming> started) {
    List<Coming> all = new ArrayList<>(started);
    while (all.size() < AHEAD) {
      all.add(new Coming(used.first, used.step, used.steps + all.size() + 1));
    }
    coming = all;
    for (Coming fresh : all.subList(started.size(), AHEAD)) {
      spareCores.execute(fresh::prove);
    }
  }
}
