package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.driver.LoopCompiler;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** What binding proves, against what running every iteration shows. */
class BindingPropertiesTest {
  @Property(seed = "1", tries = 1500, shrinking = ShrinkingMode.OFF)
  void verdictsAndWrittenSectionsAreExactForAffineNests(@ForAll long seed) {
    check(new RandomNest(seed, true), true);
  }

  @Property(seed = "2", tries = 1500, shrinking = ShrinkingMode.OFF)
  void verdictsAndSectionsAreSoundForAnyNest(@ForAll long seed) {
    check(new RandomNest(seed, false), false);
  }

  private static void check(RandomNest sample, boolean exact) {
    Plan plan = planOf(sample);
    Loop root = plan.root();
    Enumeration run = new Enumeration(root, sample.locals);
    List<Access> accesses = Statements.all(root.body(), Access.class);
    boolean dependent = run.conflicts(accesses, List.of(), root.counter());
    Binding binding = null;
    try {
      binding = Binding.of(plan, run::value);
    } catch (Refused refused) {
      if (refused.refusal().reason().equals(Refusal.EXCEPTION)) {
        assertFalse(run.outOfBounds.isEmpty(), root::toString);
      } else {
        assertTrue(dependent || !exact, root::toString);
      }
    }
    Statistics.collect(binding != null);
    Statistics.coverage(bound -> bound.check(true).percentage((Double share) -> share > 25));
    if (binding == null) {
      return;
    }
    assertFalse(dependent, root::toString);
    assertTrue(binding.variant().unproved().containsAll(run.outOfBounds), root::toString);
    assertTrue(binding.variant().unproved().isEmpty() || !exact, root::toString);
    for (Phase phase : plan.phases()) {
      assertParallelLoopsAreIndependent(root, phase, binding, run);
    }
    // A launch that goes out of bounds is undone, whatever its sections.
    if (run.outOfBounds.isEmpty()) {
      for (Memory memory : sample.nest.memories()) {
        assertSection(binding.section(memory), run, memory, exact, root::toString);
      }
    }
  }

  private static Plan planOf(RandomNest sample) {
    Plan plan = null;
    try {
      plan = new LoopCompiler(PassObserver.NONE).plan(sample.nest, Promises.NONE);
    } catch (Refused refused) {
      Assume.that(false);
    }
    Assume.that(plan.scratch().isEmpty());
    return plan;
  }

  private static void assertParallelLoopsAreIndependent(
      Loop root, Phase phase, Binding binding, Enumeration run) {
    List<Access> accesses = Statements.all(phase.body(), Access.class);
    List<Expr> outer = new ArrayList<>(List.of(root.counter()));
    for (Loop loop : phase.candidates()) {
      if (binding.variant().parallel().contains(loop.counter())) {
        assertFalse(run.conflicts(accesses, outer, loop.counter()), root::toString);
        outer.add(loop.counter());
      }
    }
  }

  private static void assertSection(
      Section section, Enumeration run, Memory memory, boolean exact, Supplier<String> nest) {
    Set<Long> written = run.written(memory);
    assertTrue(run.readBeforeWritten(memory).stream().allMatch(section.copyIn()::contains), nest);
    assertEquals(written.size(), count(written, section.mayWrite()), nest);
    assertEquals(section.mustWrite().size(), count(written, section.mustWrite()), nest);
    if (exact) {
      assertEquals(written.size(), section.mustWrite().size(), nest);
      assertFalse(section.isMasked(), nest);
    }
    // What is read and never written must come in exactly. Of the rest, some may come needlessly.
    IndexSet onlyRead = section.copyIn().subtract(section.mayWrite());
    assertTrue(!exact || onlyRead.size() == count(run.readBeforeWritten(memory), onlyRead), nest);
  }

  private static long count(Set<Long> indices, IndexSet set) {
    return indices.stream().filter(set::contains).count();
  }
}
