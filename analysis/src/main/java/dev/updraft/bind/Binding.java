package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A plan proved for the values at one entry.
 *
 * @param extents the threads that each loop can keep busy, by its counter
 * @param sections of the memories that are touched, but not of private ones
 * @param work as {@link OperationCount} measures it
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
    DependenceAnalysis dependences = new DependenceAnalysis(affine.unknowns);
    if (!plan.promises().independent()) {
      Linear root = Objects.requireNonNull(collector.counters.get(plan.root().counter()));
      Optional<String> dependence = dependences.across(collector.touches, List.of(), root);
      if (dependence.isPresent()) {
        throw new Refused(Refusal.DEPENDENCE, dependence.get());
      }
    }
    Map<Memory, SectionInference> gathered = new LinkedHashMap<>();
    for (AccessRelation relation : collector.touches) {
      Memory memory = relation.access().memory();
      if (memory.storage() != Memory.Storage.PRIVATE) {
        gathered
            .computeIfAbsent(memory, key -> new SectionInference(key, affine, dependences))
            .add(relation);
      }
    }
    Map<Memory, Section> sections = new LinkedHashMap<>();
    gathered.forEach((memory, parts) -> sections.put(memory, parts.section()));
    Variant variant = VariantSelection.of(plan, collector, dependences, sections);
    Binding binding = new Binding(variant, collector.extents, sections, collector.work);
    plan.copies().forEach((copy, original) -> binding.checkScratch(copy, original, affine));
    return binding;
  }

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
