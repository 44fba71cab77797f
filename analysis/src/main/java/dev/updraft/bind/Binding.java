package dev.updraft.bind;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * A plan proved for the values at one entry.
 *
 * @param extents the largest trip count of each loop whose bound is affine, by its counter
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

  private static Binding prove(Plan plan, PiecewiseAffine affine) {
    AccessCollector collector = new AccessCollector(plan.root(), affine);
    DependenceGraph dependences = new DependenceGraph(collector.relations, affine.symbols);
    if (!plan.promises().independent()) {
      Optional<Dependence> carried = dependences.carriedByRoot();
      if (carried.isPresent()) {
        throw new Refused(Refusal.DEPENDENCE, carried.get().describe());
      }
    }
    Map<Memory, SectionInference> gathered = new LinkedHashMap<>();
    for (AccessRelation relation : collector.relations) {
      Memory memory = relation.access().memory();
      if (memory.storage() != Memory.Storage.PRIVATE) {
        gathered
            .computeIfAbsent(memory, key -> new SectionInference(key, affine, dependences))
            .add(relation);
      }
    }
    Map<Memory, Section> sections = new LinkedHashMap<>();
    gathered.forEach((memory, parts) -> sections.put(memory, parts.section()));
    Set<Memory> wide = new HashSet<>();
    gathered.forEach(
        (memory, parts) -> {
          if (parts.isWide()) {
            wide.add(memory);
          }
        });
    Variant variant =
        new Variant(
            collector.unproved,
            collector.possible,
            ParallelLoops.of(plan, collector, dependences),
            masked(sections),
            wide,
            collector.mayNotEnd,
            collector.affineOrigins());
    Binding binding = new Binding(variant, collector.extents, sections, collector.work);
    plan.copies().forEach((copy, original) -> binding.checkScratch(copy, original, affine));
    return binding;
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

  /** A privatised array must carry nothing between iterations, and end as the last leaves it. */
  private void checkScratch(Memory copy, Memory original, PiecewiseAffine affine) {
    if (!section(copy).copyIn().isEmpty()) {
      throw new Refused(
          Refusal.DEPENDENCE, "an iteration may read what another left in " + copy.name());
    }
    long rows = affine.valueAtEntry(copy.extents().get(0));
    long pitch = Math.max(1, affine.valueAtEntry(copy.extents().get(1)));
    if (!section(original).mustWrite().repeat(rows, pitch).containsAll(section(copy).mayWrite())) {
      throw new Refused(
          Refusal.DEPENDENCE,
          "the last iteration may not overwrite all that the others leave in " + copy.name());
    }
  }
}
