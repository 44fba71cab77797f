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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives each point several threads, where there are too few points to fill a GPU. In
 *
 * <pre>{@code
 * for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
 * }</pre>
 *
 * the lanes of a point compute neighbouring products into local memory, a batch at a time. Then the
 * batch is added in the loop's own order, so the sum rounds as it always did. Where the order is
 * free, each lane keeps a sum of its own instead.
 */
final class CooperativeReduction {
  /** The points of a team. */
  private static final int POINTS = 32;

  private static final int SHORTEST_BATCH = 32;

  /** Keeps a team within {@link WorkGroup#LOCAL_BYTES}. */
  private static final int MOST_BYTES_PER_ITERATION = 28;

  /** Eight floats fill a sector of memory. */
  private static final int LANES = 8;

  private static final int CHEAP = 16;

  private final WorkGroup group;
  private final Exprs pool;
  private final boolean anyOrder;
  private final int batchLength;
  private final Expr lane;
  private final Expr place;

  /** Neighbouring threads are the lanes of one point if that makes them load neighbours. */
  private CooperativeReduction(Exprs pool, boolean alongRows, boolean anyOrder, int batchLength) {
    this.pool = pool;
    this.anyOrder = anyOrder;
    this.batchLength = batchLength;
    this.group = WorkGroup.of(pool, POINTS * LANES);
    this.lane = alongRows ? group.column(LANES) : group.row(POINTS);
    this.place = alongRows ? group.row(LANES) : group.column(POINTS);
  }

  /**
   * The kernel with those of the long loops relayed that can be. It must not fault.
   *
   * @param anyOrder floating-point sums may be reordered
   */
  static Kernel of(Kernel kernel, Set<Expr> longLoops, boolean anyOrder) {
    if (kernel.axes().size() > 1 || !kernel.sums().isEmpty()) {
      return kernel;
    }
    List<Loop> chosen = choose(kernel.body(), longLoops);
    if (chosen.isEmpty()) {
      return kernel;
    }
    Loop root = kernel.axes().get(0);
    boolean cheap = OperationCount.ofIteration(chosen.get(0)) <= CHEAP;
    int bytes = chosen.stream().mapToInt(CooperativeReduction::bytes).sum();
    // Cheap terms wait for memory, so a thread should have many loads under way.
    int batchLength =
        SHORTEST_BATCH * (cheap ? Integer.highestOneBit(MOST_BYTES_PER_ITERATION / bytes) : 1);
    boolean alongRows = walksRows(chosen.get(0), root.counter());
    CooperativeReduction relay =
        new CooperativeReduction(root.counter().pool(), alongRows, anyOrder, batchLength);
    List<Statement> body = relay.body(root, kernel.body(), chosen);
    return new Kernel(List.of(root), body, List.of(), new Tile(POINTS, 1), relay.group);
  }

  /** The loops that all threads run alike, before anything is stored. */
  private static List<Loop> choose(List<Statement> body, Set<Expr> longLoops) {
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
        if (bytes <= MOST_BYTES_PER_ITERATION
            && !terms(loop).isEmpty()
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
    return terms(loop).stream().mapToInt(term -> Integer.BYTES * term.kind().slots()).sum();
  }

  /** The largest parts of the next values that need nothing of the iteration before. */
  private static Set<Expr> terms(Loop loop) {
    BitSet currents = currents(loop);
    List<Expr> nexts = loop.carried().stream().map(Loop.Carried::next).toList();
    Set<Expr> terms = new LinkedHashSet<>(nexts);
    Statements.parts(nexts).stream()
        .filter(part -> part.usesAny(currents))
        .forEach(part -> terms.addAll(part.operands()));
    BitSet varying = loop.varying();
    terms.removeIf(term -> term.usesAny(currents) || !term.usesAny(varying));
    return terms;
  }

  private static BitSet currents(Loop loop) {
    BitSet currents = new BitSet();
    loop.carried().forEach(value -> value.current().addVariablesTo(currents));
    return currents;
  }

  /** All lanes go along up to the last chosen loop. From there, only the first lane matters. */
  private List<Statement> body(Loop root, List<Statement> body, List<Loop> chosen) {
    Substitution own = new Substitution().put(root.counter(), WorkGroup.nearest(root, place));
    Expr leads = lane.equalTo(lane.like(0)).and(WorkGroup.has(root, place));
    Expr matters = pool.truth(true);
    List<Statement> relayed = new ArrayList<>();
    for (Statement statement : body) {
      Statement mine = statement.map(own);
      if (chosen.contains(statement)) {
        matters = statement.equals(chosen.get(chosen.size() - 1)) ? leads : matters;
        Loop loop = (Loop) mine;
        relayed.addAll(hasFreeOrder(loop) ? apart(loop) : inOrder(loop, matters));
      } else {
        relayed.add(mine.guardedBy(mine.guard().and(matters)));
      }
    }
    return relayed;
  }

  private List<Statement> inOrder(Loop loop, Expr adds) {
    StripMining batches = new StripMining(group, loop, batchLength);
    Expr turn = pool.variable(Kind.INT);
    Expr step = pool.variable(Kind.INT);
    // Rows one longer than a batch fall into different banks of local memory.
    Expr row = place.times(place.like(batchLength + 1));
    Expr column = turn.times(turn.like(LANES)).plus(lane);
    Substitution own =
        new Substitution().put(loop.counter(), batches.start(batches.batch).plus(column));
    List<Statement> compute = new ArrayList<>(Statements.map(loop.body(), own));
    List<Statement> fetch = new ArrayList<>();
    Substitution fetched = new Substitution();
    for (Expr term : terms(loop)) {
      Memory local = group.local(Element.holding(term.kind()), POINTS * (batchLength + 1));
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
                    group.repeat(turn, turn.like(batchLength / LANES), List.of(), compute),
                    group.barrier(),
                    adding.guardedBy(adds),
                    group.barrier()),
            batches.from(batches.start(batches.count())));
    return List.of(loops.get(0), loops.get(1).guardedBy(loop.guard().and(adds)));
  }

  private boolean hasFreeOrder(Loop loop) {
    Set<Expr> terms = terms(loop);
    return terms.size() == loop.carried().size()
        && loop.carried().stream()
            .allMatch(
                sum ->
                    (anyOrder || sum.current().kind().isInteger())
                        && sum.next().op() == Op.ADD
                        && sum.next().operand(0).equals(sum.current())
                        && terms.contains(sum.next().operand(1)));
  }

  /** Each lane adds every so many terms, and then the sums of all lanes. */
  private List<Statement> apart(Loop loop) {
    Expr count = loop.count();
    Expr more = lane.below(pool.apply(Op.REM, count, count.like(LANES)));
    Expr trips =
        pool.apply(Op.DIV, count, count.like(LANES))
            .plus(more.choose(count.like(1), count.like(0)));
    Expr counter = loop.counter();
    Substitution own = new Substitution().put(counter, counter.times(count.like(LANES)).plus(lane));
    Expr other = pool.variable(Kind.INT);
    Expr row = place.times(place.like(LANES + 1));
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
      Memory local = group.local(Element.holding(kind), POINTS * (LANES + 1));
      Access load = group.load(local, row.plus(other));
      parts.add(new Loop.Carried(sum.current(), nothing, own.apply(sum.next()), part));
      publish.add(group.store(local, row.plus(lane), part));
      fetch.add(load);
      totals.add(new Loop.Carried(total, sum.first(), total.plus(load.value()), sum.result()));
    }
    List<Statement> all = new ArrayList<>();
    all.add(group.repeat(counter, trips, parts, Statements.map(loop.body(), own)));
    all.addAll(publish);
    all.add(group.barrier());
    all.add(group.repeat(other, other.like(LANES), totals, fetch));
    all.add(group.barrier());
    return all.stream().map(step -> step.guardedBy(loop.guard())).toList();
  }
}
