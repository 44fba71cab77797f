package dev.updraft.plan;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Continues {@link Fission} below the root, once binding has said which loops are parallel. In
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++)
 *   for (int j = 0; j < n; j++) {
 *     for (int i = 0; i < n; i++) t[k][j][i] = 2 * u[k][j][i];
 *     for (int i = 1; i < n; i++) r[k][j][i] = t[k][j][i - 1] + t[k][j][i];
 *   }
 * }</pre>
 *
 * each loop over {@code i} gets a phase of its own, with a thread for each {@code k}, {@code j} and
 * {@code i}. A body is split only if all the loops around it are parallel.
 */
public final class InnerFission {
  private final Set<Expr> parallel;

  private InnerFission(Set<Expr> parallel) {
    this.parallel = parallel;
  }

  /** The phases of a plan in which the parallel loops of each lie inside one another. */
  public static List<Phase> of(Plan plan, Set<Expr> parallel) {
    InnerFission fission = new InnerFission(parallel);
    List<Phase> phases = new ArrayList<>();
    for (Phase phase : plan.phases()) {
      for (List<Statement> body : fission.split(phase.body(), List.of(phase.root()))) {
        phases.add(new Phase(phase.root(), body, fission.parallelLoops(body)));
      }
    }
    return List.copyOf(phases);
  }

  /** The one loop of a body whose other statements each thread of that loop can repeat. */
  public static Optional<Loop> onlyLoop(List<Statement> body) {
    List<Statement> heavy = body.stream().filter(one -> !Fission.isLight(List.of(one))).toList();
    return heavy.size() == 1 && heavy.get(0) instanceof Loop loop
        ? Optional.of(loop)
        : Optional.empty();
  }

  /** Whether a loop can get a thread per iteration, if its iterations prove independent. */
  public static boolean isCandidate(Loop loop, Promises promises) {
    return loop.carried().isEmpty() && Fission.maySpread(loop, promises);
  }

  private List<Loop> parallelLoops(List<Statement> body) {
    return Statements.all(body, Loop.class).stream()
        .filter(loop -> parallel.contains(loop.counter()))
        .toList();
  }

  private List<List<Statement>> split(List<Statement> body, List<Loop> around) {
    if (parallelLoops(body).isEmpty()) {
      return List.of(body);
    }
    Optional<Loop> only = onlyLoop(body);
    if (only.isPresent()) {
      return splitInside(body, only.get(), around);
    }
    return cut(body, new Spills(around)).stream()
        .flatMap(part -> split(part, around).stream())
        .toList();
  }

  private List<List<Statement>> splitInside(List<Statement> body, Loop loop, List<Loop> around) {
    if (!parallel.contains(loop.counter())) {
      return List.of(body);
    }
    List<Loop> deeper = new ArrayList<>(around);
    deeper.add(loop);
    List<List<Statement>> bodies = new ArrayList<>();
    for (List<Statement> inner : split(loop.body(), deeper)) {
      List<Statement> outer = new ArrayList<>(body);
      outer.set(body.indexOf(loop), loop.withBody(inner));
      bodies.add(List.copyOf(outer));
    }
    return bodies;
  }

  /** Each statement with a parallel loop gets a part, together with the checks next to it. */
  private List<List<Statement>> cut(List<Statement> body, Spills spills) {
    Predicate<Statement> isRepeatable = one -> one instanceof Fault || spills.canReload(one);
    List<List<Statement>> parts = new ArrayList<>();
    List<Statement> part = new ArrayList<>();
    for (Statement statement : body) {
      boolean spreads = !parallelLoops(List.of(statement)).isEmpty();
      if (spreads && !part.stream().allMatch(isRepeatable)) {
        parts.add(part);
        part = new ArrayList<>();
      }
      part.add(statement);
      if (spreads) {
        parts.add(part);
        part = new ArrayList<>();
      }
    }
    if (part.stream().allMatch(isRepeatable)) {
      parts.get(parts.size() - 1).addAll(part);
    } else {
      parts.add(part);
    }
    spills.supply(parts);
    return parts;
  }
}
