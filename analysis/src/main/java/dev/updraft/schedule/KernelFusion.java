package dev.updraft.schedule;

import dev.updraft.bind.OperationCount;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;

/**
 * Joins neighbouring kernels of a peeled iteration that have too few points to be worth a launch
 * each. The threads of a {@link WorkGroup} share the points of each part, and wait at a barrier
 * before the next. A barrier holds only within a work-group, which leaves two cases:
 *
 * <ul>
 *   <li>One work-group runs several small nests and serial steps.
 *   <li>Each iteration of a nest's root gets a work-group, which runs all the phases of that
 *       iteration, as for the heads of an attention layer.
 * </ul>
 */
final class KernelFusion {
  /** A loop that only loads and has so few operations waits for memory, and is unrolled. */
  private static final int CHEAP = 16;

  private static final int UNROLLED = 16;

  private final WorkGroup group;
  private final Exprs pool;

  private KernelFusion(Exprs pool) {
    this.pool = pool;
    group = WorkGroup.of(pool);
  }

  /**
   * Each part has one axis, and either a thread for each point or a work-group for its only one.
   */
  static Kernel inOneGroup(List<Kernel> parts) {
    KernelFusion fusion = new KernelFusion(parts.get(0).axes().get(0).counter().pool());
    Expr counter = fusion.pool.variable(Kind.INT);
    Loop once = fusion.group.repeat(counter, counter.like(1), List.of(), List.of());
    return fusion.joined(once, parts.stream().map(fusion::whole).toList());
  }

  /** Each part has the root as an axis, and at most one other, for which {@link #suits} holds. */
  static Kernel byIteration(Loop root, List<Kernel> parts) {
    KernelFusion fusion = new KernelFusion(root.counter().pool());
    return fusion.joined(root, parts.stream().map(part -> fusion.ofIteration(root, part)).toList());
  }

  /** Whether the trips of a phase's inner axis, if any, follow from the counter of its root. */
  static boolean suits(Loop root, Kernel phase) {
    List<Loop> inner = innerAxes(root, phase);
    List<Expr> known = List.of(root.counter());
    return inner.size() <= 1
        && inner.stream()
            .allMatch(axis -> axis.guard().usesOnly(known) && axis.count().usesOnly(known));
  }

  private static List<Loop> innerAxes(Loop root, Kernel phase) {
    return phase.axes().stream().filter(axis -> !axis.counter().equals(root.counter())).toList();
  }

  private List<Statement> whole(Kernel part) {
    Loop root = part.axes().get(0);
    WorkGroup own = part.group();
    if (own == null) {
      return List.of(spread(root, part.body()));
    }
    Substitution shared =
        new Substitution().put(own.member(), group.member()).put(root.counter(), pool.integer(0));
    return Statements.map(part.body(), shared);
  }

  private List<Statement> ofIteration(Loop root, Kernel part) {
    List<Loop> inner = innerAxes(root, part);
    Expr counter = pool.variable(Kind.INT);
    Loop axis =
        inner.isEmpty()
            ? group.repeat(counter, counter.like(1), List.of(), List.of())
            : inner.get(0);
    return List.of(spread(axis, Statements.rewrite(part.body(), this::unrolled)));
  }

  /**
   * A loop in which each thread takes every so many points of an axis. All threads have the same
   * trips, because PoCL 3.1 can lose a loop between two barriers if they do not.
   */
  private Loop spread(Loop axis, List<Statement> body) {
    Expr round = pool.variable(Kind.INT);
    Expr rounds = WorkGroup.ceilDiv(axis.count(), WorkGroup.SIZE);
    Expr first = round.times(round.like(WorkGroup.SIZE));
    Expr hasPoint = group.member().below(axis.count().minus(first));
    List<Statement> own =
        Statements.map(body, new Substitution().put(axis.counter(), first.plus(group.member())))
            .stream()
            .map(statement -> statement.guardedBy(hasPoint.and(statement.guard())))
            .toList();
    return group.repeat(round, rounds, List.of(), own).guardedBy(axis.guard());
  }

  private List<Statement> unrolled(Statement statement) {
    return statement instanceof Loop loop
            && loop.isCounted()
            && loop.body().stream().allMatch(one -> one instanceof Access load && load.isLoad())
            && OperationCount.ofIteration(loop) <= CHEAP
        ? LoadBatching.apply(loop, UNROLLED)
        : List.of(statement);
  }

  private Kernel joined(Loop root, List<List<Statement>> parts) {
    List<Statement> body = new ArrayList<>();
    for (List<Statement> part : parts) {
      if (!body.isEmpty()) {
        body.add(group.barrier());
      }
      // Several parts may load a value into the same variable.
      body.addAll(Statements.map(part, new Substitution().rename(part)));
    }
    return new Kernel(List.of(root), body, List.of(), Tile.POINT, group);
  }
}
