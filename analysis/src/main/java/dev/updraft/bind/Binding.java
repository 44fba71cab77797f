package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.ArrayExpansion;
import dev.updraft.plan.Plan;
import dev.updraft.section.IndexSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * A plan proved for the values at one entry.
 *
 * @param extents the largest trip count of each loop for which that is known, by its counter
 * @param sections the section of each memory that is accessed, except for the private ones
 * @param work the operations of the whole entry, as {@link OperationCount} estimates them
 */
public record Binding(
    Variant variant, Map<Expr, Integer> extents, Map<Memory, Section> sections, double work) {

  /**
   * Binds a plan whose root has at least one trip. Takes time in proportion to the accesses, not to
   * the iterations. Throws {@link Refused} if the original loop must run.
   *
   * @param entry the values of expressions that are known at entry; the binding depends on no other
   */
  public static Binding of(Plan plan, ToLongFunction<Expr> entry) {
    try {
      return prove(plan, new PiecewiseAffine(entry));
    } catch (ArithmeticException e) {
      throw Refused.tooLarge("its subscripts pass 63 bits");
    }
  }

  public Section section(Memory memory) {
    return sections.getOrDefault(memory, Section.NONE);
  }

  /** Gives their values to the parameters that say which part of each private array is copied. */
  public void defineParameters(Plan plan, ExprInterpreter values) {
    for (Memory array : variant.privateArrays(plan)) {
      IndexSet stored = section(array).mayWrite();
      if (array.extents().size() == 1) {
        values.define(ArrayExpansion.first(plan.root(), array), stored.first());
        values.define(ArrayExpansion.length(plan.root(), array), stored.end() - stored.first());
      }
    }
  }

  private static Binding prove(Plan plan, PiecewiseAffine affine) {
    AccessCollector collector = new AccessCollector(plan.root(), affine);
    DependenceGraph dependences = new DependenceGraph(collector.relations, affine.symbols);
    Counter root = Objects.requireNonNull(collector.counters.get(plan.root().counter()));
    ScratchArrays privates = new ScratchArrays(plan, root, affine, dependences);
    Set<Memory> scratch = privates.inRoot();
    if (!plan.promises().independent()) {
      List<AccessRelation> open =
          StrideTest.undecided(collector.relations, root, List.of(), scratch, affine.symbols);
      Optional<Dependence> carried = new DependenceGraph(open, affine.symbols).carriedByRoot();
      if (carried.isPresent()) {
        throw new Refused(Refusal.DEPENDENCE, privates.describe(carried.get()));
      }
    }
    Map<Memory, SectionInference> gathered = new LinkedHashMap<>();
    for (AccessRelation relation : collector.relations) {
      Memory memory = relation.access().memory();
      if (memory.storage() != Memory.Storage.PRIVATE && !scratch.contains(memory)) {
        gathered
            .computeIfAbsent(memory, key -> new SectionInference(key, collector, dependences))
            .add(relation);
      }
    }
    Map<Memory, Section> sections = new LinkedHashMap<>();
    gathered.forEach((memory, parts) -> sections.put(memory, parts.section()));
    privates.addSections(sections);
    Set<Memory> wide = new HashSet<>();
    gathered.forEach(
        (memory, parts) -> {
          if (parts.isWide()) {
            wide.add(memory);
          }
        });
    ParallelLoops parallel = new ParallelLoops(plan, collector, dependences, privates);
    Variant variant =
        new Variant(
            collector.unproved,
            collector.possible,
            parallel.counters,
            parallel.privateIn,
            masked(sections),
            wide,
            collector.mayNotEnd,
            collector.affineOrigins());
    return new Binding(variant, collector.extents, sections, collector.work);
  }

  private static Set<Memory> masked(Map<Memory, Section> sections) {
    Set<Memory> masked = new HashSet<>();
    sections.forEach(
        (memory, section) -> {
          if (section.isMasked() && memory.storage() == Memory.Storage.HOST) {
            masked.add(memory);
          }
        });
    return masked;
  }
}
