package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which proofs are made before an entry asks for them. Here a proof is its position. */
class ForeseenProofsTest {
  private final Expr position = new Exprs().parameter("position");
  private final List<Runnable> queued = new ArrayList<>();
  private final List<Long> proved = new ArrayList<>();
  private final ForeseenProofs<Long> proofs =
      new ForeseenProofs<>(
          queued::add,
          inputs -> {
            proved.add(inputs.numbers().get(position));
            return inputs.numbers().get(position);
          });

  private void miss(long... positions) {
    for (long value : positions) {
      proofs.missed(new ProofInputs(Map.of(position, value)));
    }
  }

  private Long take(long value) {
    return proofs.take(proof -> proof == value);
  }

  private List<Long> runQueued() {
    proved.clear();
    queued.forEach(Runnable::run);
    queued.clear();
    return proved;
  }

  @Test
  void threeEntriesInAStepStartTheNextThreeProofsAndEachUseStartsOneMore() {
    miss(0, 2);
    assertEquals(List.of(), runQueued());
    miss(4);
    assertEquals(List.of(6L, 8L, 10L), runQueued());
    assertEquals(6, take(6));
    assertEquals(10, take(10));
    assertEquals(List.of(12L, 14L, 16L), runQueued());
  }

  @Test
  void aProofThatEntriesHaveOvertakenIsNotMade() {
    miss(0, 1, 2);
    assertNull(take(3));
    miss(3, 4);
    assertEquals(List.of(5L, 6L, 7L), runQueued());
  }

  @Test
  void aSequenceThatStartsAgainIsFollowedAgain() {
    miss(0, 1, 2);
    runQueued();
    assertEquals(3, take(3));
    assertNull(take(0));
    miss(0, 1, 2);
    assertEquals(List.of(3L, 4L, 5L), runQueued());
  }
}
