package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Runs a scatter, whose index comes from data and may repeat, as in
 *
 * <pre>{@code
 * for (int p = 0; p < n; p++) y[row[p]] += value[p] * x[column[p]];
 * }</pre>
 *
 * A stable counting sort puts the iterations into buckets by the low bits of their index. One
 * thread then runs each bucket's iterations in their own order. So each element sees its additions
 * in the original order, and of several plain stores the last wins.
 */
final class Bucketing {
  /** There are 2 to the power of at most so many buckets. */
  private static final int MOST_BITS = 12;

  private final DependentLoop whole;
  private final Loop loop;
  private final Exprs pool;

  /** About the square root of the trips. The sort cuts the iterations into as many blocks. */
  private final Expr buckets;

  private final Expr blockLength;

  /** The bucket of each iteration. */
  private final Memory bucketOf;

  /** For each block and bucket, its iterations, and later where they go within the bucket. */
  private final Memory table;

  private final Memory sizes;
  private final Memory starts;

  /** The iterations, sorted by their buckets. */
  private final Memory order;

  private Bucketing(DependentLoop whole) {
    this.whole = whole;
    this.loop = whole.loop();
    this.pool = whole.pool();
    Expr trips = loop.count();
    Expr digits = trips.like(Integer.SIZE).minus(pool.apply(Op.LEADING_ZEROS, trips));
    Expr bits = LoopCode.min(pool.apply(Op.SHR, digits, trips.like(1)), trips.like(MOST_BITS));
    buckets = pool.apply(Op.SHL, trips.like(1), bits);
    blockLength = LoopCode.ceilDiv(trips, buckets);
    bucketOf = LoopCode.temporary(Kind.INT, trips);
    table = LoopCode.temporary(Kind.INT, buckets, buckets);
    sizes = LoopCode.temporary(Kind.INT, buckets);
    starts = LoopCode.temporary(Kind.INT, buckets);
    order = LoopCode.temporary(Kind.INT, trips);
  }

  static Optional<Rewrite> of(DependentLoop whole) {
    Loop loop = whole.loop();
    Set<Memory> written = whole.written();
    List<Expr> indices =
        whole.accesses().stream()
            .filter(access -> written.contains(access.memory()))
            .map(access -> access.subscripts().get(0))
            .distinct()
            .toList();
    if (indices.size() != 1 || !loop.carried().isEmpty() || !loop.count().isKnownAtEntry()) {
      return Optional.empty();
    }
    Expr index = indices.get(0);
    BitSet inner = loop.varying();
    inner.andNot(LoopCode.variables(List.of(loop.counter())));
    loop.body().forEach(statement -> inner.andNot(LoopCode.variables(statement.results())));
    Loop indexing = BackwardSlice.of(loop, Set.of(), List.of(index));
    if (index.usesAny(inner) || !index.usesAny(loop.varying()) || whole.readsWritten(indexing)) {
      return Optional.empty();
    }
    Bucketing sort = new Bucketing(whole);
    List<ScheduleTree> passes =
        List.of(
            sort.classify(indexing, index),
            sort.count(),
            sort.sumBlocks(),
            sort.sumBuckets(),
            sort.place(),
            sort.run());
    return Optional.of(
        Rewrite.scheduled(Restructuring.Transformation.BUCKETING, passes, List.of()));
  }

  private ScheduleTree classify(Loop indexing, Expr index) {
    Access store = LoopCode.store(lowBits(index), bucketOf, loop.counter());
    return ScheduleTree.ParallelNest.of(
        LoopCode.copy(indexing.withBody(LoopCode.concat(indexing.body(), List.of(store)))));
  }

  private ScheduleTree count() {
    Expr block = LoopCode.counter(loop);
    Expr bucket = LoopCode.counter(loop);
    Loop clear = each(bucket, List.of(LoopCode.store(bucket.like(0), table, block, bucket)));
    Loop count = inBlock(block, (iteration, own, seen) -> List.of());
    return ScheduleTree.ParallelNest.of(each(block, List.of(clear, count)));
  }

  private ScheduleTree sumBlocks() {
    Expr bucket = LoopCode.counter(loop);
    Expr block = LoopCode.counter(loop);
    Loop sums = prefixSums(block, table, table, block, bucket);
    Access size = LoopCode.store(sums.results().get(0), sizes, bucket);
    return ScheduleTree.ParallelNest.of(each(bucket, List.of(sums, size)));
  }

  private ScheduleTree sumBuckets() {
    Expr bucket = LoopCode.counter(loop);
    return LoopCode.serial(pool, List.of(prefixSums(bucket, sizes, starts, bucket)));
  }

  private ScheduleTree place() {
    Expr block = LoopCode.counter(loop);
    Loop place =
        inBlock(
            block,
            (iteration, bucket, seen) -> {
              Access start = LoopCode.load(starts, bucket);
              return List.of(start, LoopCode.store(iteration, order, start.value().plus(seen)));
            });
    return ScheduleTree.ParallelNest.of(each(block, List.of(place)))
        .withDisjoint(Set.of(order), Map.of());
  }

  private ScheduleTree run() {
    Expr bucket = LoopCode.counter(loop);
    Expr turn = LoopCode.counter(loop);
    Access start = LoopCode.load(starts, bucket);
    Access size = LoopCode.load(sizes, bucket);
    Loop copy = LoopCode.copy(loop);
    Access iteration = LoopCode.load(copy.counter(), order, start.value().plus(turn));
    Loop iterations =
        LoopCode.counted(
            loop,
            turn,
            LoopCode.atLeastZero(size.value()),
            LoopCode.concat(List.of(iteration), copy.body()));
    return ScheduleTree.ParallelNest.of(each(bucket, List.of(start, size, iterations)))
        .withDisjoint(whole.written(), Map.of(turn, blockLength));
  }

  /** What is done with an iteration, given its bucket and how many of its block came before it. */
  private interface Placement {
    List<Statement> of(Expr iteration, Expr bucket, Expr seen);
  }

  /** Walks over a block, and adds 1 to the table's entry for each iteration. */
  private Loop inBlock(Expr block, Placement placement) {
    Expr counter = LoopCode.counter(loop);
    Expr first = block.times(blockLength);
    Expr iteration = first.plus(counter);
    Access own = LoopCode.load(bucketOf, iteration);
    // The mask changes nothing, but shows the proof that the bucket is in range.
    Expr bucket = lowBits(own.value());
    Access seen = LoopCode.load(table, block, bucket);
    Access more = LoopCode.store(seen.value().plus(1), table, block, bucket);
    Expr trips = LoopCode.atLeastZero(LoopCode.min(blockLength, loop.count().minus(first)));
    List<Statement> body =
        LoopCode.concat(List.of(own, seen, more), placement.of(iteration, bucket, seen.value()));
    return LoopCode.counted(loop, counter, trips, body);
  }

  /** Stores for each element the sum of those before it. The result is the sum of all. */
  private Loop prefixSums(Expr counter, Memory from, Memory to, Expr... subscripts) {
    Expr sum = pool.variable(Kind.INT);
    Access term = LoopCode.load(from, subscripts);
    Loop.Carried running =
        new Loop.Carried(sum, sum.like(0), sum.plus(term.value()), pool.variable(Kind.INT));
    return LoopCode.counted(
        loop,
        counter,
        buckets,
        List.of(running),
        List.of(term, LoopCode.store(sum, to, subscripts)));
  }

  private Loop each(Expr counter, List<Statement> body) {
    return LoopCode.counted(loop, counter, buckets, body);
  }

  private Expr lowBits(Expr value) {
    return pool.apply(Op.AND, value, buckets.plus(-1));
  }
}
