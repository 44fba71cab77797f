package dev.updraft.clauses;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Enumeration;
import dev.updraft.bind.RandomNest;
import dev.updraft.bind.Section;
import dev.updraft.driver.LoopCompiler;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** Holds the sections that the feedback prints to those that binding decides. */
class ClausesPropertiesTest {
  @Property(seed = "3", tries = 2000, shrinking = ShrinkingMode.OFF)
  void printedSectionsIncludeTheDecidedOnesAndEqualThemForASingleAccess(@ForAll long seed) {
    RandomNest sample = new RandomNest(seed, true);
    ExprInterpreter values =
        new ExprInterpreter() {
          @Override
          protected long input(Expr local) {
            return sample.locals.get(((NodeKind.Local) local.nodeKind()).slot());
          }
        };
    Plan plan;
    Binding binding;
    try {
      plan = new LoopCompiler(PassObserver.NONE).plan(sample.nest, Promises.NONE);
      binding = Binding.of(plan, values);
    } catch (Refused refused) {
      Assume.that(false);
      return;
    }
    Clauses clauses = new Clauses(plan.root(), UnaryOperator.identity());
    Supplier<String> text = () -> Clauses.of(plan, UnaryOperator.identity()) + "\n" + plan.toText();
    for (Memory memory : sample.nest.memories()) {
      Section decided = binding.section(memory);
      IndexSet in = elements(memory, clauses.copyIn(memory), values);
      IndexSet out = elements(memory, clauses.copyOut(memory), values);
      assertTrue(out.containsAll(decided.mayWrite()), text);
      // Binding may fail to prove that a store comes first, and then uploads what it overwrites.
      assertTrue(in.containsAll(decided.copyIn().subtract(decided.mustWrite())), text);
      Set<Long> exposed = new Enumeration(plan.root(), sample.locals).readBeforeWritten(memory);
      assertTrue(exposed.stream().allMatch(in::contains), text);
      boolean single = hasOnePlainAccess(plan.root(), memory);
      if (single) {
        assertEquals(decided.copyIn().size(), in.size(), text);
        assertEquals(decided.mayWrite().size(), out.size(), text);
      }
      Statistics.collect(single);
    }
    Statistics.coverage(share -> share.check(true).percentage((Double percent) -> percent > 10));
  }

  /**
   * Whether the memory has one access, which is unguarded and in rectangular loops. A diagonal such
   * as {@code m[i][i]} does not count, because a clause can only give the block around it.
   */
  private static boolean hasOnePlainAccess(Loop root, Memory memory) {
    List<Access> accesses =
        Statements.all(root.body(), Access.class).stream()
            .filter(access -> access.memory().equals(memory))
            .toList();
    return accesses.size() == 1
        && accesses.get(0).guard().isTrue()
        && !isDiagonal(accesses.get(0).subscripts())
        && Statements.all(root.body(), Loop.class).stream()
            .allMatch(loop -> loop.guard().isTrue() && loop.count().isKnownAtEntry());
  }

  private static boolean isDiagonal(List<Expr> subscripts) {
    return subscripts.size() == 2 && subscripts.get(0).uses(subscripts.get(1));
  }

  private static IndexSet elements(
      Memory memory, Set<SymbolicSection> sections, ExprInterpreter values) {
    IndexSet all = IndexSet.EMPTY;
    for (SymbolicSection section : sections) {
      Set<Long> flat = Set.of(0L);
      for (int i = 0; i < section.spans().size(); i++) {
        long extent = values.applyAsLong(memory.extents().get(i));
        Set<Long> longer = new TreeSet<>();
        for (long index : indices(section.spans().get(i), values)) {
          flat.forEach(outer -> longer.add(outer * extent + index));
        }
        flat = longer;
      }
      for (long index : flat) {
        all = index < 0 ? all : all.union(IndexSet.range(index, index + 1));
      }
    }
    return all;
  }

  private static Set<Long> indices(SymbolicSection.Span span, ExprInterpreter values) {
    Set<Long> indices = Set.of(values.applyAsLong(span.start()));
    for (SymbolicSection.Run run : span.runs()) {
      Set<Long> moved = new TreeSet<>();
      for (long step = 0; step < values.applyAsLong(run.count()); step++) {
        long offset = step * values.applyAsLong(run.stride());
        indices.forEach(index -> moved.add(index + offset));
      }
      indices = moved;
    }
    return indices;
  }
}
