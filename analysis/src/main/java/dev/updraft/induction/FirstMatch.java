package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Turns a search into a reduction. For
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) if (a[i] == wanted) return i;
 * }</pre>
 *
 * it finds the least iteration that leaves the loop. The iterations before that one have no effect,
 * so the original loop can go on from there, and leave as it always did.
 *
 * @param loop the search, which runs all its trips
 * @param resumed that iteration, or the last if there is none, given the result of the loop
 */
public record FirstMatch(Loop loop, Expr resumed) {
  /** The result of iterations of which none leaves the loop. */
  public static final int NONE = Integer.MAX_VALUE;

  /** Empty unless the loop has a bound, may end before it, and does nothing else. */
  public static Optional<FirstMatch> of(Loop loop) {
    if (loop.again().isKnownAtEntry()
        || !loop.carried().isEmpty()
        || Statements.written(loop.body()).stream()
            .anyMatch(memory -> memory.storage() != Memory.Storage.PRIVATE)
        || mayRunLong(loop)) {
      return Optional.empty();
    }
    Expr counter = loop.counter();
    Exprs pool = counter.pool();
    Expr none = pool.integer(NONE);
    Expr least = pool.variable(Kind.INT);
    Expr next = pool.apply(Op.MIN, least, loop.again().choose(none, counter));
    Loop.Carried first = new Loop.Carried(least, none, next, pool.variable(Kind.INT));
    Loop search =
        new Loop(
            loop.guard(),
            counter,
            loop.count(),
            pool.truth(true),
            List.of(first),
            loop.body(),
            loop.origin());
    return Optional.of(
        new FirstMatch(search, pool.apply(Op.MIN, first.result(), loop.count().plus(-1))));
  }

  /** Iterations after the match run too, and data that Java never looks at may be anything. */
  private static boolean mayRunLong(Loop loop) {
    BitSet data = loop.varying();
    List<Loop> loops = Statements.all(List.of(loop), Loop.class);
    BitSet counters = new BitSet();
    loops.forEach(one -> one.counter().addVariablesTo(counters));
    data.andNot(counters);
    return loops.stream().anyMatch(one -> one.trips() == null || one.count().usesAny(data));
  }
}
