package dev.updraft.transform;

import dev.updraft.induction.Polynomial;
import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Runs a loop that uses the running value of an exact reduction, such as a prefix sum or the count
 * in
 *
 * <pre>{@code
 * for (float value : in) if (value > 0) out[kept++] = value;
 * }</pre>
 *
 * Each block of iterations is reduced on its own, one thread combines those results into the value
 * with which each block starts, and then the blocks run as they were written.
 */
final class BlockedScan {
  private static final int SHORTEST_BLOCK = 64;
  private static final int MOST_BLOCKS = 1 << 14;

  /** The most elements that one iteration may append. */
  private static final int MOST_APPENDED = 1024;

  private final DependentLoop whole;
  private final Loop loop;
  private final Expr blockLength;
  private final Expr blocks;
  private final Expr capacity;

  private BlockedScan(DependentLoop whole, Loop loop) {
    this.whole = whole;
    this.loop = loop;
    Expr trips = loop.count();
    blockLength =
        LoopCode.max(LoopCode.ceilDiv(trips, trips.like(MOST_BLOCKS)), trips.like(SHORTEST_BLOCK));
    // Without trips this is one empty block.
    blocks = LoopCode.ceilDiv(trips, blockLength);
    capacity = blocks.isKnownAtEntry() ? blocks : trips.like(MOST_BLOCKS);
  }

  static Optional<Rewrite> of(DependentLoop whole) {
    MemoryRecurrences recurrences = new MemoryRecurrences(whole);
    Loop loop = recurrences.loop();
    if (loop.carried().isEmpty()) {
      return Optional.empty();
    }
    Loop reducing = BackwardSlice.of(loop, Set.of(), loop.results());
    List<Access> loads = Statements.all(reducing.body(), Access.class);
    try {
      List<ScheduleTree> tree = new BlockedScan(whole, loop).passes(reducing);
      return whole
          .prove(new Legality.Independent(whole.stores(), loads))
          .map(
              noFlow ->
                  new Rewrite(
                      Restructuring.Transformation.SCAN,
                      recurrences.before(),
                      tree,
                      List.of(noFlow)));
    } catch (Refused noReduction) {
      return Optional.empty();
    }
  }

  /** Throws {@link Refused} if a carried value is no exact reduction. */
  private List<ScheduleTree> passes(Loop reducing) {
    Exprs pool = whole.pool();
    Expr block = LoopCode.counter(loop);
    Loop copy = LoopCode.copy(inBlock(reducing, block));
    List<Expr> starts = loop.results().stream().map(one -> pool.variable(one.kind())).toList();
    ReductionLoop reductions = ReductionLoop.of(startingFrom(copy, starts), false);

    Expr turn = LoopCode.counter(loop);
    Substitution fetched = new Substitution().put(block, turn);
    List<Statement> reduce = new ArrayList<>(List.of(reductions.loop()));
    List<Statement> combine = new ArrayList<>();
    for (Expr partial : reductions.loop().results()) {
      Memory partials = LoopCode.temporary(partial.kind(), capacity);
      Expr value = pool.variable(partial.kind());
      reduce.add(LoopCode.store(partial, partials, block));
      combine.add(LoopCode.load(value, partials, turn));
      fetched.put(partial, value);
    }

    Expr rerun = LoopCode.counter(loop);
    List<Loop.Carried> running = new ArrayList<>();
    List<Statement> resume = new ArrayList<>();
    List<Expr> resumed = new ArrayList<>();
    for (int i = 0; i < starts.size(); i++) {
      Loop.Carried value = loop.carried().get(i);
      Expr next = fetched.apply(reductions.finish(copy.results().get(i)));
      running.add(new Loop.Carried(starts.get(i), value.first(), next, value.result()));
      Memory firsts = LoopCode.temporary(next.kind(), capacity);
      resumed.add(pool.variable(next.kind()));
      combine.add(LoopCode.store(starts.get(i), firsts, turn));
      resume.add(LoopCode.load(resumed.get(i), firsts, rerun));
    }

    List<ScheduleTree> passes = new ArrayList<>();
    passes.add(ScheduleTree.ParallelNest.of(LoopCode.counted(loop, block, blocks, reduce)));
    passes.add(
        LoopCode.serial(pool, List.of(LoopCode.counted(loop, turn, blocks, running, combine))));
    if (!reducing.equals(loop)) {
      resume.add(LoopCode.copy(inBlock(startingFrom(loop, resumed), rerun)));
      passes.add(
          ScheduleTree.ParallelNest.of(LoopCode.counted(loop, rerun, blocks, resume))
              .withDisjoint(appendedTo(), Map.of()));
    }
    return passes;
  }

  private Loop inBlock(Loop iterations, Expr block) {
    Expr first = block.times(blockLength);
    Expr trips = LoopCode.atLeastZero(LoopCode.min(blockLength, loop.count().minus(first)));
    return LoopCode.part(iterations, first, trips);
  }

  private static Loop startingFrom(Loop loop, List<Expr> firsts) {
    List<Loop.Carried> carried = new ArrayList<>();
    for (Loop.Carried value : loop.carried()) {
      carried.add(
          new Loop.Carried(
              value.current(), firsts.get(carried.size()), value.next(), value.result()));
    }
    return loop.with(carried, loop.body());
  }

  /** The memories whose elements are stored only as one count passes them. */
  private Set<Memory> appendedTo() {
    Set<Memory> memories = whole.written();
    memories.removeIf(
        memory -> loop.carried().stream().noneMatch(count -> isAppendedTo(memory, count)));
    return memories;
  }

  /**
   * The count must stay or grow by a constant, and each access must lie between its old and its new
   * value. If it wraps around, an access before that is out of range, and the launch is undone.
   */
  private boolean isAppendedTo(Memory memory, Loop.Carried count) {
    if (count.current().kind() != Kind.INT) {
      return false;
    }
    Expr step = Polynomial.difference(count.next(), count.current());
    if (!step.isChoice()
        || !(step.operand(1).is(0) || step.operand(2).is(0))
        || !step.operands().stream().skip(1).allMatch(Expr::isConstant)) {
      return false;
    }
    Expr grows = step.operand(1).is(0) ? step.operand(0).not() : step.operand(0);
    long growth = step.operand(1).bits() + step.operand(2).bits();
    for (Access access : Statements.all(loop.body(), Access.class)) {
      if (access.memory().equals(memory)) {
        Expr offset = Polynomial.difference(access.subscripts().get(0), count.current());
        if (!offset.isConstant()
            || offset.bits() < 0
            || offset.bits() >= growth
            || growth > MOST_APPENDED
            || !loop.body().contains(access)
            || !access.guard().implies(grows)
            || !isStoredWhenever(grows, memory)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean isStoredWhenever(Expr grows, Memory memory) {
    Expr accessed = grows.like(0);
    for (Statement statement : loop.body()) {
      if (statement instanceof Access access && access.memory().equals(memory)) {
        accessed = accessed.or(access.guard());
      }
    }
    return grows.implies(accessed);
  }
}
