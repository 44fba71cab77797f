package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.plan.ArrayExpansion;
import dev.updraft.plan.LargeAllocations;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import dev.updraft.section.IndexSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A plan proved for the values at one entry.
 *
 * @param extents the largest trip count of each loop for which that is known, by its counter, and
 *     also by its parameter if {@link LargeAllocations} needs one
 * @param sections the section of each memory that is accessed, except for the private ones
 * @param work the operations of the whole entry, as {@link OperationCount} estimates them
 * @param profile how that work is divided among the kernels of a transformed nest, or null
 */
public record Binding(
    Variant variant,
    Map<Expr, Integer> extents,
    Map<Memory, Section> sections,
    double work,
    @Nullable WorkProfile profile) {

  /**
   * Binds a plan whose root has at least one trip. Takes time in proportion to the accesses, not to
   * the iterations. Throws {@link Refused} if the original loop must run.
   *
   * @param entry the values of expressions that are known at entry; the binding depends on no other
   */
  public static Binding of(Plan plan, ToLongFunction<Expr> entry) {
    if (plan.isPeeled()) {
      return new NestProofs(plan).bind(entry);
    }
    try {
      Binding binding = prove(plan, entry);
      Restructuring restructuring = plan.restructuring();
      return restructuring == null ? binding : TreeProof.of(plan, restructuring, binding, entry);
    } catch (ArithmeticException e) {
      throw Refused.tooLarge("its subscripts pass 63 bits");
    }
  }

  /** Whether a dependence is what keeps a plan from running with the values at an entry. */
  public static boolean isDependent(Plan plan, ToLongFunction<Expr> entry) {
    if (plan.nest().preconditions().stream().anyMatch(one -> entry.applyAsLong(one.guard()) != 0)
        || entry.applyAsLong(plan.root().count()) == 0) {
      return false;
    }
    try {
      of(plan, entry);
      return false;
    } catch (Refused refused) {
      return refused.refusal().reason().equals(Refusal.DEPENDENCE);
    }
  }

  public Section section(Memory memory) {
    return sections.getOrDefault(memory, Section.NONE);
  }

  /** The bytes that a launch reads before it writes them. */
  public long bytesIn() {
    return sections.entrySet().stream()
        .mapToLong(one -> one.getValue().copyIn().size() * one.getKey().element().bytes())
        .sum();
  }

  /** The most iterations that one kernel is free to run at once, with each loop at its longest. */
  public long points(Plan plan) {
    Restructuring restructuring = plan.restructuring();
    if (restructuring == null) {
      return (long) points(plan.root());
    }
    double most = 1;
    for (ScheduleTree.ParallelNest nest : ScheduleTree.nests(restructuring.tree())) {
      most = Math.max(most, points(nest.root()));
    }
    // A scan runs in blocks, which are its tiles.
    boolean scans = restructuring.applied().contains(Restructuring.Transformation.SCAN);
    return (long) Math.max(most, scans ? extents.getOrDefault(plan.root().counter(), 1) : 1);
  }

  private double points(Loop parallel) {
    return extents.getOrDefault(parallel.counter(), 1) * pointsWithin(parallel);
  }

  private double pointsWithin(Loop loop) {
    double most = 1;
    for (Statement statement : loop.body()) {
      if (statement instanceof Loop inner) {
        boolean isParallel = variant.parallel().contains(inner.counter());
        most = Math.max(most, isParallel ? points(inner) : pointsWithin(inner));
      }
    }
    return most;
  }

  /** Gives their values to the parameters that size the temporary arrays and the private copies. */
  public void defineParameters(Plan plan, ExprInterpreter values) {
    Restructuring restructuring = plan.restructuring();
    if (restructuring != null) {
      restructuring
          .capacities()
          .forEach((root, capacity) -> values.define(capacity, extents.getOrDefault(root, 0)));
    }
    extents.forEach(
        (key, trips) -> {
          if (!key.isVariable()) {
            values.define(key, trips);
          }
        });
    for (Memory array : variant.privateArrays(plan)) {
      IndexSet stored = section(array).mayWrite();
      if (array.extents().size() == 1) {
        values.define(ArrayExpansion.first(plan.root(), array), stored.first());
        values.define(ArrayExpansion.length(plan.root(), array), stored.end() - stored.first());
      }
    }
  }

  /**
   * The bounds of tables cost a scan at each entry, so they are used only where nothing else does.
   */
  private static Binding prove(Plan plan, ToLongFunction<Expr> entry) {
    try {
      return prove(plan, new PiecewiseAffine(entry));
    } catch (Refused refused) {
      PiecewiseAffine bounded = new PiecewiseAffine(entry);
      if (refused.refusal().reason().equals(Refusal.DEPENDENCE)) {
        bounded.loaded.putAll(IndexTables.bounds(plan.root(), entry));
      }
      if (bounded.loaded.isEmpty()) {
        throw refused;
      }
      return prove(plan, bounded);
    }
  }

  private static Binding prove(Plan plan, PiecewiseAffine affine) {
    AccessCollector collector = new AccessCollector(plan.root(), affine);
    DependenceGraph dependences = new DependenceGraph(collector.relations, affine.symbols);
    Counter root = Objects.requireNonNull(collector.counters.get(plan.root().counter()));
    ScratchArrays privates = new ScratchArrays(plan, root, affine, dependences);
    Set<Memory> scratch = privates.inRoot();
    boolean asWritten = plan.restructuring() == null;
    if (asWritten && !plan.promises().independent()) {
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
    ParallelLoops parallel = new ParallelLoops(plan.promises(), collector, dependences);
    if (asWritten) {
      parallel.findIn(plan, privates);
    }
    if (LargeAllocations.occurIn(plan.root().body())) {
      for (Expr counter : parallel.counters) {
        Expr capacity = LargeAllocations.capacity(plan.root(), counter);
        collector.extents.put(capacity, collector.extents.getOrDefault(counter, 1));
      }
    }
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
    return new Binding(variant, collector.extents, sections, collector.work, null);
  }

  static Set<Memory> masked(Map<Memory, Section> sections) {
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
