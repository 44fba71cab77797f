package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds a peeled iteration, by proving each of its nests as a loop of its own. It keeps those
 * proofs, so new sizes cost only the proofs of the nests that they concern. Any thread may use it.
 */
public final class NestProofs {
  /** An entry's own, one that was made ahead, and one to spare. */
  private static final int KEPT = 3;

  /** {@code binding} is null if the nest has no trips. {@code asked} is in the order of asking. */
  private record Proof(
      Expr[] asked, long[] answers, @Nullable Binding binding, List<WorkProfile.Part> parts) {
    boolean holdsFor(ToLongFunction<Expr> entry) {
      for (int i = 0; i < asked.length; i++) {
        if (entry.applyAsLong(asked[i]) != answers[i]) {
          return false;
        }
      }
      return true;
    }
  }

  private static final class Part {
    final ScheduleTree.ParallelNest nest;
    final Plan alone;
    final Set<Origin> origins = new HashSet<>();
    volatile List<Proof> known = List.of();

    Part(Plan whole, ScheduleTree.ParallelNest nest) {
      this.nest = nest;
      Promises promises = whole.promises();
      // The promise of independence is about the loop that was peeled.
      Promises own =
          new Promises(false, false, promises.inOrder(), promises.collapse(), promises.group());
      alone =
          new Plan(
              whole.nest().withRoot(nest.root()), whole.reductions(), Set.of(), nest.phases(), own);
      Statements.all(nest.root().body(), Access.class).forEach(one -> origins.add(one.origin()));
    }
  }

  private final List<Part> parts = new ArrayList<>();

  public NestProofs(Plan peeled) {
    for (ScheduleTree.ParallelNest nest :
        ScheduleTree.nests(Objects.requireNonNull(peeled.restructuring()).launched())) {
      parts.add(new Part(peeled, nest));
    }
  }

  /** As {@link Binding#of}. */
  public Binding bind(ToLongFunction<Expr> entry) {
    Union union = new Union();
    for (Part part : parts) {
      union.add(part, proof(part, entry));
    }
    return union.binding();
  }

  private static Proof proof(Part part, ToLongFunction<Expr> entry) {
    for (Proof known : part.known) {
      if (known.holdsFor(entry)) {
        return known;
      }
    }
    Map<Expr, Long> answers = new LinkedHashMap<>();
    ToLongFunction<Expr> asking = expr -> answers.computeIfAbsent(expr, entry::applyAsLong);
    Binding binding =
        asking.applyAsLong(part.nest.root().count()) > 0 ? Binding.of(part.alone, asking) : null;
    List<WorkProfile.Part> kernels = kernels(part.nest, binding, asking);
    Proof proof =
        new Proof(
            answers.keySet().toArray(new Expr[0]),
            answers.values().stream().mapToLong(Long::longValue).toArray(),
            binding,
            kernels);
    part.known = Stream.concat(Stream.of(proof), part.known.stream()).limit(KEPT).toList();
    return proof;
  }

  private static List<WorkProfile.Part> kernels(
      ScheduleTree.ParallelNest nest, @Nullable Binding binding, ToLongFunction<Expr> entry) {
    if (binding == null || binding.variant().isIdle(nest.root().body())) {
      return List.of();
    }
    int lanes = 1;
    for (Statement statement : nest.root().body()) {
      if (statement instanceof Loop loop && loop.carried().size() >= WorkProfile.FEWEST_LANES) {
        lanes = Math.max(lanes, loop.carried().size());
      }
    }
    List<WorkProfile.Part> kernels = new ArrayList<>();
    for (WorkProfile.Part one :
        WorkProfile.parts(List.of(), nest, binding.variant().parallel(), entry)) {
      kernels.add(
          new WorkProfile.Part(one.root(), 1, one.work(), one.trips(), lanes * one.points()));
    }
    return kernels;
  }

  /** The facts of some nests that run one after the other. */
  private static final class Union {
    private final Set<Origin> unproved = new HashSet<>();
    private final Set<Fault> possible = new HashSet<>();
    private final Set<Expr> parallel = new HashSet<>();
    private final Set<Memory> wide = new HashSet<>();
    private final Set<Origin> affine = new HashSet<>();
    private final Set<Origin> mayWrap = new HashSet<>();
    private final Map<Expr, Integer> extents = new HashMap<>();
    private final Map<Memory, Section> sections = new LinkedHashMap<>();
    private final List<WorkProfile.Part> kernels = new ArrayList<>();
    private double work;

    void add(Part part, Proof proof) {
      Binding binding = proof.binding();
      if (binding == null) {
        extents.put(part.nest.root().counter(), 0);
        return;
      }
      Variant variant = binding.variant();
      unproved.addAll(variant.unproved());
      possible.addAll(variant.possible());
      parallel.add(part.nest.root().counter());
      parallel.addAll(variant.parallel());
      wide.addAll(variant.wide());
      // One method may be inlined into several nests, so that their accesses have one origin.
      for (Origin origin : part.origins) {
        (variant.affine().contains(origin) ? affine : mayWrap).add(origin);
      }
      extents.putAll(binding.extents());
      binding.sections().forEach((memory, later) -> sections.merge(memory, later, Section::then));
      kernels.addAll(proof.parts());
      work += binding.work();
    }

    Binding binding() {
      affine.removeAll(mayWrap);
      Variant variant =
          new Variant(
              unproved,
              possible,
              parallel,
              Map.of(),
              Binding.masked(sections),
              wide,
              false,
              affine);
      double sampled = kernels.stream().mapToDouble(WorkProfile.Part::work).sum();
      return new Binding(
          variant, extents, sections, work, new WorkProfile(kernels, Math.max(1, sampled), 0));
    }
  }
}
