package dev.updraft.schedule;

import dev.updraft.bind.Effort;
import dev.updraft.ir.Access;
import dev.updraft.ir.Barrier;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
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
 * the threads of a point compute neighbouring products into local memory, a batch at a time. Then
 * each adds the whole batch in the loop's own order, so the sum rounds as it always did.
 */
public final class Relay {
  /** The points of a group. */
  public static final int POINTS = 32;

  private static final int SHORTEST_BATCH = 32;

  /** Keeps a group's local memory within the 32 kB that OpenCL promises. */
  private static final int MOST_BYTES_PER_ITERATION = 28;

  /** Adding is repeated by every lane, so costly terms get fewer. Eight floats fill a sector. */
  private static final int LANES_IF_COSTLY = 4;

  private static final int LANES_IF_CHEAP = 8;
  private static final int CHEAP = 16;

  private final Exprs pool;
  private final Expr always;
  private final Expr lane;
  private final Expr row;
  private final int lanes;

  private final int batchLength;

  private Relay(Expr point, int lanes, int batchLength) {
    this.batchLength = batchLength;
    this.pool = point.pool();
    this.always = pool.truth(true);
    this.lane = pool.variable(Kind.INT);
    // Rows one longer than a batch fall into different banks of local memory.
    this.row = pool.apply(Op.AND, point, point.like(POINTS - 1)).times(point.like(batchLength + 1));
    this.lanes = lanes;
  }

  /** The kernel with those of the long loops relayed that can be. It must not fault. */
  static Kernel of(Kernel kernel, Set<Expr> longLoops) {
    if (kernel.axes().size() > 1 || !kernel.sums().isEmpty()) {
      return kernel;
    }
    Loop root = kernel.axes().get(0);
    Expr point = root.counter();
    // A group's last threads may lie past the end. They repeat the last point and store nothing.
    Substitution clamp =
        new Substitution().put(point, point.pool().apply(Op.MIN, point, root.count().plus(-1)));
    List<Statement> body = Statements.map(kernel.body(), clamp);
    List<Loop> chosen = choose(body, longLoops);
    if (chosen.isEmpty()) {
      return kernel;
    }
    boolean cheap = Effort.ofIteration(chosen.get(0)) <= CHEAP;
    int bytes = chosen.stream().mapToInt(Relay::bytes).sum();
    // Cheap terms wait for memory, so a thread should have many loads under way.
    int batchLength =
        SHORTEST_BATCH * (cheap ? Integer.highestOneBit(MOST_BYTES_PER_ITERATION / bytes) : 1);
    Relay relay = new Relay(point, cheap ? LANES_IF_CHEAP : LANES_IF_COSTLY, batchLength);
    Expr leads = relay.lane.equalTo(point.like(0)).and(point.below(root.count()));
    List<Statement> relayed = new ArrayList<>();
    boolean shared = true;
    for (Statement statement : body) {
      shared &= Statements.written(List.of(statement)).isEmpty();
      if (chosen.contains(statement)) {
        relayed.addAll(relay.batches((Loop) statement));
      } else {
        relayed.add(shared ? statement : statement.guardedBy(statement.guard().and(leads)));
      }
    }
    Loop across = relay.counted(relay.lane, point.like(relay.lanes), List.of(), List.of(), root);
    return new Kernel(List.of(across, root), relayed, List.of(), Tile.POINT, true);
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

  private static int bytes(Loop loop) {
    return terms(loop).stream().mapToInt(term -> Integer.BYTES * term.kind().slots()).sum();
  }

  /** The largest parts of the next values that need nothing of the iteration before. */
  private static Set<Expr> terms(Loop loop) {
    BitSet currents = new BitSet();
    loop.carried().forEach(value -> value.current().addVariablesTo(currents));
    List<Expr> nexts = loop.carried().stream().map(Loop.Carried::next).toList();
    Set<Expr> terms = new LinkedHashSet<>(nexts);
    Statements.parts(nexts).stream()
        .filter(part -> part.usesAny(currents))
        .forEach(part -> terms.addAll(part.operands()));
    BitSet varying = loop.varying();
    terms.removeIf(term -> term.usesAny(currents) || !term.usesAny(varying));
    return terms;
  }

  /** The loop's whole batches, and then the few iterations that are left, as they were. */
  private List<Loop> batches(Loop loop) {
    Expr batch = pool.variable(Kind.INT);
    Expr turn = pool.variable(Kind.INT);
    Expr step = pool.variable(Kind.INT);
    Expr column = turn.times(turn.like(lanes)).plus(lane);
    Expr length = batch.like(batchLength);
    Substitution own = new Substitution().put(loop.counter(), batch.times(length).plus(column));
    List<Statement> compute = new ArrayList<>(Statements.map(loop.body(), own));
    List<Statement> fetch = new ArrayList<>();
    Substitution fetched = new Substitution();
    for (Expr term : terms(loop)) {
      Memory local = local(term.kind());
      Expr value = pool.variable(term.kind());
      compute.add(access(Access.Mode.STORE, local, column, own.apply(term)));
      fetch.add(access(Access.Mode.LOAD, local, step, value));
      fetched.put(term, value);
    }
    Expr batches = pool.apply(Op.DIV, loop.count(), length);
    Expr done = batches.times(length);
    Loop rest = loop.map(part -> part.replace(loop.counter(), loop.counter().plus(done)));
    List<Loop.Carried> inner = new ArrayList<>();
    List<Loop.Carried> outer = new ArrayList<>();
    List<Loop.Carried> last = new ArrayList<>();
    for (Loop.Carried value : loop.carried()) {
      Expr before = pool.variable(value.current().kind());
      Expr after = pool.variable(before.kind());
      Expr sofar = pool.variable(before.kind());
      Expr next = rest.carried().get(last.size()).next();
      inner.add(new Loop.Carried(value.current(), before, fetched.apply(value.next()), after));
      outer.add(new Loop.Carried(before, value.first(), after, sofar));
      last.add(new Loop.Carried(value.current(), sofar, next, value.result()));
    }
    List<Statement> body =
        List.of(
            counted(turn, turn.like(batchLength / lanes), List.of(), compute, loop),
            new Barrier(always),
            counted(step, length, inner, fetch, loop),
            new Barrier(always));
    return List.of(
        counted(batch, batches, outer, body, loop).guardedBy(loop.guard()),
        counted(loop.counter(), loop.count().minus(done), last, rest.body(), loop)
            .guardedBy(loop.guard()));
  }

  private Loop counted(
      Expr counter, Expr trips, List<Loop.Carried> carried, List<Statement> body, Loop source) {
    return new Loop(always, counter, trips, always, carried, body, source.origin());
  }

  private Memory local(Kind kind) {
    List<Expr> size = List.of(pool.integer(POINTS * (batchLength + 1)));
    return new Memory(
        "terms", Memory.Storage.GROUP, pool.variable(Kind.REF), Element.holding(kind), size);
  }

  private Access access(Access.Mode mode, Memory local, Expr column, Expr value) {
    return new Access(mode, always, local, List.of(row.plus(column)), value, new Origin("", ""));
  }
}
