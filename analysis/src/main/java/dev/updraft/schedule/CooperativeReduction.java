package dev.updraft.schedule;

import dev.updraft.bind.OperationCount;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives each point several threads, where there are too few points to fill a GPU. In
 *
 * <pre>{@code
 * for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
 * }</pre>
 *
 * the threads of a point compute neighbouring products into local memory, a batch at a time. Then
 * the batch is added in the loop's own order, so the sum rounds as it always did. Where the order
 * is free, each thread keeps a sum of its own instead.
 */
final class CooperativeReduction {
  /** The threads that share one point. Eight floats fill a sector of memory. */
  private static final int THREADS_PER_POINT = 8;

  /** The points of a work-group. */
  private static final int POINTS = WorkGroup.SIZE / THREADS_PER_POINT;

  private static final int SHORTEST_BATCH = 32;

  /** An iteration of at most so many operations is limited by memory. */
  private static final int CHEAP = 16;

  private final WorkGroup group;
  private final Exprs pool;
  private final boolean anyOrder;
  private final int batchLength;
  private final int threadsPerPoint;
  private final int points;

  /** The number of a thread among those of its point. */
  private final Expr thread;

  /** The number of its point within the work-group. */
  private final Expr pointInGroup;

  private CooperativeReduction(Exprs pool, Schedule.SharedReduction schedule) {
    this.pool = pool;
    this.anyOrder = schedule.anyOrder();
    this.batchLength = schedule.batchLength();
    this.threadsPerPoint = schedule.threadsPerPoint();
    this.points = WorkGroup.SIZE / threadsPerPoint;
    this.group = WorkGroup.of(pool);
    this.thread = schedule.alongRows() ? group.column(threadsPerPoint) : group.row(points);
    this.pointInGroup = schedule.alongRows() ? group.row(threadsPerPoint) : group.column(points);
  }

  /**
   * Finds those of the long loops that threads can share. The kernel must not fault.
   *
   * @param anyOrder whether floating-point sums may be reordered
   */
  static Optional<Schedule.SharedReduction> find(
      Kernel kernel, Set<Expr> longLoops, boolean anyOrder, int localBytes) {
    if (kernel.axes().size() > 1 || !kernel.sums().isEmpty()) {
      return Optional.empty();
    }
    // Terms take a multiple of four bytes, and each row of a batch is padded by one term.
    int mostBytes = localBytes / (POINTS * (SHORTEST_BATCH + 1)) / Integer.BYTES * Integer.BYTES;
    List<Loop> chosen = choose(kernel.body(), longLoops, mostBytes);
    if (chosen.isEmpty()) {
      return Optional.empty();
    }
    Set<Expr> loops = Set.copyOf(chosen.stream().map(Loop::counter).toList());
    if (kernel.axes().get(0).count().is(1)) {
      // A serial step has the whole work-group to itself.
      return Optional.of(
          new Schedule.SharedReduction(loops, WorkGroup.SIZE, WorkGroup.SIZE, true, anyOrder));
    }
    boolean cheap = OperationCount.ofIteration(chosen.get(0)) <= CHEAP;
    int bytes = chosen.stream().mapToInt(CooperativeReduction::bytes).sum();
    // Cheap terms wait for memory, so a thread should have many loads under way.
    int batchLength = SHORTEST_BATCH * (cheap ? Integer.highestOneBit(mostBytes / bytes) : 1);
    boolean alongRows = walksRows(chosen.get(0), kernel.axes().get(0).counter());
    return Optional.of(
        new Schedule.SharedReduction(loops, THREADS_PER_POINT, batchLength, alongRows, anyOrder));
  }

  static Kernel apply(Kernel kernel, Schedule.SharedReduction schedule) {
    Loop root = kernel.axes().get(0);
    List<Statement> chosen =
        kernel.body().stream()
            .filter(one -> one instanceof Loop loop && schedule.loops().contains(loop.counter()))
            .toList();
    CooperativeReduction shared = new CooperativeReduction(root.counter().pool(), schedule);
    List<Statement> body = shared.body(root, kernel.body(), chosen);
    return new Kernel(List.of(root), body, List.of(), new Tile(shared.points, 1), shared.group);
  }

  /**
   * The loops that have the same bounds in all threads and come before the first store.
   *
   * @param mostBytes the local memory that the terms of one iteration may take
   */
  private static List<Loop> choose(List<Statement> body, Set<Expr> longLoops, int mostBytes) {
    List<Loop> chosen = new ArrayList<>();
    int bytes = 0;
    for (Statement statement : body) {
      if (!Statements.written(List.of(statement)).isEmpty()) {
        break;
      }
      if (statement instanceof Loop loop
          && longLoops.contains(loop.counter())
          && loop.isCounted()
          && loop.guard().isKnownAtEntry()
          && loop.count().isKnownAtEntry()) {
        BitSet used = Statements.used(loop.body());
        bytes += bytes(loop);
        if (bytes <= mostBytes
            && !loop.recurrenceTerms().isEmpty()
            && loop.carried().stream().noneMatch(value -> value.current().usesAny(used))) {
          chosen.add(loop);
        }
      }
    }
    return chosen;
  }

  private static boolean walksRows(Loop loop, Expr point) {
    return Statements.all(loop.body(), Access.class).stream()
        .map(load -> Polynomial.stride(load.memory().flatten(load.subscripts()), point))
        .anyMatch(stride -> !stride.isConstant() || Math.abs(stride.bits()) > 1);
  }

  private static int bytes(Loop loop) {
    return loop.recurrenceTerms().stream()
        .mapToInt(term -> Integer.BYTES * term.kind().slots())
        .sum();
  }

  /**
   * All threads of a point run the body up to the last chosen loop, and the first runs the rest.
   */
  private List<Statement> body(Loop root, List<Statement> body, List<Statement> chosen) {
    Substitution own =
        new Substitution().put(root.counter(), WorkGroup.nearest(root, pointInGroup));
    Expr isFirst = thread.equalTo(thread.like(0)).and(WorkGroup.has(root, pointInGroup));
    Expr active = pool.truth(true);
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      Statement mine = statement.map(own);
      if (chosen.contains(statement)) {
        active = statement.equals(chosen.get(chosen.size() - 1)) ? isFirst : active;
        Loop loop = (Loop) mine;
        result.addAll(hasFreeOrder(loop) ? inAnyOrder(loop) : inOrder(loop, active));
        if (active.equals(isFirst) && readsWhatItWrites(body)) {
          // The first thread must not store to an element that another is still loading.
          result.add(group.barrier());
        }
      } else {
        result.add(mine.guardedBy(mine.guard().and(active)));
      }
    }
    return result;
  }

  private static boolean readsWhatItWrites(List<Statement> body) {
    Set<Memory> written = Statements.written(body);
    return Statements.all(body, Access.class).stream()
        .anyMatch(access -> access.isLoad() && written.contains(access.memory()));
  }

  private List<Statement> inOrder(Loop loop, Expr adds) {
    StripMining batches = new StripMining(group, loop, batchLength);
    Expr turn = pool.variable(Kind.INT);
    Expr step = pool.variable(Kind.INT);
    // Rows one longer than a batch fall into different banks of local memory.
    Expr row = pointInGroup.times(pointInGroup.like(batchLength + 1));
    Expr column = turn.times(turn.like(threadsPerPoint)).plus(thread);
    Substitution own =
        new Substitution().put(loop.counter(), batches.start(batches.strip).plus(column));
    List<Statement> compute = new ArrayList<>(Statements.map(loop.body(), own));
    List<Statement> fetch = new ArrayList<>();
    Substitution fetched = new Substitution();
    for (Expr term : loop.recurrenceTerms()) {
      Memory local = group.local(Element.holding(term.kind()), points * (batchLength + 1));
      Expr value = pool.variable(term.kind());
      compute.add(group.store(local, row.plus(column), own.apply(term)));
      fetch.add(group.load(local, row.plus(step)).withValue(value));
      fetched.put(term, value);
    }
    List<Loop.Carried> sums = loop.carried().stream().map(value -> value.map(fetched)).toList();
    List<Loop> loops =
        batches.loops(
            group.repeat(step, step, sums, fetch),
            adding ->
                List.of(
                    group.repeat(
                        turn, turn.like(batchLength / threadsPerPoint), List.of(), compute),
                    group.barrier(),
                    adding.guardedBy(adds),
                    group.barrier()),
            batches.from(batches.start(batches.count())));
    return List.of(loops.get(0), loops.get(1).guardedBy(loop.guard().and(adds)));
  }

  private boolean hasFreeOrder(Loop loop) {
    Set<Expr> terms = loop.recurrenceTerms();
    return terms.size() == loop.carried().size()
        && loop.carried().stream()
            .allMatch(
                sum ->
                    (anyOrder || sum.current().kind().isInteger())
                        && sum.next().op() == Op.ADD
                        && sum.next().operand(0).equals(sum.current())
                        && terms.contains(sum.next().operand(1)));
  }

  /** Each thread adds up its share of the terms, and then the partial sums of its point. */
  private List<Statement> inAnyOrder(Loop loop) {
    Expr count = loop.count();
    Expr more = thread.below(pool.apply(Op.REM, count, count.like(threadsPerPoint)));
    Expr trips =
        pool.apply(Op.DIV, count, count.like(threadsPerPoint))
            .plus(more.choose(count.like(1), count.like(0)));
    Expr counter = loop.counter();
    Substitution own =
        new Substitution().put(counter, counter.times(count.like(threadsPerPoint)).plus(thread));
    Expr other = pool.variable(Kind.INT);
    Expr row = pointInGroup.times(pointInGroup.like(threadsPerPoint + 1));
    List<Loop.Carried> parts = new ArrayList<>();
    List<Loop.Carried> totals = new ArrayList<>();
    List<Statement> publish = new ArrayList<>();
    List<Statement> fetch = new ArrayList<>();
    for (Loop.Carried sum : loop.carried()) {
      Kind kind = sum.current().kind();
      Expr part = pool.variable(kind);
      Expr total = pool.variable(kind);
      // Only -0.0 leaves every floating-point value as it is.
      Expr nothing = pool.apply(Op.NEG, part.like(0));
      Memory local = group.local(Element.holding(kind), points * (threadsPerPoint + 1));
      Access load = group.load(local, row.plus(other));
      parts.add(new Loop.Carried(sum.current(), nothing, own.apply(sum.next()), part));
      publish.add(group.store(local, row.plus(thread), part));
      fetch.add(load);
      totals.add(new Loop.Carried(total, sum.first(), total.plus(load.value()), sum.result()));
    }
    List<Statement> all = new ArrayList<>();
    all.add(group.repeat(counter, trips, parts, Statements.map(loop.body(), own)));
    all.addAll(publish);
    all.add(group.barrier());
    all.add(group.repeat(other, other.like(threadsPerPoint), totals, fetch));
    all.add(group.barrier());
    return all.stream().map(step -> step.guardedBy(loop.guard())).toList();
  }
}
