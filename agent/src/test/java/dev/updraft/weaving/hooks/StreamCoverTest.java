package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Rule;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Checks for how long the loops in a parallel stream's function are left alone. */
class StreamCoverTest {
  private final LoopThresholds loop =
      new LoopThresholds(new InnerGates(new LoopWeight(20, false, false, 40)));
  private volatile NestState state = NestState.UNANALYSED;
  private double expected = Double.NaN;

  private final Gate stream =
      new Gate() {
        @Override
        public boolean wants(long span, boolean hasDeviceData) {
          return true;
        }

        @Override
        public double expectedNanos(long span) {
          return expected;
        }

        @Override
        public NestState state() {
          return state;
        }

        @Override
        public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
          return DECLINED;
        }
      };

  private final StreamCover cover =
      new StreamCover(stream, List.of(loop), new BackOffTimer(outline -> null));

  @BeforeEach
  void start() {
    loop.start(Thresholds.reserve(1), 100);
  }

  @Test
  void aStreamOfFewElementsCoversThemOnlyOnceItHasBeenBrief() {
    assertTrue(StreamCover.suits(stream, 32, false));
    assertFalse(StreamCover.suits(stream, 12, false));

    expected = 2e9;
    assertFalse(StreamCover.suits(stream, 12, false));

    expected = 2e5;
    assertTrue(StreamCover.suits(stream, 12, false));
    assertFalse(StreamCover.suits(stream, 12, true));
  }

  @Test
  void theyAreOnTheirOwnOnceTheStreamIsRefused() {
    cover.entered();
    assertTrue(loop.isCovered());

    state = NestState.OPEN;
    cover.expire();
    assertFalse(loop.isCovered());

    cover.entered();
    assertFalse(loop.isCovered());
  }

  @Test
  void theyAreOnTheirOwnInAnEntryThatGoesOnForLongAndCoveredAgainInTheNext() {
    state = NestState.PLANNED;
    cover.entered();
    assertTrue(loop.isCovered());

    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          while (loop.isCovered()) {
            Thread.sleep(50);
          }
        });

    cover.entered();
    assertTrue(loop.isCovered());
  }
}
